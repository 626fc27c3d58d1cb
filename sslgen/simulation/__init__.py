"""Monte Carlo of self-training on the Gaussian mixture, independent of :mod:`sslgen.theory`.

:func:`simulate_literal` draws every example and follows the procedure step by step.
:func:`simulate` draws only the statistics that matter, so its cost does not depend on d.
"""

from sslgen.simulation.api import sample_runs, simulate, simulate_grid, simulate_literal
from sslgen.simulation.baselines import Risk, compare_learners
from sslgen.simulation.results import Estimate, Result, Runs, estimate

__all__ = [
    "Estimate",
    "Result",
    "Risk",
    "Runs",
    "compare_learners",
    "estimate",
    "sample_runs",
    "simulate",
    "simulate_grid",
    "simulate_literal",
]
