import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "book/manual/library.md"
SAMPLES = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("sample", SAMPLES, ids=["curves", "grid"])
def test_the_manuals_samples_run_as_scripts(sample, tmp_path):
    script = tmp_path / "sample.py"
    script.write_text(sample, encoding="utf-8")
    assert subprocess.check_output([sys.executable, "-W", "error", script], text=True)
