import doctest
from pathlib import Path

PAGE = Path(__file__).parents[2] / "book/manual/learners.md"


def test_the_manuals_examples_are_true():
    result = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert result.attempted > 0
    assert result.failed == 0
