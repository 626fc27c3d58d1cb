"""Cluster the unlabelled rows by density level sets, then vote within each cluster (§5.2)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors

from sslgen.learners.base import Codes, Floats, ProbabilisticClassifier, RandomState, Sample
from sslgen.learners.geometry import (
    Units,
    directed_graph,
    nearest,
    neighbours,
    reference_rows,
    search,
)
from sslgen.validation import integer_in_range, real_in_range

LEVELS = (0.0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
# Less than one vote, so the nearest label decides only ties and clusters that have no label.
_CASTING_VOTE = 0.5


@dataclass(frozen=True)
class _LevelSet:
    """The rows above a density level, and the cluster of each. ``index`` is None if it is empty."""

    index: NearestNeighbors | None
    clusters: Codes

    def assign(self, rows: Floats) -> Codes:
        if self.index is None:
            return np.full(len(rows), -1)
        return self.clusters[nearest(self.index, rows)]


class ClusterThenVote(ProbabilisticClassifier):
    """A majority vote within each connected piece of a density level set (Eq. 28).

    The density at an unlabelled row is judged by the distance to its ``n_neighbours``-th closest.
    The rows above the level are linked to those neighbours, and the connected pieces are the
    clusters. Any row belongs to the cluster closest to it. The nearest labelled row adds half a
    vote, which settles ties and clusters with no label. With ``level=1``, or with no more than
    ``n_neighbours`` unlabelled rows, there are no clusters and this is the nearest-neighbour rule.

    Limits: any number of classes and rows. The clusters come from at most ``max_unlabelled``
    random rows, so time and memory are linear beyond that. Density estimates need many rows in
    many dimensions.

    Parameters
    ----------
    level : float or "auto", default="auto"
        The share of unlabelled rows that fall below the level. ``"auto"`` tries twelve levels from
        0 to 1, and keeps the one with the fewest leave-one-out errors on the labelled rows.
    n_neighbours : int, default=10
        Neighbours that measure the density and link the rows.
    max_unlabelled : int, default=20_000
        Most unlabelled rows to cluster. Time is quadratic in it beyond six features.
    standardise : bool, default=True
        As for :class:`LaplacianLeastSquares`.
    random_state : int, RandomState or None, default=None
        Chooses the rows, if there are more than ``max_unlabelled``.

    Attributes
    ----------
    level_ : float
        The level in use.
    votes_ : ndarray of shape (clusters, classes)
        The labels in each cluster.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, truth = make_moons(400, noise=0.05, random_state=0)
    >>> model = ClusterThenVote().fit(X, np.where(np.arange(400) < 6, truth, -1))
    >>> len(model.votes_), model.score(X, truth)
    (2, 1.0)
    """

    def __init__(
        self,
        *,
        level: float | str = "auto",
        n_neighbours: int = 10,
        max_unlabelled: int = 20_000,
        standardise: bool = True,
        random_state: RandomState = None,
    ) -> None:
        self.level = level
        self.n_neighbours = n_neighbours
        self.max_unlabelled = max_unlabelled
        self.standardise = standardise
        self.random_state = random_state

    def _fit(self, sample: Sample) -> None:
        degree = integer_in_range("n_neighbours", self.n_neighbours, 1, 1_000)
        automatic = self.level == "auto"
        levels = LEVELS if automatic else (real_in_range("level, or 'auto',", self.level, 0, 1),)
        self.units_ = Units.of(sample.X, self.standardise)
        rows = reference_rows(sample, self.units_, self.max_unlabelled, self.random_state)
        labelled = self.units_(sample.labelled)
        self.labelled_index_, self.one_hot_ = search(labelled), sample.one_hot
        level_sets = _level_sets(rows, degree, levels)
        others = neighbours(self.labelled_index_, 1)[1][:, 0]
        self.level_ = min(
            level_sets, key=lambda level: _errors(level_sets[level], labelled, sample, others)
        )
        self.level_set_ = level_sets[self.level_]
        self.votes_ = _count(self.level_set_, self.level_set_.assign(labelled), sample)

    def _predict_proba(self, X: Floats) -> Floats:
        rows = self.units_(X)
        votes = _CASTING_VOTE * self.one_hot_[nearest(self.labelled_index_, rows)]
        if len(self.votes_):
            votes += self.votes_[self.level_set_.assign(rows)]
        return votes / votes.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]


def _level_sets(rows: Floats, degree: int, levels: tuple[float, ...]) -> dict[float, _LevelSet]:
    empty = _LevelSet(None, np.zeros(0, dtype=np.intp))
    if len(rows) <= degree:
        return {1.0: empty}
    distances, targets = neighbours(search(rows), degree)
    radii, graph = distances[:, -1], directed_graph(targets)
    level_sets = dict.fromkeys(levels, empty)
    for level in levels:
        if level < 1:
            dense = np.flatnonzero(radii <= np.quantile(radii, 1 - level))
            clusters = connected_components(graph[dense][:, dense], directed=False)[1]
            level_sets[level] = _LevelSet(search(rows[dense]), clusters)
    return level_sets


def _count(level_set: _LevelSet, clusters: Codes, sample: Sample) -> Floats:
    votes = np.zeros((level_set.clusters.max(initial=-1) + 1, sample.one_hot.shape[1]))
    if len(votes):
        np.add.at(votes, clusters, sample.one_hot)
    return votes


def _errors(
    level_set: _LevelSet, labelled: Floats, sample: Sample, others: Codes
) -> tuple[int, int]:
    """Errors on the labelled rows with each left out in turn and, to break ties, with none."""
    clusters = level_set.assign(labelled)
    counts = _count(level_set, clusters, sample)
    votes = counts[clusters] if len(counts) else sample.one_hot
    left_out = votes - sample.one_hot + _CASTING_VOTE * sample.one_hot[others]
    left_in = votes + _CASTING_VOTE * sample.one_hot
    return np.sum(left_out.argmax(axis=1) != sample.y), np.sum(left_in.argmax(axis=1) != sample.y)
