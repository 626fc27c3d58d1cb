"""Split the space where the density has a gap or a jump, then learn each piece alone (§5.3)."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse.csgraph import connected_components, dijkstra
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state

from sslgen.learners.base import (
    Codes,
    Floats,
    Learner,
    ProbabilisticClassifier,
    RandomState,
    Sample,
    SemiSupervisedRegressor,
)
from sslgen.learners.geometry import (
    Units,
    at_most,
    directed_graph,
    nearest,
    neighbours,
    reference_rows,
    search,
)
from sslgen.validation import integer_in_range, real_in_range

_PROBES_PER_WINDOW = 25


class _DecisionSetLearner(Learner):
    def __init__(
        self,
        estimator: Any = None,
        *,
        jump: float = 1.5,
        n_neighbours: int = 10,
        min_labels: int = 1,
        max_unlabelled: int = 20_000,
        standardise: bool = True,
        random_state: RandomState = None,
    ) -> None:
        self.estimator = estimator
        self.jump = jump
        self.n_neighbours = n_neighbours
        self.min_labels = min_labels
        self.max_unlabelled = max_unlabelled
        self.standardise = standardise
        self.random_state = random_state

    def apply(self, X: ArrayLike) -> Codes:
        """Return the number of the decision set that each row falls in."""
        return self._sets_of(self._new_rows(X))

    @abstractmethod
    def _supervised(self, constant: bool) -> Any:
        """Return an unfitted estimator, for labels that are or are not all the same."""

    def _fit(self, sample: Sample) -> None:
        jump = real_in_range("jump", self.jump, 1, np.inf)
        degree = integer_in_range("n_neighbours", self.n_neighbours, 1, 1_000)
        least = integer_in_range("min_labels", self.min_labels, 1, 1_000_000)
        random = check_random_state(self.random_state)
        self.units_ = Units.of(sample.X, self.standardise)
        rows = reference_rows(sample, self.units_, self.max_unlabelled, random)
        self.index_ = None
        if len(rows) > degree:
            index = search(rows)
            self.sets_ = _find_sets(rows, index, degree, jump, random)
            # With one set there is nothing to look up.
            self.index_ = index if self.sets_.any() else None
        self.fallback_ = self._train(sample.labelled, sample.y)
        sets = self._sets_of(sample.labelled)
        self.estimators_ = {
            number: self._train(sample.labelled[sets == number], sample.y[sets == number])
            for number, count in enumerate(np.bincount(sets))
            if least <= count < len(sets)
        }

    def _train(self, X: Floats, y: NDArray[Any]) -> Any:
        return self._supervised(constant=np.ptp(y) == 0).fit(X, y)

    def _sets_of(self, X: Floats) -> Codes:
        if self.index_ is None:
            return np.zeros(len(X), dtype=np.intp)
        return self.sets_[nearest(self.index_, self.units_(X))]

    def _pieces(self, X: Floats) -> Iterator[tuple[Any, Codes]]:
        """Each fitted estimator that is needed, with the positions of its rows."""
        sets = self._sets_of(X)
        sets = np.where(np.isin(sets, list(self.estimators_)), sets, -1)
        for number in np.unique(sets):
            yield self.estimators_.get(number, self.fallback_), np.flatnonzero(sets == number)


class DecisionSetRegressor(SemiSupervisedRegressor, _DecisionSetLearner):
    """A supervised regressor fitted separately on each estimated decision set (Theorem 9).

    A decision set is a region within which the density neither vanishes nor jumps. The density is
    estimated from windows of ``2 (ln m)²`` unlabelled rows. Rows where it is level are linked to
    their neighbours, each connected piece is a set, and other rows join the set that is closest
    along the links. A set with too few labels uses the estimator fitted to all of them. With no
    more than ``n_neighbours`` unlabelled rows there is one set, and this is ``estimator`` itself.

    Limits: any number of rows. The sets come from at most ``max_unlabelled`` random rows. Jumps
    are found reliably only in a few dimensions and from thousands of rows; gaps need fewer. In
    ten or more dimensions, expect one set, and so the supervised fit, unless the gaps are wide.

    Parameters
    ----------
    estimator : estimator or None, default=None
        The supervised learner. ``None`` is ridge regression on standardised features, with its
        penalty chosen by leave-one-out.
    jump : float, default=1.5
        The least ratio of densities within a window that counts as a jump. ``inf`` finds gaps only.
    n_neighbours : int, default=10
        Links from each row. A gap is found if it is wider than these links are long.
    min_labels : int, default=1
        Fewest labels for which a set gets its own estimator. Raise it if ``estimator`` needs more.
    max_unlabelled, standardise
        As for :class:`ClusterThenVote`.
    random_state : int, RandomState or None, default=None
        Chooses the rows at which the density is estimated.

    Examples
    --------
    >>> X = np.concatenate([np.linspace(0, 1, 200), np.linspace(1.2, 2.2, 200)])[:, None]
    >>> y = np.full(400, np.nan)
    >>> y[[0, 200]] = 3.0, 7.0
    >>> DecisionSetRegressor(random_state=0).fit(X, y).predict([[0.99], [2.0]]).tolist()
    [3.0, 7.0]
    """

    def _supervised(self, constant: bool) -> Any:
        if constant:
            return DummyRegressor()
        if self.estimator is None:
            return make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 3, 7)))
        return clone(self.estimator)

    def _predict(self, X: Floats) -> Floats:
        targets = np.empty(len(X))
        for estimator, rows in self._pieces(X):
            targets[rows] = estimator.predict(X[rows])
        return targets


class DecisionSetClassifier(ProbabilisticClassifier, _DecisionSetLearner):
    """A supervised classifier fitted separately on each estimated decision set (Theorem 9).

    The sets and the parameters are those of :class:`DecisionSetRegressor`. ``estimator`` must have
    ``predict_proba``, and ``None`` is logistic regression on standardised features. A set whose
    labels all agree predicts that label.

    Limits: any number of classes; otherwise as for :class:`DecisionSetRegressor`.
    """

    def _supervised(self, constant: bool) -> Any:
        if constant:
            return DummyClassifier()
        if self.estimator is None:
            return make_pipeline(StandardScaler(), LogisticRegression(max_iter=1_000))
        if not hasattr(self.estimator, "predict_proba"):
            raise ValueError(f"estimator must have predict_proba, but {self.estimator!r} has not")
        return clone(self.estimator)

    def _predict_proba(self, X: Floats) -> Floats:
        probabilities = np.zeros((len(X), len(self.classes_)))
        for estimator, rows in self._pieces(X):
            probabilities[np.ix_(rows, estimator.classes_)] = estimator.predict_proba(X[rows])
        return probabilities


def _find_sets(
    rows: Floats, index: NearestNeighbors, degree: int, jump: float, random: np.random.RandomState
) -> Codes:
    window = min(int(np.ceil(2 * np.log(len(rows)) ** 2)), len(rows))
    lengths, targets = neighbours(index, degree)
    links = directed_graph(targets, lengths)
    level = np.flatnonzero(_density_ratios(rows, index, window, random) <= np.log(jump))
    pieces = connected_components(links[level][:, level], directed=False)[1]
    # A piece smaller than a window cannot be told from noise in the density.
    large = np.bincount(pieces)[pieces] >= window
    # Rows that no piece can reach are cut off by a gap, and make sets of their own.
    sets = connected_components(links, directed=False)[1]
    if large.any():
        seeds = level[large]
        sets[seeds] = sets.max() + 1 + pieces[large]
        *_, closest = dijkstra(
            links, directed=False, indices=seeds, min_only=True, return_predecessors=True
        )
        sets[closest >= 0] = sets[closest[closest >= 0]]
    return np.unique(sets, return_inverse=True)[1]


def _density_ratios(
    rows: Floats, index: NearestNeighbors, window: int, random: np.random.RandomState
) -> Floats:
    """The log of the highest density over the lowest, in the window around each row."""
    probes = at_most(rows, _PROBES_PER_WINDOW * len(rows) // window, random)
    radii = index.kneighbors(probes, window)[0][:, -1]
    log_density = -rows.shape[1] * np.log(np.maximum(radii, 1e-9))
    probe_index = search(probes)
    around = probe_index.kneighbors(probes, min(_PROBES_PER_WINDOW, len(probes)))[1]
    return np.ptp(log_density[around], axis=1)[nearest(probe_index, rows)]  # type: ignore[no-any-return]
