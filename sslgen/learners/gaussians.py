"""Gaussian classes with one covariance matrix: the model behind linear discriminant analysis."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.preprocessing import StandardScaler

from sslgen.learners.base import Floats, ProbabilisticClassifier, Sample
from sslgen.learners.subspace import Spectrum
from sslgen.validation import real_in_range

MAX_FEATURES = 4096
# Beyond this ratio of standard deviations, the covariance matrix loses the other features.
MAX_STRETCH = 1e7


@dataclass(frozen=True)
class Gaussians:
    """Class priors and means, and the eigenvalues and eigenvectors of the shared covariance."""

    priors: Floats
    means: Floats
    variances: Floats
    axes: Floats

    @classmethod
    def most_likely(cls, sums: Floats, scatter: Floats, min_variance: float) -> Self:
        """Fit to each class's total of (x, 1), and the total of xxᵀ over all classes."""
        # A mixture component can lose all of its rows.
        counts = np.maximum(sums[:, -1], 1e-10)
        means = sums[:, :-1] / counts[:, None]
        variances, axes = np.linalg.eigh((scatter - sums[:, :-1].T @ means) / counts.sum())
        # Clipping is the exact maximiser under the floor. A ridge would change the objective.
        return cls(counts / counts.sum(), means, np.maximum(variances, min_variance), axes)

    @cached_property
    def discriminants(self) -> Floats:
        """The part of ln p(x, k) that depends on k, as one row of weights on (x, 1) per class."""
        slopes = (self.means @ self.axes / self.variances) @ self.axes.T
        offsets = np.log(self.priors) - (slopes * self.means).sum(axis=1) / 2
        return np.column_stack([slopes, offsets])

    @cached_property
    def log_normaliser(self) -> float:
        return -float(np.log(2 * np.pi * self.variances).sum()) / 2

    def shared_log_likelihood(self, scatter: Floats, rows: int) -> float:
        """Return the total over some rows of the part of ln p(x, k) that is alike for every k."""
        spread = ((scatter @ self.axes) * self.axes).sum(axis=0) / self.variances
        return rows * self.log_normaliser - float(spread.sum()) / 2


class Fit(NamedTuple):
    """What a solver needs of the model fitted to the class totals ``sums``."""

    sums: Floats
    discriminants: Floats
    shared_log_likelihood: float


class Moments:
    """A sample in standard units, reduced to what the likelihood needs.

    The labels enter only through ``sums``, the classes × (d + 1) totals of (x, 1). The second
    moments do not depend on them, so refitting to new soft labels never costs O(md²).

    Units come from the labelled rows. A feature that is constant there takes its unit from all
    rows or, with ``labelled_units_only``, keeps the one it came in, so that the supervised density
    is the same with or without the unlabelled rows.
    """

    def __init__(
        self, sample: Sample, min_variance: float | None, *, labelled_units_only: bool = False
    ) -> None:
        if min_variance is None:
            min_variance = max(0.01 * min(1, sample.X.shape[1] / len(sample.y)) ** 2, 1e-10)
        self.min_variance = real_in_range("min_variance", min_variance, 1e-10, 1)
        if sample.X.shape[1] > MAX_FEATURES:
            raise ValueError(
                f"X has {sample.X.shape[1]:,} features, and a full covariance matrix is fitted for "
                f"at most {MAX_FEATURES:,}. Reduce them first, for example with PCA"
            )
        self.centre = sample.X.mean(axis=0)
        self.scale = _units(sample, labelled_units_only)
        self.labelled = self.lift(sample.labelled)
        self.unlabelled = self.lift(sample.unlabelled)
        self.labelled_sums = sample.one_hot.T @ self.labelled
        labelled_scatter = (self.labelled.T @ self.labelled)[:-1, :-1]
        self.scatter = labelled_scatter + (self.unlabelled.T @ self.unlabelled)[:-1, :-1]
        self.size = len(sample.X)
        self._supervised_model = Gaussians.most_likely(
            self.labelled_sums, labelled_scatter, self.min_variance
        )
        self.supervised = self._summarise(self._supervised_model, self.labelled_sums)

    def lift(self, X: Floats) -> Floats:
        return np.column_stack([(X - self.centre) / self.scale, np.ones(len(X))])

    def fit(self, sums: Floats) -> Fit:
        """Maximise the likelihood of all rows, given their class totals."""
        if not Spectrum.saves_time(features=len(self.scatter), classes=len(sums)):
            model = Gaussians.most_likely(sums, self.scatter, self.min_variance)
            return self._summarise(model, sums)
        view = self._spectrum.subspace(sums[:, :-1])
        scatter = self.size * view.covariance
        model = Gaussians.most_likely(
            np.column_stack([view.points, sums[:, -1]]), scatter, self.min_variance
        )
        slopes, offsets = model.discriminants[:, :-1], model.discriminants[:, -1]
        shared = model.shared_log_likelihood(scatter, self.size) + self.size * view.rest
        return Fit(sums, np.column_stack([view.embed(slopes), offsets]), shared)

    def model(self, fit: Fit) -> Gaussians:
        """Return the whole model behind a fit."""
        if fit is self.supervised:
            return self._supervised_model
        return Gaussians.most_likely(fit.sums, self.scatter, self.min_variance)

    @cached_property
    def _spectrum(self) -> Spectrum:
        return Spectrum(self.scatter / self.size, self.min_variance)

    def _summarise(self, model: Gaussians, sums: Floats) -> Fit:
        return Fit(sums, model.discriminants, model.shared_log_likelihood(self.scatter, self.size))


def _units(sample: Sample, labelled_only: bool) -> Floats:
    scale: Floats = StandardScaler().fit(sample.labelled).scale_
    everywhere = StandardScaler().fit(sample.X)
    if not labelled_only:
        scale = np.where(np.ptp(sample.labelled, axis=0) > 0, scale, everywhere.scale_)
    stretch = np.sqrt(everywhere.var_) / scale
    if stretch.max() > MAX_STRETCH:
        raise ValueError(
            f"Feature {stretch.argmax()} varies over {MAX_STRETCH:.0e} times as much in all rows "
            "as in the labelled rows. Remove its outliers or, if it is constant in the labelled "
            "rows, standardise it"
        )
    return scale


class GaussianClassifier(ProbabilisticClassifier):
    """Predicts from Gaussian classes with one covariance matrix."""

    def _keep(self, fit: Fit, moments: Moments) -> None:
        model = moments.model(fit)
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
