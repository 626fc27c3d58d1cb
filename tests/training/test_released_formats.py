"""Files that sslgen 0.1.0 wrote. Never write them again: a new format gets a folder of its own.

Each record is of an unbroken float32 run. The checkpoint beside it is of the same run, stopped
in its last round.
"""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

from sslgen.training import load_dataset, read_record, read_records, train, write_record
from sslgen.training.learner import Learner

FORMAT_1 = Path(__file__).parent / "format_1"


@pytest.fixture(params=["as-written", "as-released"])
def path(request):
    (path,) = FORMAT_1.glob(f"*_{request.param}_*.json")
    return path


def test_a_released_record_opens_whole_and_keeps_its_name(path, tmp_path):
    rewritten = write_record(tmp_path, read_record(path))
    assert rewritten.name == path.name
    assert json.loads(rewritten.read_text()) == json.loads(path.read_text())


def test_a_released_checkpoint_resumes_to_the_unbroken_result(path, tmp_path, monkeypatch):
    unbroken = read_record(path)
    settings = unbroken.settings
    shutil.copytree(FORMAT_1, tmp_path / ".checkpoints")
    taken, step = [], Learner.step
    monkeypatch.setattr(Learner, "step", lambda *args, **kw: taken.append(step(*args, **kw)))

    resumed = train(settings, load_dataset("digits", settings.classes), folder=tmp_path, fast=False)

    assert len(taken) == settings.epochs[-1] * settings.per_round // (settings.batch_size // 2)
    assert resumed.rounds[:-1] == unbroken.rounds[:-1]
    assert asdict(resumed.rounds[-1]) == pytest.approx(asdict(unbroken.rounds[-1]), abs=1e-4)
    assert read_records(tmp_path) == {settings: resumed}
