"""Exact laws of a random split of N = n + m fixed points (Mey & Loog, §6, Setting 1)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb, prod

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sslgen.survey.counting import Floats, log_binomials
from sslgen.validation import integer_in_range

__all__ = [
    "Splits",
    "all_splits",
    "count_tables",
    "error_count_law",
    "failure_probability",
]

Integers = NDArray[np.int64]

MAX_OUTCOMES = 10_000_000


def checked_sizes(n: int, m: int) -> tuple[int, int]:
    """Return the training and test sizes as ints, each from 1 to 10¹²."""
    return integer_in_range("n", n, 1, 10**12), integer_in_range("m", m, 1, 10**12)


def error_count_law(n: int, m: int) -> tuple[Integers, Integers, Floats]:
    """List each pair of training and test error counts, and its chance given their sum.

    The three arrays have (n + 1)(m + 1) entries, which may be up to ten million.
    """
    n, m = checked_sizes(n, m)
    _refuse_above_limit((n + 1) * (m + 1), "(n + 1)(m + 1)")
    train, test = np.indices((n + 1, m + 1)).reshape(2, -1)
    logarithm = log_binomials(n)[train] + log_binomials(m)[test]
    return train, test, np.exp(logarithm - log_binomials(n + m)[train + test])


def failure_probability(bound: Callable[[Floats], ArrayLike], n: int, m: int) -> Floats:
    """Return the chance that a fixed rule's test error exceeds ``bound(training error)``.

    Entry k is for a rule that errs on k of the N points. The limit is that of
    :func:`error_count_law`.

    Examples
    --------
    >>> failure_probability(lambda error: error, n=2, m=2).round(3).tolist()
    [0.0, 0.5, 0.167, 0.5, 0.0]
    """
    n, m = checked_sizes(n, m)
    train, test, probability = error_count_law(n, m)
    limits = np.broadcast_to(np.asarray(bound(np.arange(n + 1) / n), dtype=float), n + 1)
    if np.isnan(limits).any():
        raise ValueError("bound must return numbers, not NaN")
    fails = test / m > limits[train] + 1e-12
    return np.bincount(train + test, probability * fails).astype(float)


def count_tables(sizes: Sequence[int], n: int) -> tuple[Integers, Floats]:
    """List how n training points can fall into groups of the given sizes, with each chance.

    Each row has one count for each of at most 8 groups. The product of size + 1 over all groups
    but the largest may be up to ten million, and so may each size.

    Examples
    --------
    >>> counts, chance = count_tables([1, 3], n=2)
    >>> counts.tolist(), chance.round(3).tolist()
    ([[0, 2], [1, 1]], [0.5, 0.5])
    """
    integer_in_range("the number of groups", len(sizes), 1, 8)
    sizes = [integer_in_range("each size", size, 0, MAX_OUTCOMES) for size in sizes]
    n = integer_in_range("n", n, 0, sum(sizes))
    largest = int(np.argmax(sizes))
    shape = [1 if group == largest else min(size, n) + 1 for group, size in enumerate(sizes)]
    _refuse_above_limit(prod(shape), "the number of tables")
    counts = np.indices(shape).reshape(len(sizes), -1)
    counts[largest] = n - counts.sum(axis=0)
    counts = counts[:, (counts[largest] >= 0) & (counts[largest] <= sizes[largest])]
    logarithm = np.sum(
        [log_binomials(size)[row] for size, row in zip(sizes, counts, strict=True)], axis=0
    )
    ways = np.exp(logarithm - logarithm.max())
    return counts.T, ways / ways.sum()


@dataclass(frozen=True)
class Splits:
    """Every split of a few points, all equally likely.

    Attributes
    ----------
    is_training
        One row for each split, true at its training points.
    """

    is_training: NDArray[np.bool_]

    def largest_swap_effect(self, values: ArrayLike) -> float:
        """Return the most that ``values`` change when a training and a test point trade places.

        ``values`` has one row for each split. For a learner's scores, this is the β of Eq. 41.
        """
        splits, points = self.is_training.shape
        values = np.asarray(values, dtype=float)
        if values.shape[:1] != (splits,) or not np.isfinite(values).all():
            raise ValueError(f"values must be finite, with one row for each of {splits:,} splits")
        codes = self.is_training @ (1 << np.arange(points))
        row_of = np.zeros(1 << points, dtype=np.int64)
        row_of[codes] = np.arange(splits)
        effect = 0.0
        for leaving, entering in combinations(range(points), 2):
            before = np.flatnonzero(self.is_training[:, leaving] & ~self.is_training[:, entering])
            after = row_of[codes[before] ^ (1 << leaving | 1 << entering)]
            effect = max(effect, float(np.abs(values[before] - values[after]).max()))
        return effect


def all_splits(n: int, m: int) -> Splits:
    """Enumerate the ways to choose n training points from n + m, which may be up to 20.

    Examples
    --------
    >>> len(all_splits(8, 8).is_training)
    12870
    """
    n, m = checked_sizes(n, m)
    points = integer_in_range("n + m", n + m, 2, 20)
    is_training = np.zeros((comb(points, n), points), dtype=bool)
    np.put_along_axis(is_training, np.array(list(combinations(range(points), n))), True, axis=1)
    return Splits(is_training)


def _refuse_above_limit(outcomes: int, name: str) -> None:
    if outcomes > MAX_OUTCOMES:
        raise ValueError(f"{name} must be at most {MAX_OUTCOMES:,}, not {outcomes:,}")
