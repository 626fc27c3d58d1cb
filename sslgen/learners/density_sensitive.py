"""Kernel regression in a metric that shrinks distances where the data is dense (§5.4)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import dijkstra
from sklearn.metrics import pairwise_distances_chunked
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils import check_random_state, gen_batches

from sslgen.learners.base import Codes, Floats, RandomState, Sample, SemiSupervisedRegressor
from sslgen.learners.geometry import (
    Units,
    at_most,
    directed_graph,
    neighbours,
    search,
    typical_gap,
)
from sslgen.validation import integer_in_range, real_in_range

MAX_LABELS = 5_000
MAX_NODES = 10_000
# Validation predicts at most this many labelled rows, each from all the others.
_MAX_VALIDATED = 500
_BATCH_ROWS = 1_024
# Bandwidths, as multiples of the median distance from one labelled row to the next.
_BANDWIDTHS = 2.0 ** np.arange(-2.5, 6.1, 0.5)


class DensitySensitiveRegressor(SemiSupervisedRegressor):
    """Nadaraya–Watson regression in the exponential metric, with α validated (Eqs. 33, 34, 37).

    A path costs ``∫ exp(−α p)``, where ``p`` is the density of unlabelled rows within a radius σ,
    scaled so that its median over those rows is one. A path is either straight, at cost 1 per unit,
    or follows a neighbour graph on the labelled rows and ``n_nodes`` unlabelled ones. Labels at
    distance ``D`` get the weight ``exp(−D² / 2τ²)``. Both α and τ minimise the leave-one-out error.

    ``α = 0`` is the Euclidean metric, so with 0 among ``alphas`` validation can fall back on
    supervised kernel regression. With no unlabelled rows it always does.

    Limits: at most 5,000 labelled rows, as it keeps their distance to every node. Time and memory
    are linear in the unlabelled rows, of which there may be any number.

    Parameters
    ----------
    alphas : sequence of float, default=(0, 1, 2, 4, 8)
        Candidates for α. At the median density, distances shrink by ``exp(−α)``.
    n_neighbours : int, default=10
        Edges from each node. σ is the median distance from a node to its fifth closest.
    n_nodes : int, default=2_000
        Most unlabelled rows in the graph, up to 10,000. All of them count towards the density.
    standardise : bool, default=True
        As for :class:`LaplacianLeastSquares`.
    random_state : int, RandomState or None, default=None
        Chooses the nodes and, beyond 500 labelled rows, those that are validated.

    Attributes
    ----------
    alpha_, bandwidth_ : float
        The chosen α and τ.
    validation_errors_ : dict
        The least leave-one-out mean squared error for each α that was tried.

    Examples
    --------
    Two close parallel lines, with targets 0 and 1:

    >>> rng = np.random.default_rng(0)
    >>> line = np.arange(1000) % 2
    >>> X = np.column_stack([rng.uniform(size=1000), 0.05 * line])
    >>> y = np.where(np.arange(1000) < 10, line, np.nan)
    >>> model = DensitySensitiveRegressor(standardise=False).fit(X, y)
    >>> model.alpha_ > 0, model.score(X, line) > 0.99
    (True, True)
    """

    def __init__(
        self,
        *,
        alphas: Sequence[float] = (0, 1, 2, 4, 8),
        n_neighbours: int = 10,
        n_nodes: int = 2_000,
        standardise: bool = True,
        random_state: RandomState = None,
    ) -> None:
        self.alphas = alphas
        self.n_neighbours = n_neighbours
        self.n_nodes = n_nodes
        self.standardise = standardise
        self.random_state = random_state

    def distances(self, X: ArrayLike) -> Floats:
        """Return the fitted distance from each row to each labelled row, in scaled units."""
        return self._distances(self.units_(self._new_rows(X)))

    def _fit(self, sample: Sample) -> None:
        if np.ndim(self.alphas) != 1 or not len(self.alphas):
            raise ValueError(f"alphas must be a non-empty list of numbers, not {self.alphas!r}")
        alphas = sorted({real_in_range("each of alphas", alpha, 0, 100) for alpha in self.alphas})
        degree = integer_in_range("n_neighbours", self.n_neighbours, 1, 1_000)
        n_nodes = integer_in_range("n_nodes", self.n_nodes, 1, MAX_NODES)
        n = integer_in_range("the number of labelled rows", len(sample.y), 1, MAX_LABELS)
        random = check_random_state(self.random_state)
        self.units_ = Units.of(sample.X, self.standardise)
        self.labelled_, self.targets_ = self.units_(sample.labelled), sample.y
        if len(sample.unlabelled):
            self._build_graph(self.units_(sample.unlabelled), n_nodes, degree, random)
        else:
            alphas = [0.0]
        validated = random.permutation(n)[:_MAX_VALIDATED]
        trials = {alpha: self._validate(alpha, validated) for alpha in alphas}
        self.validation_errors_ = {alpha: error for alpha, (error, _) in trials.items()}
        self.alpha_ = min(alphas, key=lambda alpha: trials[alpha][0])
        self.bandwidth_ = trials[self.alpha_][1]
        if self.alpha_:
            self.node_distances_ = np.ascontiguousarray(self._paths(self.alpha_, np.arange(n)).T)

    def _build_graph(
        self, unlabelled: Floats, n_nodes: int, degree: int, random: np.random.RandomState
    ) -> None:
        nodes = np.vstack([self.labelled_, at_most(unlabelled, n_nodes, random)])
        self.index_, self.radius_ = search(nodes), typical_gap(nodes, neighbour=5)
        self.edges_ = neighbours(self.index_, degree)
        chunks = pairwise_distances_chunked(
            nodes,
            unlabelled,
            reduce_func=lambda squares, _: np.count_nonzero(squares <= self.radius_**2, axis=1),
            working_memory=32,
            squared=True,
        )
        counts = np.concatenate(list(chunks))
        self.density_ = counts / max(np.median(counts[len(self.labelled_) :]), 1)

    def _cost(self, lengths: Floats, rates: Floats) -> Floats:
        """The cost of a step from a node: at the node's rate within σ of it, and 1 beyond."""
        near = np.minimum(lengths, self.radius_)
        return near * rates + (lengths - near)

    def _paths(self, alpha: float, sources: Codes) -> Floats:
        lengths, targets = self.edges_
        rates = np.exp(-alpha * self.density_)
        costs = self._cost(lengths / 2, rates[:, None]) + self._cost(lengths / 2, rates[targets])
        return dijkstra(directed_graph(targets, costs), directed=False, indices=sources)  # type: ignore[no-any-return]

    def _validate(self, alpha: float, rows: Codes) -> tuple[float, float]:
        """The least leave-one-out error over the bandwidths, and the bandwidth that gives it."""
        if len(self.targets_) == 1:
            return 0.0, 1.0
        distances = euclidean_distances(self.labelled_[rows], self.labelled_)
        if alpha:
            distances = np.minimum(distances, self._paths(alpha, rows)[:, : len(self.targets_)])
        distances[np.arange(len(distances)), rows] = np.inf
        # Copies of a row say nothing about the spacing of the labels.
        spacing = np.median(distances.min(axis=1, where=distances > 1e-7, initial=np.inf))
        bandwidths = _BANDWIDTHS * (spacing if np.isfinite(spacing) else 1.0)
        errors = [
            np.mean((_average(distances, self.targets_, bandwidth) - self.targets_[rows]) ** 2)
            for bandwidth in bandwidths
        ]
        return float(min(errors)), float(bandwidths[np.argmin(errors)])

    def _distances(self, rows: Floats) -> Floats:
        straight: Floats = euclidean_distances(rows, self.labelled_)
        if not self.alpha_:
            return straight
        lengths, nodes = self.index_.kneighbors(rows, 1)
        steps = self._cost(lengths, np.exp(-self.alpha_ * self.density_[nodes]))
        return np.minimum(straight, steps + self.node_distances_[nodes[:, 0]])  # type: ignore[no-any-return]

    def _predict(self, X: Floats) -> Floats:
        return np.concatenate(
            [
                _average(self._distances(self.units_(X[batch])), self.targets_, self.bandwidth_)
                for batch in gen_batches(len(X), _BATCH_ROWS)
            ]
        )


def _average(distances: Floats, targets: Floats, bandwidth: float) -> Floats:
    """Eq. 34 with a Gaussian kernel, shifted so that the closest label never underflows."""
    squares = (distances / bandwidth) ** 2 / 2
    weights = np.exp(-np.minimum(squares - squares.min(axis=1, keepdims=True), 100))
    return weights @ targets / weights.sum(axis=1)  # type: ignore[no-any-return]
