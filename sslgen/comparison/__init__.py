"""Paired trials of a semi-supervised learner against its own supervised counterpart."""

from sslgen.comparison import problems
from sslgen.comparison.trials import Outcome, Split, compare, draw_splits

__all__ = ["Outcome", "Split", "compare", "draw_splits", "problems"]
