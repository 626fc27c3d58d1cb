"""The few directions in which Gaussian classes differ from one Gaussian fitted to all the rows.

Let T be the covariance of the centred rows, M the class means, and f the floor on the variances.
The covariance within a class is T less a term in the span of M, so the discriminants lie in the
span of T⁻¹M unless the floor binds. An eigenvector that it binds on, with eigenvalue λ < f, lies in
the span of (T − λ)⁻¹M. Where T's variances are well above f, a few terms of the series
Σ λʲ T⁻ʲ⁻¹M give that to rounding; T's other axes are kept whole. Given its coordinates in this
subspace, a row is alike in every class. So T is decomposed once, and each step fits a small model.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from sslgen.learners.base import Floats

_TERMS = 10
# Variances of T as multiples of the floor: above the first the series is used, and below the
# second the rows do not vary at all.
_WELL_ABOVE, _NOTHING = 3.0, 1e-10


@dataclass(frozen=True)
class Subspace:
    """Some ``points`` and T in orthonormal coordinates: ``near`` axes, then ``far @ mixtures``.

    ``rest`` is the mean log density of the rows, given these coordinates.
    """

    points: Floats
    covariance: Floats
    rest: float
    near: Floats
    far: Floats
    mixtures: Floats

    def embed(self, vectors: Floats) -> Floats:
        """Return rows of these coordinates in the original ones."""
        on_near, on_far = np.hsplit(vectors, [self.near.shape[1]])
        return on_near @ self.near.T + on_far @ self.mixtures.T @ self.far.T


class Spectrum:
    """T's axes, parted into those whose variance is near the floor and those far above it."""

    def __init__(self, covariance: Floats, floor: float) -> None:
        variances, axes = np.linalg.eigh(covariance)
        flat, near = np.searchsorted(variances, [_NOTHING * floor, _WELL_ABOVE * floor])
        _, self.near_variances, self.far_variances = np.split(variances, [flat, near])
        _, self.near, self.far = np.hsplit(axes, [flat, near])
        self.flat_log_density = -flat * np.log(2 * np.pi * floor) / 2

    @staticmethod
    def saves_time(features: int, classes: int) -> bool:
        return features > 32 + 2 * _TERMS * classes

    def subspace(self, points: Floats) -> Subspace:
        """Return the subspace for class means that span the same space as ``points``."""
        on_far, variances = points @ self.far, self.far_variances
        series = [on_far / variances**power for power in range(1, _TERMS + 1)]
        mixtures = np.linalg.qr(np.vstack(series).T).Q
        kept = mixtures.T * variances @ mixtures
        entropy = np.log(variances).sum() - np.linalg.slogdet(kept).logabsdet
        entropy += (len(variances) - len(kept)) * np.log(2 * np.pi * np.e)
        return Subspace(
            np.hstack([points @ self.near, on_far @ mixtures]),
            block_diag(np.diag(self.near_variances), kept),
            float(self.flat_log_density - entropy / 2),
            self.near,
            self.far,
            mixtures,
        )
