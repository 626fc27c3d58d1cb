"""The teacher as a Markov chain, which carries θ_t's sampling noise from round to round.

Given the teacher, the pseudo-labelled mean averages m independent copies of ŶX, with mean M and
covariance σ²I + μμᵀ − MMᵀ. The one approximation is to take that average as normal. Only the
coordinates along μ, along θ₀ (if the labels are reused) and across both need following.

The chain's law is integrated by array quasi-Monte Carlo: each round pairs a fixed lattice of noise
with the teachers in order of α.
"""

from collections.abc import Iterator

import numpy as np

from sslgen.setting import Setting
from sslgen.theory.lattice import POINTS, chi_square_points, normal_points
from sslgen.theory.maps import Array, dot, unit
from sslgen.theory.moments import Round
from sslgen.theory.start import Starts, signal_to_noise

SMALLEST_M = 20
_SEED = 0  # Fixes the rotations of the lattice, so that results repeat exactly.


def paths(setting: Setting) -> tuple[Starts, Iterator[Round]]:
    """Lattice points for θ₀, and rounds 1, 2, … from each."""
    if setting.m < SMALLEST_M:
        raise ValueError(
            f'method="finite-m" takes the average of m points as normal and needs m ≥ {SMALLEST_M},'
            f" not {setting.m}; simulation.simulate is exact and quick at such an m"
        )
    starts = _lattice_starts(setting)
    return starts, _iterate(setting, starts)


def _fixed_axes(setting: Setting) -> int:
    return 2 if setting.reuse_labelled else 1


def _lattice_starts(setting: Setting) -> Starts:
    kappa = signal_to_noise(setting)
    # A start with α < 0 costs 2/σ², so where those are rare but matter, oversample the tails.
    stretch = np.clip(kappa / 2.4, 1, 1.5) if kappa < 6 else 1
    along = np.abs(kappa + stretch * normal_points([5])[0])
    offsets = np.stack([along - kappa, along + kappa])
    weights = np.exp(-(offsets**2) / 2) / np.exp(-((offsets / stretch) ** 2) / 2).sum(axis=0)

    theta = np.zeros((min(setting.d, _fixed_axes(setting) + 1), POINTS))
    theta[0] = along
    theta[1:2] = np.sqrt(chi_square_points(6, setting.d - 1))
    return Starts(theta / kappa, *weights / weights.sum())


def _sampling_noise(mean: Array, normal: Array, setting: Setting) -> Array:
    """Turn standard normal points into N(0, (σ²I + μμᵀ − MMᵀ)/m) points."""
    scale = np.full((len(mean), 1), setting.sigma)
    scale[0] = np.hypot(1, setting.sigma)
    whitened = mean / scale
    # I − c uuᵀ is the square root of I − uuᵀ for c = 1/(1 + √(1 − ‖u‖²)).
    removed = dot(whitened, normal) / (1 + np.sqrt(1 - dot(whitened, whitened)))
    return (normal - removed * whitened) * (scale / np.sqrt(setting.m))  # type: ignore[no-any-return]


def _iterate(setting: Setting, starts: Starts) -> Iterator[Round]:
    theta, axes = starts.theta, len(starts.theta)
    fresh_share = 1 - setting.labelled_weight
    variance = (fresh_share * setting.sigma) ** 2 / setting.m
    # Axis 0 of the lattice is the teachers' rank. Two copies make rotating a row a slice.
    unfollowed = variance * chi_square_points(axes + 1, setting.d - axes)
    lattice = np.tile(np.vstack([normal_points(range(1, axes + 1)), unfollowed]), 2)
    noise = np.empty((axes + 1, POINTS))
    rotations = np.random.default_rng(_SEED)
    while True:
        lesson = Round.taught_by(unit(theta), starts, setting)
        yield lesson

        order = np.argsort(lesson.teacher[0])
        for axis, first in enumerate(rotations.integers(POINTS, size=axes + 1)):
            noise[axis][order] = lattice[axis, first : first + POINTS]
        theta = lesson.student + fresh_share * _sampling_noise(
            lesson.pseudo_mean, noise[:-1], setting
        )
        if axes > _fixed_axes(setting):
            # Turn the last axis towards θ_t, so that it takes in the other d − axes coordinates.
            theta[-1] = np.sqrt(theta[-1] ** 2 + noise[-1])
