import doctest
import importlib
import pkgutil
import subprocess
import sys

import pytest

import sslgen


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("sslgen.theory", {"torch", "matplotlib", "IPython", "sslgen.simulation"}),
        ("sslgen.simulation", {"torch", "matplotlib", "IPython", "sslgen.theory"}),
        ("sslgen.training.records", {"torch"}),
        ("sslgen.cli", {"numpy"}),
    ],
)
def test_importing_loads_nothing_heavy(module, heavy):
    program = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert module in loaded
    assert not heavy.intersection(loaded)


def test_the_examples_in_docstrings_are_true():
    names = [found.name for found in pkgutil.walk_packages(sslgen.__path__, "sslgen.")]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0
