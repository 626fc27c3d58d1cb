"""The simulation's entry points."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing

import numpy as np
from numpy.typing import ArrayLike

from sslgen.setting import Setting
from sslgen.simulation.batches import Batch, Seed, Simulator, checked_size, cut, run_in_order
from sslgen.simulation.literal import LiteralSimulator, covariance_factor
from sslgen.simulation.reduced import ReducedSimulator
from sslgen.simulation.results import Estimate, Moments, Result, Runs

MAX_KEPT = 10**7


def simulate(setting: Setting, rounds: int = 20, runs: int = 2000, rng: Seed = None) -> Result:
    """Simulate self-training on all cores, at a cost that does not depend on n or d.

    A pseudo-label depends on an example only through its margin, so each round draws m margins and
    a few more numbers in place of m × d features. The parameters have the same law as in
    :func:`simulate_literal`, and every quantity has the same mean. Memory does not grow with
    ``runs`` or m.

    Parameters
    ----------
    setting
        The problem.
    rounds
        Rounds of pseudo-labelling after the supervised round 0, from 0 to 10,000.
    runs
        Independent repetitions, at least 2.
    rng
        A seed or generator. A seed gives the same numbers on any number of cores.

    Raises
    ------
    ValueError
        If the call needs more than 10¹² random draws (about runs × rounds × m), or one run needs
        more than 10¹⁰.

    Notes
    -----
    A standard error cannot see events that are too rare to have happened. The one that matters
    here is a start with the wrong sign, which has chance Q(√n/σ) and adds about 2/σ² to the
    gen-error. When ``runs`` times that chance is near 1, use more runs.

    Examples
    --------
    Theorem 3 says that the supervised gen-error is d/n.

    >>> result = simulate(Setting(d=2, n=10), rounds=1, runs=20_000, rng=0)
    >>> result.gen_error.mean.round(2)
    array([0.2 , 0.06])
    """
    return simulate_grid([setting], rounds, runs, rng)[0]


def simulate_literal(
    setting: Setting,
    rounds: int = 20,
    runs: int = 2000,
    rng: Seed = None,
    *,
    covariance: ArrayLike | None = None,
) -> Result:
    """Simulate self-training by drawing and labelling every example (Eqs. 4–6).

    The arguments and limits are those of :func:`simulate`, and a run takes (n + rounds × m) × d
    draws. μ is the first coordinate axis.

    Parameters
    ----------
    covariance
        The data's covariance within a class, a positive definite d × d matrix. The default is σ²I.
        The learner does not know it: its loss stays the isotropic one, with the setting's σ.

    Examples
    --------
    >>> tilted = 0.6**2 * np.array([[0.6, 0.3], [0.3, 0.8]])
    >>> result = simulate_literal(Setting(m=100), rounds=3, runs=500, rng=0, covariance=tilted)
    >>> result.alpha.mean.shape
    (4,)
    """
    factor = None if covariance is None else covariance_factor(covariance, setting.d)
    return _average([LiteralSimulator(setting, factor)], rounds, runs, rng, executor=None)[0]


def simulate_grid(
    settings: Iterable[Setting],
    rounds: int = 20,
    runs: int = 2000,
    rng: Seed = None,
    *,
    executor: Executor | None = None,
) -> list[Result]:
    """Run :func:`simulate` independently on many settings, and return the results in order.

    The limit of 10¹² draws applies to the whole grid.

    Parameters
    ----------
    executor
        Any ``concurrent.futures.Executor``, such as a process pool or a Dask client's
        ``get_executor()``. It is left open, and does not affect the numbers. The default is a
        thread for each core.

    Examples
    --------
    >>> grid = simulate_grid([Setting(n=n) for n in (2, 20)], rounds=0, runs=200_000, rng=0)
    >>> [round(float(result.gen_error.mean[0]), 1) for result in grid]
    [1.0, 0.1]
    """
    return _average([ReducedSimulator(each) for each in settings], rounds, runs, rng, executor)


def sample_runs(
    setting: Setting, rounds: int = 20, runs: int = 2000, rng: Seed = None, *, literal: bool = False
) -> Runs:
    """Return the runs that :func:`simulate` averages, as arrays of shape (runs, rounds + 1).

    At most 10⁷ values of each quantity are kept.

    Parameters
    ----------
    literal
        Whether to return the runs of :func:`simulate_literal` instead. Only then is a single run's
        training loss the loss on actual data. Otherwise noise that θ does not depend on has been
        averaged out of it, and so out of the gen-error.

    Examples
    --------
    >>> sample_runs(Setting(), rounds=3, runs=100, rng=0).alpha.shape
    (100, 4)
    """
    simulators = [LiteralSimulator(setting) if literal else ReducedSimulator(setting)]
    rounds, runs = checked_size(simulators, rounds, runs)
    if runs * (rounds + 1) > MAX_KEPT:
        raise ValueError(
            f"runs × (rounds + 1) must be at most {MAX_KEPT:,} to keep every run, not "
            f"{runs * (rounds + 1):,}: use simulate, which keeps only the averages"
        )
    answers = run_in_order(Batch.outcomes, cut(simulators, rounds, runs, rng), executor=None)
    return Runs(*np.concatenate([outcomes for _, outcomes in answers], axis=1))


def _average(
    simulators: Sequence[Simulator], rounds: int, runs: int, rng: Seed, executor: Executor | None
) -> list[Result]:
    rounds, runs = checked_size(simulators, rounds, runs)
    totals: dict[int, Moments] = {}
    batches = cut(simulators, rounds, runs, rng)
    with closing(run_in_order(Batch.moments, batches, executor)) as answers:
        for owner, moments in answers:
            totals[owner] = totals[owner].merge(moments) if owner in totals else moments
    return [
        Result(simulators[owner].setting, runs, *map(Estimate, total.mean.T, total.stderr.T))
        for owner, total in totals.items()
    ]
