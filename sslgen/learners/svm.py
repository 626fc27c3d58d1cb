"""Support vector machines that put the boundary where unlabelled rows are scarce."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state

from sslgen.learners.base import (
    Codes,
    Floats,
    RandomState,
    Sample,
    ScoringClassifier,
    SemiSupervisedClassifier,
)
from sslgen.learners.margins import MarginSearch, Separator
from sslgen.survey.safety import safest_labelling
from sslgen.validation import integer_in_range, real_in_range


class _MarginClassifier(SemiSupervisedClassifier):
    _binary_only = True

    def __init__(
        self,
        *,
        C: float = 1.0,
        unlabelled_weight: float = 1.0,
        balance: float = 0.1,
        kernel: Literal["linear", "rbf"] = "linear",
        gamma: float | None = None,
        n_components: int = 100,
        standardise: bool = True,
        max_iter: int = 500,
        tol: float = 1e-4,
        random_state: RandomState = None,
    ) -> None:
        self.C = C
        self.unlabelled_weight = unlabelled_weight
        self.balance = balance
        self.kernel = kernel
        self.gamma = gamma
        self.n_components = n_components
        self.standardise = standardise
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _prepare(self, sample: Sample) -> MarginSearch:
        """Fit the feature map, and return the search over the mapped rows."""
        cost = real_in_range("C", self.C, 1e-6, 1e6)
        weight = real_in_range("unlabelled_weight", self.unlabelled_weight, 0, 1e6)
        balance = real_in_range("balance", self.balance, 0, 1)
        components = integer_in_range("n_components", self.n_components, 1, 4096)
        max_iter = integer_in_range("max_iter", self.max_iter, 1, 10**9)
        tol = real_in_range("tol", self.tol, 0, 1)
        if self.kernel not in ("linear", "rbf"):
            raise ValueError(f"kernel must be 'linear' or 'rbf', not {self.kernel!r}")

        steps = [StandardScaler(with_std=self.standardise)]
        if self.kernel == "rbf":
            components = min(components, len(sample.X))
            steps.append(
                Nystroem(gamma=self.gamma, n_components=components, random_state=self.random_state)
            )
        self._feature_map = make_pipeline(*steps).set_output(transform="default").fit(sample.X)
        rows = self._lift(np.vstack([sample.labelled, sample.unlabelled]))
        return MarginSearch(rows, 2.0 * sample.y - 1, cost, weight, balance, max_iter, tol)

    def _lift(self, X: Floats) -> Floats:
        return np.column_stack([self._feature_map.transform(X), np.ones(len(X))])

    def _record(self, separators: list[Separator]) -> None:
        self.n_iter_ = max(separator.iterations for separator in separators)
        if not all(separator.converged for separator in separators):
            self._warn_not_converged()


class S3VM(_MarginClassifier, ScoringClassifier):
    """The semi-supervised SVM: one wide-margin boundary through labelled and unlabelled rows.

    Over the weights and the missing labels it minimises ``½‖w‖² + C Σ labelled loss + C u (n/m) Σ
    unlabelled loss``, where the loss is the squared hinge and u is ``unlabelled_weight``. The
    search starts at the supervised SVM and ends in a local minimum. Features are centred,
    and the intercept is penalised like a weight. It carries no guarantee.

    Limits: two classes. A step costs O(mp²) for p features, or p landmarks with the RBF kernel.

    Parameters
    ----------
    C : float
        The cost of a labelled row inside the margin.
    unlabelled_weight : float
        The total weight of the unlabelled rows, relative to that of the labelled rows.
    balance : float
        How far a class's share of the imputed labels may be from its share of the given labels.
    kernel : {"linear", "rbf"}
        The RBF kernel is approximated by the Nyström method.
    gamma : float or None
        The RBF kernel's coefficient, after any standardising; None means 1/d.
    n_components : int
        The number of Nyström landmarks.
    standardise : bool
        Whether to give every feature unit variance. Turn it off if they share one unit.
    max_iter : int
        The most rounds of relabelling.
    tol : float
        Stop once a round lowers the objective by less than this share.
    random_state : int, RandomState or None
        The seed of the landmarks.

    Attributes
    ----------
    objective_ : float
        The value reached.
    n_iter_ : int
        The rounds taken.

    Examples
    --------
    >>> X = [[0.0], [10.0], [1.0], [2.0], [3.0], [4.0], [5.2], [9.0], [9.5]]
    >>> S3VM(C=100, balance=0.3).fit(X, [0, 1] + [-1] * 7).transduction_
    array([0, 1, 0, 0, 0, 0, 0, 1, 1])
    """

    def _fit(self, sample: Sample) -> None:
        search = self._prepare(sample)
        separator = search.anneal()
        self._weights, self.objective_ = separator.weights, separator.objective
        self._record([separator])

    def _scores(self, X: Floats) -> Floats:
        return np.outer(self._lift(X) @ self._weights, [-0.5, 0.5])


class S4VM(_MarginClassifier):
    """The safe semi-supervised SVM: a hedge over several wide-margin boundaries (§6.2.1).

    Searches of the :class:`S3VM` objective from random starts give a diverse set of candidate
    labellings. ``transduction_`` is the labelling, out of all possible ones, that gains most over
    the supervised SVM against the least favourable candidate. If the true labelling is a
    candidate, its accuracy on the unlabelled rows is at least the SVM's (Theorem 16 of Mey and
    Loog, corrected). ``predict`` treats a new row like most of the unlabelled rows on which the
    boundaries vote as they do on it, and follows the SVM if there are none.

    Limits: two classes and 30 candidates. It costs ``n_starts`` searches of :class:`S3VM`.

    Parameters
    ----------
    n_starts : int
        The number of searches: that of :class:`S3VM`, and the rest from random boundaries.
    n_candidates : int
        The most candidates to keep. The searches are grouped by their labellings, and the lowest
        objective represents each group.
    slack : float
        A search whose objective exceeds the lowest by more than this share gives no candidate. A
        larger value hedges against more boundaries, and so departs less from the SVM.
    risk_aversion : float
        How many of the SVM's errors must be repaired to pay for one new error; at least 1.
    C, unlabelled_weight, balance, kernel, gamma, n_components, standardise, max_iter, tol
        As for :class:`S3VM`.
    random_state : int, RandomState or None
        The seed of the starts and the landmarks.

    Attributes
    ----------
    candidates_ : ndarray of shape (candidates, m)
        The classes that each candidate gives to the unlabelled rows.
    supervised_labels_ : ndarray of shape (m,)
        The classes that the supervised SVM, on the same features, gives to them.
    worst_case_gain_ : int
        The least number of extra correct labels, if some candidate is the truth.
    n_iter_ : int
        The rounds taken by the longest search.

    Examples
    --------
    >>> X = [[0.0], [10.0], [1.0], [2.0], [8.0], [9.0]]
    >>> S4VM(random_state=0).fit(X, [0, 1, -1, -1, -1, -1]).transduction_
    array([0, 1, 0, 0, 1, 1])
    """

    def __init__(
        self,
        *,
        n_starts: int = 100,
        n_candidates: int = 10,
        slack: float = 1.0,
        risk_aversion: float = 3.0,
        C: float = 1.0,
        unlabelled_weight: float = 1.0,
        balance: float = 0.1,
        kernel: Literal["linear", "rbf"] = "linear",
        gamma: float | None = None,
        n_components: int = 100,
        standardise: bool = True,
        max_iter: int = 500,
        tol: float = 1e-4,
        random_state: RandomState = None,
    ) -> None:
        super().__init__(
            C=C,
            unlabelled_weight=unlabelled_weight,
            balance=balance,
            kernel=kernel,
            gamma=gamma,
            n_components=n_components,
            standardise=standardise,
            max_iter=max_iter,
            tol=tol,
            random_state=random_state,
        )
        self.n_starts = n_starts
        self.n_candidates = n_candidates
        self.slack = slack
        self.risk_aversion = risk_aversion

    def _fit(self, sample: Sample) -> None:
        n_starts = integer_in_range("n_starts", self.n_starts, 1, 10**4)
        n_candidates = integer_in_range("n_candidates", self.n_candidates, 1, 30)
        slack = real_in_range("slack", self.slack, 0, 1e6)
        risk_aversion = real_in_range("risk_aversion", self.risk_aversion, 1, 1e3)
        search = self._prepare(sample)

        separators = [search.anneal()]
        if len(sample.unlabelled):
            random_state = check_random_state(self.random_state)
            starts = random_state.normal(size=(n_starts - 1, search.rows.shape[1]))
            separators += [search.descend(start) for start in starts]
        self._record([search.supervised, *separators])

        separators.sort(key=lambda separator: separator.objective)
        limit = (1 + slack) * separators[0].objective
        weights = np.array([found.weights for found in separators if found.objective <= limit])
        labellings = np.array([search.unlabelled @ boundary > 0 for boundary in weights])
        chosen = _representatives(labellings, n_candidates)
        self._boundaries = np.vstack([search.supervised.weights, weights[chosen]])

        votes = self._boundaries @ search.unlabelled.T > 0
        labelling = safest_labelling(votes[1:], votes[0], risk_aversion)
        self._labelling = labelling.astype(np.intp)
        self.supervised_labels_ = self.classes_[votes[0].astype(np.intp)]
        self.candidates_ = self.classes_[votes[1:].astype(np.intp)]
        gains = (votes[1:] == labelling).sum(axis=1) - (votes[1:] == votes[0]).sum(axis=1)
        self.worst_case_gain_ = int(gains.min())

        patterns, group, sizes = np.unique(_encode(votes), return_inverse=True, return_counts=True)
        self._overruled = patterns[np.bincount(group, labelling != votes[0]) > sizes / 2]

    def _transduce(self, sample: Sample) -> Codes:
        return self._labelling

    def _predict(self, X: Floats) -> Codes:
        votes = self._boundaries @ self._lift(X).T > 0
        return np.where(votes[0] ^ np.isin(_encode(votes), self._overruled), 1, 0)


def _encode(votes: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Return one integer for each column of votes."""
    return (1 << np.arange(len(votes))) @ votes


def _representatives(labellings: NDArray[np.bool_], count: int) -> Codes:
    """Group the labellings around up to ``count`` far-apart ones; return each group's first."""
    distance = np.count_nonzero(labellings != labellings[0], axis=1)
    group = np.zeros(len(labellings), dtype=np.intp)
    for index in range(1, count):
        to_new = np.count_nonzero(labellings != labellings[distance.argmax()], axis=1)
        group[to_new < distance] = index
        distance = np.minimum(distance, to_new)
    return np.unique(group, return_index=True)[1]
