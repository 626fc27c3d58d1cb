"""Paired trials of a semi-supervised learner against its own supervised counterpart."""

from sslgen.comparison import problems
from sslgen.comparison.grid import compare_all
from sslgen.comparison.self_training import MeanSelfTraining
from sslgen.comparison.trials import Outcome, Split, compare, draw_splits

__all__ = [
    "MeanSelfTraining",
    "Outcome",
    "Split",
    "compare",
    "compare_all",
    "draw_splits",
    "problems",
]
