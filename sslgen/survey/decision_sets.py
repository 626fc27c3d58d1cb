"""The price of estimating decision sets from unlabelled data: Theorem 9 of the survey."""

from math import log, sqrt

from sslgen.validation import integer_in_range, real_in_range

__all__ = ["excess_penalty", "margin_needed"]

_LARGEST = 10**100


def margin_needed(m: int, d: int, spacing: float = 1.0) -> float:
    """The width of gap or overlap above which Theorem 9 applies: ``6 √d κ₀ ((ln m)² / m)^(1/d)``.

    ``spacing`` is κ₀, the constant of the density estimate's grid.

    Examples
    --------
    >>> round(margin_needed(10_000, 2), 3)
    0.782
    """
    return 6 * _cell_diagonal(m, d, spacing)


def excess_penalty(n: int, m: int, d: int, spacing: float = 1.0, smoothness: float = 1.0) -> float:
    """What Eq. 31 adds to the excess risk of a learner that knows the sets, in units of E_max.

    It is ``1/m + 2 κ₀ C √d (n + 1) ((ln m)² / m)^(1/d)``, with κ₀ as ``spacing`` and C as
    ``smoothness``. At 1 or more the bound says nothing.

    Examples
    --------
    >>> round(excess_penalty(50, 10_000, 2), 1)
    13.3
    """
    n = integer_in_range("n", n, 0, _LARGEST)
    smoothness = real_in_range("smoothness", smoothness, 1, 1e12)
    return 2 * smoothness * (n + 1) * _cell_diagonal(m, d, spacing) + 1 / m


def _cell_diagonal(m: int, d: int, spacing: float) -> float:
    m, d = integer_in_range("m", m, 2, _LARGEST), integer_in_range("d", d, 1, 10**6)
    side: float = real_in_range("spacing", spacing, 1e-12, 1e12) * (log(m) ** 2 / m) ** (1 / d)
    return sqrt(d) * side
