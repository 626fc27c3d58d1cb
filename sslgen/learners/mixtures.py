"""Learners that read the unlabelled rows as a Gaussian mixture, fitted by EM."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import kmeans_plusplus
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils import check_random_state

from sslgen.learners.base import Floats, RandomState, Sample
from sslgen.learners.gaussians import Fit, GaussianClassifier, Moments
from sslgen.validation import integer_in_range, real_in_range


class _Run(NamedTuple):
    model: Fit
    log_likelihood: float
    iterations: int
    converged: bool


class _EMClassifier(GaussianClassifier):
    max_iter: int
    tol: float

    def _climb(self, model: Fit, moments: Moments, hidden: Floats, known: Floats) -> _Run:
        """Run EM from ``model``, with the classes of ``hidden`` unknown and ``known`` totals."""
        max_iter = integer_in_range("max_iter", self.max_iter, 1, 10**9)
        enough = real_in_range("tol", self.tol, 0, 1) * moments.size
        previous = -np.inf
        for iteration in range(1, max_iter + 1):
            scores = model.discriminants @ hidden.T
            top = scores.max(axis=0)
            odds = np.exp(scores - top)
            total = odds.sum(axis=0)
            log_likelihood = float(
                model.shared_log_likelihood
                + np.vdot(model.discriminants, known)
                + (top + np.log(total)).sum()
            )
            if log_likelihood - previous <= enough:
                return _Run(model, log_likelihood, iteration, converged=True)
            previous = log_likelihood
            model = moments.fit(known + (odds / total) @ hidden)
        return _Run(model, previous, max_iter, converged=False)

    def _keep_run(self, run: _Run, moments: Moments) -> None:
        self._keep(run.model, moments)
        self.n_iter_ = run.iterations
        if not run.converged:
            self._warn_not_converged()


class EMLinearDiscriminant(_EMClassifier):
    """Linear discriminant analysis fitted to labelled and unlabelled rows by EM.

    From the supervised fit, EM climbs the sum of ln p(x, y) over the labelled rows and ln p(x)
    over the unlabelled. It can gain a great deal when the classes are Gaussian, and it can do
    harm when they are not: it carries no guarantee.

    Limits: any number of classes, and 4,096 features. After one O(md² + d³) decomposition, a
    step costs O(md + d²) per class, and more if many directions have a variance near the floor.

    Parameters
    ----------
    min_variance : float or None
        The least variance of a class in any direction, with each feature measured in standard
        deviations of the labelled rows, or of all rows if it is constant in those. It keeps the
        covariance matrix invertible. None means 0.01 · min(1, d/n)², which fades as labels come to
        outnumber features.
    max_iter : int
        The most EM steps.
    tol : float
        Stop once a step gains less than this many nats per row.

    Attributes
    ----------
    priors_, means_, covariance_ : ndarray
        The fitted model, in the units of ``X``.
    n_iter_ : int
        The EM steps taken.

    Examples
    --------
    The two labels put the boundary at 3.5, and the unlabelled rows move it into the gap.

    >>> X = [[0.0], [7.0], [1.0], [-1.0], [0.5], [4.0], [5.0], [4.5]]
    >>> y = [0, 1, -1, -1, -1, -1, -1, -1]
    >>> EMLinearDiscriminant().fit(X, y).predict([[2.0], [3.0]])
    array([0, 1])
    """

    def __init__(
        self, *, min_variance: float | None = None, max_iter: int = 2000, tol: float = 1e-6
    ) -> None:
        self.min_variance = min_variance
        self.max_iter = max_iter
        self.tol = tol

    def _fit(self, sample: Sample) -> None:
        moments = Moments(sample, self.min_variance)
        run = self._climb(moments.supervised, moments, moments.unlabelled, moments.labelled_sums)
        self._keep_run(run, moments)


class MixtureThenLabel(_EMClassifier):
    """Fit a mixture to the features alone, then let the labels name its components (§5.1).

    The mixture has one Gaussian per class and a shared covariance matrix. Of all one-to-one
    namings, the one under which the labelled rows are most likely is kept. With two classes this
    is the likelihood-ratio test behind Eq. 26 of Mey and Loog. If the clusters are not the
    classes, no number of labels repairs it. With no unlabelled rows it is supervised linear
    discriminant analysis.

    Limits: any number of classes, and 4,096 features. Each start costs one run of EM.

    Parameters
    ----------
    n_init : int
        The number of random starts. The supervised fit is one more, and the mixture that best
        explains the features wins.
    min_variance, max_iter, tol
        As for :class:`EMLinearDiscriminant`.
    random_state : int, RandomState or None
        The seed of the starts.

    Attributes
    ----------
    priors_, means_, covariance_ : ndarray
        The mixture, with its components in the order of ``classes_``.
    n_iter_ : int
        The EM steps taken by the winning start.

    Examples
    --------
    >>> X = [[0.0], [0.2], [0.4], [5.0], [5.2], [5.4]]
    >>> MixtureThenLabel(random_state=0).fit(X, [1, -1, -1, 0, -1, -1]).transduction_
    array([1, 1, 1, 0, 0, 0])
    """

    def __init__(
        self,
        *,
        n_init: int = 3,
        min_variance: float | None = None,
        max_iter: int = 2000,
        tol: float = 1e-7,
        random_state: RandomState = None,
    ) -> None:
        self.n_init = n_init
        self.min_variance = min_variance
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _fit(self, sample: Sample) -> None:
        n_init = integer_in_range("n_init", self.n_init, 0, 10**4)
        moments = Moments(sample, self.min_variance)
        if not len(sample.unlabelled):
            self._keep_run(_Run(moments.supervised, np.nan, 1, converged=True), moments)
            return

        rows = np.vstack([moments.labelled, moments.unlabelled])
        classes = len(self.classes_)
        random_state = check_random_state(self.random_state)
        starts = [moments.supervised]
        for _ in range(n_init):
            seeds, _ = kmeans_plusplus(rows, classes, random_state=random_state)
            nearest = pairwise_distances_argmin(rows, seeds)
            starts.append(moments.fit(np.eye(classes)[nearest].T @ rows))
        nothing_known = np.zeros_like(moments.labelled_sums)
        runs = (self._climb(start, moments, rows, nothing_known) for start in starts)
        best = max(runs, key=lambda run: run.log_likelihood)

        model = best.model
        _, order = linear_sum_assignment(
            moments.labelled_sums @ model.discriminants.T, maximize=True
        )
        self._keep_run(best._replace(model=moments.fit(model.sums[order])), moments)
