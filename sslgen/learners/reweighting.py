"""Logistic regression whose labelled rows are reweighted to match the marginal of all rows."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import StandardScaler

from sslgen.learners.base import Floats, ProbabilisticClassifier, RandomState, Sample
from sslgen.validation import integer_in_range, real_in_range


class MarginalReweighting(ProbabilisticClassifier):
    """Logistic regression with each labelled row weighted by P(x) / P̂ₙ(x) (§3.1).

    The space is cut into cells, and a labelled row's weight is its cell's share of all rows over
    its share of the labelled rows. If every distinct labelled row is a cell, this is Eq. 8 of Mey
    and Loog with the marginal estimated from all rows; a row unlike any labelled one counts
    towards the nearest. Continuous features get k-means cells, which Theorem 5 does not cover.
    Reweighting can help only if the logistic model is wrong.

    Limits: any number of classes. Weighting costs O(md) per cell.

    Parameters
    ----------
    n_cells : int or None
        The most cells. None means one per distinct labelled row if those rows occur twice on
        average, and otherwise √n.
    C : float
        The inverse strength of the ridge penalty. Eq. 8 has none, which is ``np.inf``.
    standardise : bool
        Whether to give every feature unit variance. Turn it off if they share one unit.
    max_iter : int
        The most steps of the logistic solver.
    random_state : int, RandomState or None
        The seed of k-means.

    Attributes
    ----------
    sample_weight_ : ndarray of shape (n,)
        The weights of the labelled rows, with mean one. They suit any other estimator too.
    n_iter_ : int
        The steps taken.

    Examples
    --------
    >>> X = [[0], [0], [1], [1], [1], [1], [1], [1]]
    >>> MarginalReweighting().fit(X, [0, 0, 1, 1, -1, -1, -1, -1]).sample_weight_
    array([0.5, 0.5, 1.5, 1.5])
    """

    def __init__(
        self,
        *,
        n_cells: int | None = None,
        C: float = 1.0,
        standardise: bool = True,
        max_iter: int = 1000,
        random_state: RandomState = None,
    ) -> None:
        self.n_cells = n_cells
        self.C = C
        self.standardise = standardise
        self.max_iter = max_iter
        self.random_state = random_state

    def _fit(self, sample: Sample) -> None:
        strength = real_in_range("C", self.C, 1e-12, np.inf)
        max_iter = integer_in_range("max_iter", self.max_iter, 1, 10**9)
        self._scaler = StandardScaler(with_std=self.standardise).set_output(transform="default")
        rows = self._scaler.fit(sample.labelled).transform(sample.X)
        labelled = rows[sample.is_labelled]

        centres = self._cell_centres(labelled)
        cell = pairwise_distances_argmin(rows, centres)
        labelled_cell = cell[sample.is_labelled]
        weights = np.bincount(cell)[labelled_cell] / np.bincount(labelled_cell)[labelled_cell]
        self.sample_weight_ = weights / weights.mean()

        self._model = LogisticRegression(C=strength, max_iter=max_iter, tol=1e-6)
        self._model.fit(labelled, sample.y, sample_weight=self.sample_weight_)
        self.n_iter_ = max(int(self._model.n_iter_[0]), 1)

    def _cell_centres(self, labelled: Floats) -> Floats:
        distinct = np.unique(labelled, axis=0)
        if self.n_cells is not None:
            cells = integer_in_range("n_cells", self.n_cells, 1, 10**9)
        elif 2 * len(distinct) <= len(labelled):
            cells = len(distinct)
        else:
            cells = round(len(labelled) ** 0.5)
        if len(distinct) <= cells:
            return distinct
        centres: Floats = (
            KMeans(cells, random_state=self.random_state).fit(labelled).cluster_centers_
        )
        return centres

    def _predict_proba(self, X: Floats) -> Floats:
        return self._model.predict_proba(self._scaler.transform(X))  # type: ignore[no-any-return]
