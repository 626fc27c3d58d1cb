"""Learners whose loss on the whole sample is never worse than the supervised model's."""

import numpy as np
from scipy.linalg import svd
from scipy.special import softmax
from sklearn.preprocessing import StandardScaler

from sslgen.learners.adversary import Reply, play, project_columns_onto_simplex
from sslgen.learners.base import Floats, Sample, ScoringClassifier
from sslgen.learners.gaussians import Fit, GaussianClassifier, Moments
from sslgen.validation import real_in_range


class PessimisticLinearDiscriminant(GaussianClassifier):
    """Linear discriminant analysis by maximum contrastive pessimistic likelihood (§6.2.2).

    It maximises the gain in log-likelihood over the supervised fit under the least favourable
    soft labels (Eq. 49 of Mey and Loog). Whatever the missing labels are, the log-likelihood of
    the fully labelled sample is at least that of this estimator fitted to the labelled rows alone
    (Theorem 17). That holds even if the solver stops early. It promises nothing about accuracy.

    Limits: any number of classes, and 4,096 features. A step costs as much as one of EM.

    Parameters
    ----------
    min_variance : float or None
        The floor on the covariance matrix, as for :class:`EMLinearDiscriminant`. The guarantee
        needs a floor that ignores the unlabelled rows, so a feature that is constant in the
        labelled rows keeps its own unit.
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
        moments = Moments(sample, self.min_variance, labelled_units_only=True)
        supervised = moments.supervised

        def reply_to(labels: Floats) -> Reply[Fit]:
            model = moments.fit(moments.labelled_sums + labels @ moments.unlabelled)
            change = model.discriminants - supervised.discriminants
            shared = model.shared_log_likelihood - supervised.shared_log_likelihood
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
    alpha : float or None
        The ridge penalty of the supervised fit, on standardised features. None means no penalty if
        there are at least two labels per feature, and otherwise d, since plain least squares is
        then little better than chance. The guaranteed loss never includes the penalty.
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

    def __init__(
        self, *, alpha: float | None = None, max_iter: int = 2000, tol: float = 1e-4
    ) -> None:
        self.alpha = alpha
        self.max_iter = max_iter
        self.tol = tol

    def _fit(self, sample: Sample) -> None:
        n, d = sample.labelled.shape
        automatic = d if n < 2 * d else 0
        alpha = real_in_range("alpha", automatic if self.alpha is None else self.alpha, 0, 1e12)
        # Units come from the labelled rows, so the supervised fit is the same with or without
        # the unlabelled ones.
        scaler = StandardScaler().fit(sample.labelled)
        design = np.column_stack([scaler.transform(sample.X), np.ones(len(sample.X))])
        # The features are centred, so the intercepts are the class shares.
        left, lengths, axes = _decompose(design[sample.is_labelled, :-1])
        slopes = sample.one_hot.T @ left * (lengths / (lengths**2 + alpha)) @ axes
        weights = np.column_stack([slopes, sample.one_hot.mean(axis=0)])

        # In an orthonormal basis for the fitted values, the metric XᵀX is the Euclidean one.
        basis, lengths, axes = _decompose(design)
        supervised = weights @ axes.T * lengths
        known = sample.one_hot.T @ basis[sample.is_labelled]
        unlabelled = basis[~sample.is_labelled]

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


def _decompose(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """The singular value decomposition, without the directions that are only rounding error."""
    left, lengths, axes = svd(matrix, full_matrices=False, check_finite=False)
    rank = np.count_nonzero(lengths > 1e-10 * max(lengths[0], 1))
    return left[:, :rank], lengths[:rank], axes[:rank]
