"""The teacher as a Markov chain, which carries θ_t's sampling noise from round to round.

Given the teacher, the pseudo-labelled mean averages m independent copies of ŶX, with mean M and
covariance σ²I + μμᵀ − MMᵀ. The one approximation is to take that average as normal. Only the
coordinates along μ, along θ₀ (if the labels are reused) and across both need following.

The chain's law is integrated by array quasi-Monte Carlo (L'Ecuyer, Lécot & Tuffin, 2008): each
round pairs a fixed lattice of noise with the teachers in order of α.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from sslgen.setting import Setting
from sslgen.theory import mean_field
from sslgen.theory.lattice import POINTS, chi_square_from_normal, normal_points
from sslgen.theory.maps import Array, dot, pseudo_labelled_mean, unit
from sslgen.theory.moments import Moments, sampling_variance
from sslgen.theory.start import signal_to_noise

SMALLEST_M = 20
SEED = 0


def _require_normal_average(setting: Setting) -> None:
    if setting.m < SMALLEST_M:
        raise ValueError(
            f'method="finite-m" takes the average of m points as normal and needs m ≥ {SMALLEST_M},'
            f" not {setting.m}; simulation.simulate is exact and quick at such an m"
        )


def _start(setting: Setting, axes: int) -> tuple[Array, Array]:
    """Points for θ₀, shape (axes, POINTS), and their weights."""
    kappa = signal_to_noise(setting)
    along, across = normal_points(2, first=5)
    # A start with α < 0 costs 2/σ², so where those are rare but matter, oversample the tails.
    stretch = 1.5 if 2.5 < kappa < 6 else 1.0
    weight = np.exp((1 - stretch**2) * along**2 / 2)
    theta = np.zeros((axes, POINTS))
    theta[0] = 1 + stretch * along / kappa
    theta[1:2] = np.sqrt(chi_square_from_normal(across, setting.d - 1)) / kappa
    return theta, weight / weight.sum()


def _noisy_average(mean: Array, normal: Array, setting: Setting) -> Array:
    """Turn standard normal points into N(M, (σ²I + μμᵀ − MMᵀ)/m) points."""
    scale = np.full((len(mean), 1), setting.sigma)
    scale[0] = np.hypot(1, setting.sigma)
    whitened = mean / scale
    # I − c uuᵀ is the square root of I − uuᵀ for c = 1/(1 + √(1 − ‖u‖²)).
    removed = dot(whitened, normal) / (1 + np.sqrt(1 - dot(whitened, whitened)))
    return mean + (normal - removed * whitened) * (scale / np.sqrt(setting.m))  # type: ignore[no-any-return]


def _iterate(setting: Setting) -> Iterator[tuple[Array, Array, Array, Array]]:
    """Yield, for t = 0, 1, …: weights, α_t, and the means of ŶX and θ_(t+1) given θ_t."""
    fixed_axes = 2 if setting.reuse_labelled else 1
    axes = min(setting.d, fixed_axes + 1)
    theta, weights = _start(setting, axes)
    weight = setting.labelled_weight
    anchor = weight * theta

    lattice = normal_points(axes + 1, first=1)
    lattice[-1] = chi_square_from_normal(lattice[-1], setting.d - axes)
    lattice[-1] *= ((1 - weight) * setting.sigma) ** 2 / setting.m
    lattice = np.tile(lattice, 2)  # Rotating a row is then a slice.
    noise = np.empty((axes + 1, POINTS))
    rotations = np.random.default_rng(SEED)
    while True:
        teacher = unit(theta)
        mean = pseudo_labelled_mean(teacher, setting.sigma)
        yield weights, teacher[0], mean, anchor + (1 - weight) * mean

        order = np.argsort(teacher[0])
        for axis, first in enumerate(rotations.integers(POINTS, size=axes + 1)):
            noise[axis][order] = lattice[axis, first : first + POINTS]
        theta = anchor + (1 - weight) * _noisy_average(mean, noise[:-1], setting)
        if axes > fixed_axes:
            # Turn the last axis towards θ_t, so that it takes in the other d − axes coordinates.
            theta[-1] = np.sqrt(theta[-1] ** 2 + noise[-1])


def moments(setting: Setting, rounds: int) -> Moments:
    # Rounds 0 and 1 have no noisy teacher, so quadrature gives them exactly, at any m.
    exact = mean_field.moments(setting, min(rounds, 1))
    if rounds <= 1:
        return exact
    _require_normal_average(setting)
    rows = list(zip(*exact, strict=True))
    for weights, _, mean, student in islice(_iterate(setting), 1, rounds):
        variance = sampling_variance(setting, weights @ dot(mean, mean))
        rows.append((weights @ dot(student, student) + variance, weights @ student[0]))
    return Moments(*np.array(rows).T)


def correlations(setting: Setting, rounds: int) -> Iterator[tuple[Array, Array]]:
    """Yield nodes and weights for α_t, for t = 0, …, rounds."""
    yield from mean_field.correlations(setting, 0)
    if rounds:
        _require_normal_average(setting)
        for weights, alpha, _, _ in islice(_iterate(setting), 1, rounds + 1):
            yield alpha, weights
