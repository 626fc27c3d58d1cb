"""A small basis for a kernel's function space, so that no learner needs an m × m matrix."""

from typing import Protocol

import numpy as np
from scipy.linalg import lapack, solve_triangular
from sklearn.utils import gen_batches

from sslgen.learners.base import Floats, Sample
from sslgen.learners.geometry import Units, at_most, typical_gap
from sslgen.validation import integer_in_range, real_in_range

MAX_CENTRES = 2_000
MAX_LINEAR_FEATURES = 5_000
BATCH_ROWS = 1_024
# A centre whose kernel function is this close (squared) to the span of the others adds nothing.
_REDUNDANT = 1e-8


class KernelOptions(Protocol):
    """The constructor arguments that every kernel learner has."""

    kernel: str
    gamma: float | str
    n_centres: int
    standardise: bool


class Basis:
    """Features in which a function's kernel norm is the length of its weights, and a constant.

    For ``"rbf"`` these are Nyström's features on the labelled rows and, as far as ``n_centres``
    allows, random unlabelled ones. The constant feature comes last.
    """

    def __init__(
        self, sample: Sample, options: KernelOptions, random: np.random.RandomState
    ) -> None:
        if options.kernel not in ("rbf", "linear"):
            raise ValueError(f"kernel must be 'rbf' or 'linear', not {options.kernel!r}")
        self.linear = options.kernel == "linear"
        self.units = Units.of(sample.X, options.standardise)
        if self.linear:
            name = "the number of features, for the linear kernel,"
            self.size = 1 + integer_in_range(name, sample.X.shape[1], 1, MAX_LINEAR_FEATURES)
        else:
            self._choose_centres(sample, options, random)
            self.size = 1 + len(self.centres)

    def __call__(self, X: Floats) -> Floats:
        """Return the features of each row."""
        features = np.ones((len(X), self.size))
        for batch in gen_batches(len(X), BATCH_ROWS):
            features[batch, :-1] = self._whiten(self._raw(X[batch]))
        return features

    def evaluate(self, X: Floats, weights: Floats) -> Floats:
        """Return ``self(X) @ weights`` without forming the features."""
        slopes = weights[:-1]
        if not self.linear:
            slopes = solve_triangular(self.factor, slopes, lower=True, trans="T")
        parts = [self._raw(X[batch]) @ slopes for batch in gen_batches(len(X), BATCH_ROWS)]
        return np.vstack(parts) + weights[-1]  # type: ignore[no-any-return]

    def _choose_centres(
        self, sample: Sample, options: KernelOptions, random: np.random.RandomState
    ) -> None:
        count = integer_in_range("n_centres", options.n_centres, 2, MAX_CENTRES)
        labelled = at_most(sample.labelled, count, random)
        rows = np.vstack([labelled, at_most(sample.unlabelled, count - len(labelled), random)])
        self.centres = self.units(rows)
        if options.gamma == "auto":
            self.rate = 0.1 / typical_gap(self.centres, neighbour=5) ** 2
        else:
            gamma = real_in_range("gamma, unless it is 'auto',", options.gamma, 1e-6, 1e6)
            self.rate = gamma / rows.shape[1]
        factor, order, rank, _ = lapack.dpstrf(self._raw(rows), tol=_REDUNDANT, lower=True)
        self.centres = self.centres[order[:rank] - 1]
        self.factor = np.asfortranarray(np.tril(factor[:rank, :rank]))

    def _raw(self, X: Floats) -> Floats:
        rows = self.units(X)
        if self.linear:
            return rows / np.sqrt(rows.shape[1])  # type: ignore[no-any-return]
        exponent = rows @ (2 * self.rate * self.centres.T)
        exponent -= self.rate * np.sum(rows**2, axis=1)[:, None]
        exponent -= self.rate * np.sum(self.centres**2, axis=1)
        # The floor keeps subnormal numbers, which are very slow, out of the products that follow.
        return np.exp(exponent.clip(-100, 0, out=exponent), out=exponent)

    def _whiten(self, raw: Floats) -> Floats:
        if self.linear:
            return raw
        return solve_triangular(  # type: ignore[no-any-return]
            self.factor, raw.T, lower=True, overwrite_b=True, check_finite=False
        ).T
