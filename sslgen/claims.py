"""Comparisons with honest tolerances, and the verdicts that follow from them.

A *check* holds our code against an independent route, and a failed one stops the build. A *claim*
is something that a paper says; a failed one is a finding. Both rest on the comparisons here.
"""

from dataclasses import dataclass
from enum import StrEnum
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betainc

__all__ = [
    "CheckFailedError",
    "Comparison",
    "Verdict",
    "agree",
    "at_most",
    "frequency_agrees",
    "frequency_at_most",
    "illustrated_if",
    "judge",
    "judge_positive",
]

# A union bound over the book's Monte Carlo checks gives one false alarm in 10,000 builds.
MOST_RANDOM_CHECKS = 200
FALSE_ALARM = 1e-4 / MOST_RANDOM_CHECKS
DECISIVE_STDERRS = 3.0


class Verdict(StrEnum):
    """What one build's numbers say about a claim."""

    HOLDS = "holds"
    HOLDS_CORRECTED = "holds-corrected"
    FAILS = "fails"
    ILLUSTRATED = "illustrated"
    INCONCLUSIVE = "inconclusive"
    NOT_RUN = "not-run"


class CheckFailedError(AssertionError):
    """Two routes to one result disagree."""


@dataclass(frozen=True)
class Comparison:
    """The outcome of a comparison. It is true if it passed."""

    passed: bool
    detail: str
    random: bool = False

    def __bool__(self) -> bool:
        return self.passed


def agree(
    observed: ArrayLike,
    expected: ArrayLike,
    *,
    stderr: ArrayLike = 0.0,
    atol: ArrayLike = 0.0,
    rtol: float = 0.0,
) -> Comparison:
    """Whether two arrays agree everywhere, to ``atol + rtol·|expected|`` plus sampling error.

    The allowance for ``stderr`` is 5 to 6 standard errors, by the size of the array. It assumes a
    near-normal mean, so count rare events with :func:`frequency_agrees`. NaN never passes.

    Examples
    --------
    >>> bool(agree(0.201, 0.2, stderr=0.001)), bool(agree(0.21, 0.2, stderr=0.001))
    (True, False)
    """
    gap = np.abs(_floats(observed) - _floats(expected))
    return _within(gap, _floats(stderr), _floats(atol) + rtol * np.abs(_floats(expected)), "gap")


def at_most(
    value: ArrayLike, bound: ArrayLike, *, stderr: ArrayLike = 0.0, atol: ArrayLike = 0.0
) -> Comparison:
    """Whether ``value ≤ bound`` everywhere, to ``atol`` plus sampling error."""
    return _within(_floats(value) - _floats(bound), _floats(stderr), _floats(atol), "excess")


def frequency_agrees(count: ArrayLike, trials: ArrayLike, probability: ArrayLike) -> Comparison:
    """Whether counts of an event fit its probability, by an exact two-sided binomial test."""
    k, n, p = _floats(count), _floats(trials), _floats(probability)
    return _plausible(2 * np.minimum(_upper_tail(k, n, p), _upper_tail(n - k, n, 1 - p)))


def frequency_at_most(count: ArrayLike, trials: ArrayLike, probability: ArrayLike) -> Comparison:
    """Whether counts of an event fit a bound on its probability, by an exact binomial test."""
    return _plausible(_upper_tail(_floats(count), _floats(trials), _floats(probability)))


def judge(printed: object, corrected: object = False) -> Verdict:
    """The verdict, given whether a statement was true as printed, and whether once corrected."""
    if printed:
        return Verdict.HOLDS
    return Verdict.HOLDS_CORRECTED if corrected else Verdict.FAILS


def judge_positive(difference: ArrayLike, stderr: ArrayLike) -> Verdict:
    """The verdict on "every difference is positive"; three standard errors are decisive."""
    margin = DECISIVE_STDERRS * _floats(stderr)
    if np.any(_floats(difference) < -margin):
        return Verdict.FAILS
    return Verdict.HOLDS if np.all(_floats(difference) > margin) else Verdict.INCONCLUSIVE


def illustrated_if(seen: object) -> Verdict:
    """The verdict on an asymptotic statement, which no finite experiment proves or refutes."""
    return Verdict.ILLUSTRATED if seen else Verdict.INCONCLUSIVE


def _floats(values: ArrayLike) -> NDArray[np.float64]:
    array = np.asarray(values, dtype=np.float64)
    if array.size == 0:
        raise ValueError("there is nothing to compare: the array is empty")
    return array


def _within(
    excess: NDArray[np.float64], stderr: NDArray[np.float64], slack: NDArray[np.float64], noun: str
) -> Comparison:
    stderrs = -NormalDist().inv_cdf(FALSE_ALARM / (2 * excess.size))
    excess, allowed = np.broadcast_arrays(excess, slack + stderrs * stderr)
    worst = np.argmax(excess - allowed)
    place = f" at the closest of {excess.size:,} points" if excess.size > 1 else ""
    detail = f"{noun} {excess.flat[worst]:.2g} against {allowed.flat[worst]:.2g} allowed{place}"
    return Comparison(bool(np.all(excess <= allowed)), detail, random=bool(np.any(stderr > 0)))


def _upper_tail(
    count: NDArray[np.float64], trials: NDArray[np.float64], probability: NDArray[np.float64]
) -> NDArray[np.float64]:
    tail = betainc(np.maximum(count, 1), trials - count + 1, np.clip(probability, 0, 1))
    return np.where(count == 0, 1.0, tail)


def _plausible(p_values: NDArray[np.float64]) -> Comparison:
    least, floor = np.min(p_values), FALSE_ALARM / np.size(p_values)
    detail = f"binomial p-value {min(least, 1):.2g} against a floor of {floor:.2g}"
    return Comparison(bool(least >= floor), detail, random=True)
