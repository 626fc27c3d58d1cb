"""The centre of the version space, and risk bounds from disagreement (§3.2 of Mey and Loog).

A finite class of binary hypotheses is a boolean matrix, with a row per hypothesis and a column per
point.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sslgen.survey.counting import Floats, interval_labellings
from sslgen.validation import integer_in_range, real_in_range

__all__ = ["Centre", "centre", "centre_risk_bound", "disagreement", "intervals"]

MAX_HYPOTHESES = 5000
_BLOCK = 2048


@dataclass(frozen=True)
class Centre:
    """The hypothesis nearest to its farthest rival (Eq. 17), and the size of the set around it."""

    index: int
    radius: float
    diameter: float


def intervals(points: int) -> NDArray[np.bool_]:
    """Return the empty set and every interval of up to 99 points on a line.

    Examples
    --------
    >>> intervals(2).astype(int).tolist()
    [[0, 0], [1, 0], [1, 1], [0, 1]]
    """
    points = integer_in_range("points", points, 1, 99)
    return np.vstack([np.zeros(points, dtype=bool), interval_labellings(points)])


def disagreement(hypotheses: ArrayLike, weights: ArrayLike) -> Floats:
    """Return d(f, g) = P(f(X) ≠ g(X)) for every pair of up to 5,000 hypotheses.

    With the marginal distribution as ``weights`` this is Eq. 14. With the number of unlabelled
    examples at each point it is the estimate of Eq. 15.

    Examples
    --------
    >>> float(disagreement([[1, 1, 0], [1, 0, 1]], weights=[2, 1, 1])[0, 1])
    0.5
    """
    table, mass = _checked(hypotheses, weights)
    both = np.zeros((len(table), len(table)))
    for start in range(0, len(mass), _BLOCK):
        block = table[:, start : start + _BLOCK].astype(np.float64)
        both += (block * mass[start : start + _BLOCK]) @ block.T
    positive = both.diagonal()
    return (positive[:, None] + positive - 2 * both) / mass.sum()  # type: ignore[no-any-return]


def centre(hypotheses: ArrayLike, weights: ArrayLike) -> Centre:
    """Return the centre of a set of hypotheses under :func:`disagreement`; ties go to the first.

    Examples
    --------
    >>> centre([[0, 0], [0, 1], [1, 1]], weights=[1, 1])
    Centre(index=1, radius=0.5, diameter=1.0)
    """
    farthest = disagreement(hypotheses, weights).max(axis=1)
    return Centre(int(farthest.argmin()), float(farthest.min()), float(farthest.max()))


def centre_risk_bound(
    version_space: ArrayLike,
    counts: ArrayLike,
    delta: float,
    *,
    draws: int = 200,
    rng: int | np.random.Generator,
) -> float:
    """Return the bound of Eq. 18 on the risk of the empirical centre.

    It is ``radius + empRad + 3 √(ln(2/δ) / 2m)``, where empRad is the mean over random signs σ of
    the largest ``(2/m) Σ σᵢ [f(xᵢ) ≠ g(xᵢ)]`` over pairs in the version space.

    Parameters
    ----------
    version_space : array_like
        The hypotheses that fit the labels; at most 300, since every pair is tried.
    counts : array_like
        The number of unlabelled examples at each point. They sum to m.
    delta : float
        The probability with which the bound may fail.
    draws : int
        The number of sign vectors from which empRad is estimated. Times the number of points, it
        may be up to ten million.
    rng : int or Generator
        The source of the signs.
    """
    table, mass = _checked(version_space, counts, most=300)
    delta = real_in_range("delta", delta, 1e-300, 1)
    draws = integer_in_range("draws", draws, 1, 10**5)
    integer_in_range("draws × points", draws * len(mass), 1, 10**7)
    if (mass % 1).any():
        raise ValueError("counts must be whole numbers")
    heads = np.random.default_rng(rng).binomial(mass.astype(np.int64), 0.5, (draws, len(mass)))
    signs = 2 * heads - mass
    largest = np.max([(signs @ (table != row).T).max(axis=1) for row in table], axis=0)
    m = mass.sum()
    confidence = 3 * np.sqrt(np.log(2 / delta) / (2 * m))
    return float(centre(table, mass).radius + 2 * largest.mean() / m + confidence)


def _checked(
    hypotheses: ArrayLike, weights: ArrayLike, most: int = MAX_HYPOTHESES
) -> tuple[NDArray[np.bool_], Floats]:
    given, mass = np.asarray(hypotheses), np.asarray(weights, dtype=np.float64)
    if given.ndim != 2 or given.shape[1:] != mass.shape:
        raise ValueError(
            "Give a row per hypothesis and a weight per column; the shapes are "
            f"{given.shape} and {mass.shape}"
        )
    integer_in_range("The number of hypotheses", len(given), 1, most)
    table = given.astype(bool, copy=False)
    if (table != given).any():
        raise ValueError("Hypotheses must hold booleans, or 0 and 1")
    if not ((mass >= 0).all() and 0 < mass.sum() < np.inf):
        raise ValueError("Weights must be finite and not negative, and some must be positive")
    return table, mass
