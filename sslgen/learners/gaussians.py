"""Gaussian classes with one covariance matrix: the model behind linear discriminant analysis."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.preprocessing import StandardScaler

from sslgen.learners.base import Floats, ProbabilisticClassifier, Sample
from sslgen.validation import real_in_range

MAX_FEATURES = 4096


@dataclass(frozen=True)
class Gaussians:
    """Class priors and means, and the eigenvalues and eigenvectors of the shared covariance."""

    priors: Floats
    means: Floats
    variances: Floats
    axes: Floats

    @cached_property
    def discriminants(self) -> Floats:
        """The part of ln p(x, k) that depends on k, as one row of weights on (x, 1) per class."""
        slopes = (self.means @ self.axes / self.variances) @ self.axes.T
        offsets = np.log(self.priors) - (slopes * self.means).sum(axis=1) / 2
        return np.column_stack([slopes, offsets])

    @cached_property
    def log_normaliser(self) -> float:
        return -float(np.log(2 * np.pi * self.variances).sum()) / 2


class Moments:
    """A sample in standard units, reduced to what the likelihood needs.

    The labels enter only through ``sums``, the classes × (d + 1) totals of (x, 1). The second
    moments do not depend on them, so refitting to new soft labels costs O(md + d³) per class
    rather than O(md²).
    """

    def __init__(self, sample: Sample, min_variance: float | None) -> None:
        if min_variance is None:
            min_variance = max(0.01 * min(1, sample.X.shape[1] / len(sample.y)) ** 2, 1e-10)
        self.min_variance = real_in_range("min_variance", min_variance, 1e-10, 1)
        if sample.X.shape[1] > MAX_FEATURES:
            raise ValueError(
                f"X has {sample.X.shape[1]:,} features, and a full covariance matrix is fitted for "
                f"at most {MAX_FEATURES:,}. Reduce them first, for example with PCA"
            )
        self.centre = sample.X.mean(axis=0)
        # Units come from the labelled rows, so the supervised fit is the same with or without
        # the unlabelled ones.
        self.scale = StandardScaler().fit(sample.labelled).scale_
        self.labelled = self.lift(sample.labelled)
        self.unlabelled = self.lift(sample.unlabelled)
        self.labelled_sums = sample.one_hot.T @ self.labelled
        labelled_scatter = (self.labelled.T @ self.labelled)[:-1, :-1]
        self.scatter = labelled_scatter + (self.unlabelled.T @ self.unlabelled)[:-1, :-1]
        self.size = len(sample.X)
        self.supervised = self._maximise(self.labelled_sums, labelled_scatter)

    def lift(self, X: Floats) -> Floats:
        return np.column_stack([(X - self.centre) / self.scale, np.ones(len(X))])

    def fit(self, sums: Floats) -> Gaussians:
        """Return the maximum-likelihood model for all rows, given their class totals."""
        return self._maximise(sums, self.scatter)

    def shared_log_likelihood(self, model: Gaussians) -> float:
        """Return the total over all rows of the part of ln p(x, k) that is the same for every k."""
        spread = ((self.scatter @ model.axes) * model.axes).sum(axis=0) / model.variances
        return self.size * model.log_normaliser - float(spread.sum()) / 2

    def _maximise(self, sums: Floats, scatter: Floats) -> Gaussians:
        # A mixture component can lose all of its rows.
        counts = np.maximum(sums[:, -1], 1e-10)
        means = sums[:, :-1] / counts[:, None]
        variances, axes = np.linalg.eigh((scatter - sums[:, :-1].T @ means) / counts.sum())
        # Clipping is the exact maximiser under the floor. A ridge would change the objective.
        variances = np.maximum(variances, self.min_variance)
        return Gaussians(counts / counts.sum(), means, variances, axes)


class GaussianClassifier(ProbabilisticClassifier):
    """Predicts from Gaussian classes with one covariance matrix."""

    def _keep(self, model: Gaussians, moments: Moments) -> None:
        self._model, self._centre, self._scale = model, moments.centre, moments.scale
        root = model.axes * np.sqrt(model.variances) * moments.scale[:, None]
        self.priors_ = model.priors
        self.means_ = model.means * moments.scale + moments.centre
        self.covariance_ = root @ root.T

    def _discriminate(self, X: Floats) -> Floats:
        weights = self._model.discriminants
        scores: Floats = (X - self._centre) @ (weights[:, :-1] / self._scale).T + weights[:, -1]
        return scores

    def _predict_proba(self, X: Floats) -> Floats:
        return softmax(self._discriminate(X), axis=1)  # type: ignore[no-any-return]

    def predict_joint_log_proba(self, X: ArrayLike) -> Floats:
        """Return ln p(x, y) for each row and each class, in the order of ``classes_``."""
        rows, model = self._new_rows(X), self._model
        spread = ((rows - self._centre) / self._scale @ model.axes) ** 2 @ (1 / model.variances)
        shared: Floats = model.log_normaliser - np.log(self._scale).sum() - spread / 2
        return self._discriminate(rows) + shared[:, None]
