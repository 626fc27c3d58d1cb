"""Monte Carlo of self-training on the Gaussian mixture, independent of :mod:`sslgen.theory`.

:func:`simulate_literal` draws every example and follows the procedure step by step.
:func:`simulate` draws only the statistics that matter, so its cost does not depend on d.
"""

from sslgen.simulation.api import sample_runs, simulate, simulate_grid, simulate_literal
from sslgen.simulation.results import Estimate, Result, Runs, estimate

__all__ = [
    "Estimate",
    "Result",
    "Runs",
    "estimate",
    "sample_runs",
    "simulate",
    "simulate_grid",
    "simulate_literal",
]
