"""What a simulation returns, and the running sums that build it in bounded memory."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sslgen.setting import Setting

Array = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Estimate:
    """A Monte Carlo ``mean`` and its standard error ``stderr``, as arrays of one shape.

    It is indexed like an array, and prints rounded to its uncertainty.

    Examples
    --------
    >>> print(Estimate(np.array([0.2031, 0.06342]), np.array([0.0045, 0.00031]))[1])
    0.0634 ± 0.0003
    """

    mean: Array
    stderr: Array

    def __getitem__(self, index: Any) -> "Estimate":
        return Estimate(self.mean[index], self.stderr[index])

    def __str__(self) -> str:
        means, stderrs = np.ravel(self.mean), np.ravel(self.stderr)
        places = np.clip(-np.floor(np.log10(np.fmax(stderrs, 1e-300))), 0, 8).astype(int)
        pairs = zip(means, stderrs, places, strict=True)
        return ", ".join(f"{mean:.{k}f} ± {stderr:.{k}f}" for mean, stderr, k in pairs)


class Runs(NamedTuple):
    """The quantities of :class:`Result`, before they are averaged over runs."""

    gen_error: Array
    training_loss: Array
    population_loss: Array
    error_rate: Array
    alpha: Array


@dataclass(frozen=True, eq=False)
class Result:
    """Averages over independent runs, each an :class:`Estimate` for t = 0, …, rounds.

    Losses are negative log-likelihoods in nats, with their constant and without the penalty.

    Parameters
    ----------
    setting
        The problem that was simulated.
    runs
        Number of independent runs.
    gen_error
        Population loss less training loss (Eq. 2).
    training_loss
        Loss on the round's own training data, pseudo-labels included (Eq. 1).
    population_loss
        Expected loss on a fresh example with its true label.
    error_rate
        Chance of misclassifying a fresh example.
    alpha
        Cosine of the angle between the round's parameter and μ (Eq. 7).
    """

    setting: Setting
    runs: int
    gen_error: Estimate
    training_loss: Estimate
    population_loss: Estimate
    error_rate: Estimate
    alpha: Estimate


class Moments(NamedTuple):
    """The size, mean and sum of squared deviations of a sample."""

    size: int
    mean: Array
    squares: Array

    @classmethod
    def of(cls, samples: Array, axis: int) -> "Moments":
        size = samples.shape[axis]
        return cls(size, samples.mean(axis), size * samples.var(axis))

    def merge(self, other: "Moments") -> "Moments":
        """Pool two samples by the update of Chan, Golub & LeVeque, which does not cancel."""
        size = self.size + other.size
        shift = other.mean - self.mean
        between = shift**2 * (self.size * other.size / size)
        mean = self.mean + shift * (other.size / size)
        return Moments(size, mean, self.squares + other.squares + between)

    @property
    def stderr(self) -> Array:
        return np.sqrt(self.squares / (self.size * (self.size - 1)))


def estimate(samples: ArrayLike) -> Estimate:
    """Average independent samples over their first axis.

    Use it on :func:`sample_runs` for quantities, such as a change between rounds, whose
    standard error does not follow from those in a :class:`Result`.

    Examples
    --------
    >>> change = estimate([1.0, 3.0])
    >>> float(change.mean), float(change.stderr)
    (2.0, 1.0)
    """
    values = np.atleast_1d(np.asarray(samples, dtype=float))
    if len(values) < 2:
        raise ValueError(f"a standard error needs at least 2 samples, not {len(values)}")
    moments = Moments.of(values, axis=0)
    return Estimate(moments.mean, moments.stderr)
