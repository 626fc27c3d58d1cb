"""Counts and enumerations that several of the survey's results share."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, xlog1py, xlogy

from sslgen.validation import integer_in_range

Floats = NDArray[np.float64]
Labellings = NDArray[np.bool_]


def log_binomials(n: int) -> Floats:
    """The logarithm of n choose k, for k = 0, …, n."""
    factorials = gammaln(np.arange(n + 1) + 1)
    return np.asarray(factorials[-1] - factorials - factorials[::-1])


def binomial_log_pmf(n: int, p: float) -> Floats:
    """``ln P(K = k)`` for ``K ~ Binomial(n, p)`` and k = 0, …, n."""
    k = np.arange(n + 1)
    return np.asarray(log_binomials(n) + xlogy(k, p) + xlog1py(n - k, -p))


def count_within(share: float, total: int) -> int:
    """The largest count that is at most this share of ``total``."""
    # In floating point 0.29 * 100 is just below 29.
    return int(share * total + 1e-9)


def all_labellings(m: int) -> Labellings:
    """Return the 2ᵐ labellings of m points as rows, for m up to 20.

    Examples
    --------
    >>> all_labellings(2).astype(int).tolist()
    [[0, 0], [1, 0], [0, 1], [1, 1]]
    """
    m = integer_in_range("m", m, 0, 20)
    bits = np.arange(2**m, dtype=np.int32)[:, None] & (1 << np.arange(m, dtype=np.int32))
    return np.asarray(bits, dtype=bool)


def interval_labellings(points: int) -> Labellings:
    """Each run of one or more consecutive points on a line, as a row."""
    line = np.arange(points)
    first, last = np.triu_indices(points)
    return np.asarray((first[:, None] <= line) & (line <= last[:, None]))
