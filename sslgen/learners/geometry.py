"""Distances between rows: the units that they are measured in, and who neighbours whom."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state

from sslgen.learners.base import Codes, Floats, RandomState, Sample
from sslgen.validation import integer_in_range

MAX_REFERENCE_ROWS = 1_000_000


@dataclass(frozen=True)
class Units:
    """Centres rows and scales them so that the features' variances average one.

    Defaults such as a kernel's width then mean the same on every data set.
    """

    centre: Floats
    scale: Floats

    @classmethod
    def of(cls, X: Floats, standardise: bool) -> Self:
        """Scale each feature separately or, to keep the shape of the data, all by one factor."""
        if not isinstance(standardise, bool | np.bool_):
            raise ValueError(f"standardise must be True or False, not {standardise!r}")
        scaler = StandardScaler().fit(X)
        common = np.full(X.shape[1], np.sqrt(scaler.var_.mean()) or 1.0)
        return cls(scaler.mean_, scaler.scale_ if standardise else common)

    def __call__(self, X: Floats) -> Floats:
        return (X - self.centre) / self.scale


def at_most(rows: Floats, count: int, random: np.random.RandomState) -> Floats:
    """All the rows, or a random ``count`` of them if there are more."""
    return rows if len(rows) <= count else rows[random.choice(len(rows), count, replace=False)]


def reference_rows(
    sample: Sample, units: Units, max_unlabelled: int, random_state: RandomState
) -> Floats:
    """The scaled unlabelled rows from which a learner estimates the shape of the data."""
    count = integer_in_range("max_unlabelled", max_unlabelled, 2, MAX_REFERENCE_ROWS)
    return units(at_most(sample.unlabelled, count, check_random_state(random_state)))


def search(rows: Floats) -> NearestNeighbors:
    """An index for neighbour queries. Trees lose to matrix products beyond a few dimensions."""
    return NearestNeighbors(algorithm="kd_tree" if rows.shape[1] <= 6 else "brute").fit(rows)


def nearest(index: NearestNeighbors, X: Floats) -> Codes:
    """The position of the indexed row that is closest to each row of ``X``."""
    return index.kneighbors(X, 1, return_distance=False)[:, 0]  # type: ignore[no-any-return]


def neighbours(index: NearestNeighbors, count: int) -> tuple[Floats, Codes]:
    """Distances to, and positions of, each indexed row's closest others (``count`` at most)."""
    return index.kneighbors(n_neighbors=min(count, index.n_samples_fit_ - 1))  # type: ignore[no-any-return]


def typical_gap(rows: Floats, neighbour: int) -> float:
    """The median distance from a distinct row to its ``neighbour``-th closest, or 1 if none."""
    distinct = np.unique(rows.round(6), axis=0)
    if len(distinct) < 2:
        return 1.0
    return float(np.median(neighbours(search(distinct), neighbour)[0][:, -1]))


def directed_graph(targets: Codes, weights: Floats | float = 1.0) -> sparse.csr_array:
    """The graph with an edge from row ``i`` to each of ``targets[i]``. Zero weights stay edges."""
    rows, degree = targets.shape
    starts = np.arange(rows + 1, dtype=np.int32) * np.int32(degree)
    values = np.broadcast_to(weights, targets.shape).flatten()
    return sparse.csr_array((values, targets.astype(np.int32).ravel(), starts), shape=(rows, rows))
