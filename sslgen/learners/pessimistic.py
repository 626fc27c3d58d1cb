"""Learners whose loss on the whole sample is never worse than the supervised model's."""

import numpy as np
from scipy.linalg import svd
from scipy.special import softmax
from sklearn.preprocessing import StandardScaler

from sslgen.learners.adversary import Reply, play, project_columns_onto_simplex
from sslgen.learners.base import Floats, Sample, ScoringClassifier
from sslgen.learners.gaussians import GaussianClassifier, Gaussians, Moments
from sslgen.validation import real_in_range

# Directions this much shorter than the longest are rounding error in collinear features.
RANK_TOL = 1e-10


class PessimisticLinearDiscriminant(GaussianClassifier):
    """Linear discriminant analysis by maximum contrastive pessimistic likelihood (§6.2.2).

    It maximises the gain in log-likelihood over the supervised fit under the least favourable
    soft labels (Eq. 49 of Mey and Loog). Whatever the missing labels are, the log-likelihood of
    the fully labelled sample is at least that of this estimator fitted to the labelled rows alone
    (Theorem 17). That holds even if the solver stops early. It promises nothing about accuracy.

    Limits: any number of classes, and 4,096 features. A step costs O(md + d³) per class.

    Parameters
    ----------
    min_variance : float or None
        The floor on the covariance matrix, as for :class:`EMLinearDiscriminant`.
    max_iter : int
        The most steps of the search for the worst labels.
    tol : float
        Stop once the guaranteed gain is within this many nats per unlabelled row of the best.

    Attributes
    ----------
    worst_case_gain_ : float
        The least gain in total log-likelihood under any labelling, in nats.
    priors_, means_, covariance_ : ndarray
        The fitted model, in the units of ``X``.
    n_iter_ : int
        The steps taken.

    Examples
    --------
    >>> X = [[0.0], [1.0], [4.0], [5.0], [-2.0], [2.0], [7.0]]
    >>> model = PessimisticLinearDiscriminant().fit(X, [0, 0, 1, 1, -1, -1, -1])
    >>> model.worst_case_gain_ > 0
    True
    """

    def __init__(
        self, *, min_variance: float | None = None, max_iter: int = 2000, tol: float = 1e-5
    ) -> None:
        self.min_variance = min_variance
        self.max_iter = max_iter
        self.tol = tol

    def _fit(self, sample: Sample) -> None:
        moments = Moments(sample, self.min_variance)
        supervised = moments.supervised
        baseline = moments.shared_log_likelihood(supervised)

        def reply_to(labels: Floats) -> Reply[Gaussians]:
            model = moments.fit(moments.labelled_sums + labels @ moments.unlabelled)
            change = model.discriminants - supervised.discriminants
            shared = moments.shared_log_likelihood(model) - baseline
            known = float(np.vdot(change, moments.labelled_sums))
            return Reply(model, shared + known, change @ moments.unlabelled.T)

        start = softmax(supervised.discriminants @ moments.unlabelled.T, axis=0)
        outcome = play(reply_to, supervised, start, self.max_iter, self.tol)
        self._keep(outcome.model, moments)
        self.worst_case_gain_, self.n_iter_ = outcome.worst_case_gain, outcome.iterations
        if not outcome.converged:
            self._warn_not_converged("the guarantee holds, but a larger max_iter may gain more")


class ProjectedLeastSquares(ScoringClassifier):
    """The least-squares classifier, projected onto the fits that some labelling could give.

    Fitting class indicators under every possible soft labelling gives a convex set of weights,
    which contains the fit to the true labels. The supervised weights are projected onto that set
    in the metric XᵀX of all rows. Whatever the missing labels are, the squared loss on the whole
    sample is at most that of this estimator fitted to the labelled rows alone. That holds even if
    the solver stops early. It promises nothing about accuracy.

    Limits: any number of classes. One decomposition costs O(md²), and a step O(md) per class.

    Parameters
    ----------
    alpha : float
        A ridge penalty on the weights of the standardised features; the guarantee is then for the
        penalised loss. Use one, such as 10, unless labels far outnumber features.
    max_iter : int
        The most steps of the projection.
    tol : float
        Stop once the guaranteed gain is within this much loss per unlabelled row of the best.

    Attributes
    ----------
    coef_, intercept_ : ndarray
        One row of weights and one intercept per class, in the units of ``X``.
    worst_case_gain_ : float
        The least fall, under any labelling, in the squared error summed over rows and classes.
    n_iter_ : int
        The steps taken.

    Examples
    --------
    The supervised line reaches 10 at x = 10, which no label could justify.

    >>> model = ProjectedLeastSquares().fit([[0.0], [1.0], [10.0]], [0, 1, -1])
    >>> round(float(model.coef_[1, 0] * 10 + model.intercept_[1]), 2)
    1.05
    """

    def __init__(self, *, alpha: float = 0.0, max_iter: int = 2000, tol: float = 1e-6) -> None:
        self.alpha = alpha
        self.max_iter = max_iter
        self.tol = tol

    def _fit(self, sample: Sample) -> None:
        alpha = real_in_range("alpha", self.alpha, 0, 1e12)
        # Units from the labelled rows fix which solution is taken when those rows allow many.
        scaler = StandardScaler().fit(sample.labelled)
        design = np.column_stack([scaler.transform(sample.X), np.ones(len(sample.X))])
        labelled, targets = design[sample.is_labelled], sample.one_hot
        if alpha:
            # A ridge penalty is the squared error on one more labelled row per feature.
            d = self.n_features_in_
            labelled = np.vstack([labelled, np.sqrt(alpha) * np.eye(d, d + 1)])
            targets = np.pad(targets, [(0, d), (0, 0)])
        weights = np.linalg.lstsq(labelled, targets, rcond=RANK_TOL)[0].T

        # In an orthonormal basis for the fitted values, the metric XᵀX is the Euclidean one.
        design = np.vstack([labelled, design[~sample.is_labelled]])
        basis, lengths, axes = svd(design, full_matrices=False, check_finite=False)
        rank = np.count_nonzero(lengths > RANK_TOL * lengths[0])
        basis, lengths, axes = basis[:, :rank], lengths[:rank], axes[:rank]
        supervised = weights @ axes.T * lengths
        known = targets.T @ basis[: len(labelled)]
        unlabelled = basis[len(labelled) :]

        def reply_to(labels: Floats) -> Reply[Floats]:
            fit = known + labels @ unlabelled
            change = fit - supervised
            fixed = float(np.vdot(change, 2 * known - fit - supervised))
            return Reply(change, fixed, 2 * change @ unlabelled.T)

        start = project_columns_onto_simplex(supervised @ unlabelled.T)
        outcome = play(reply_to, np.zeros_like(supervised), start, self.max_iter, self.tol)
        weights = weights + outcome.model / lengths @ axes
        self.coef_ = weights[:, :-1] / scaler.scale_
        self.intercept_ = weights[:, -1] - self.coef_ @ scaler.mean_
        self.worst_case_gain_, self.n_iter_ = outcome.worst_case_gain, outcome.iterations
        if not outcome.converged:
            self._warn_not_converged("the guarantee holds, but a larger max_iter may gain more")

    def _scores(self, X: Floats) -> Floats:
        return X @ self.coef_.T + self.intercept_  # type: ignore[no-any-return]
