"""The law of the supervised estimate θ₀ and of its correlation α with μ (Eq. 7).

In units of σ/√n, θ₀ has a N(κ, 1) component along μ, where κ = √n/σ, and an independent χ(d − 1)
length across it. So every expectation over θ₀ is a double integral, whatever d is.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, gammainccinv, gammaincinv, gammaln, logsumexp, xlogy

from sslgen.setting import Setting
from sslgen.theory.maps import Array, checked_alpha

_TAIL = 1e-13  # Probability left out at each end.
_REACH = 7.5  # Standard deviations that leave out about as much.
_RADIAL_NODES, _RADIAL_WEIGHTS = np.polynomial.legendre.leggauss(72)


@dataclass(frozen=True)
class Starts:
    """Weighted values of θ₀ with α > 0, each standing also for its mirror image at −α.

    Pseudo-labelling cannot tell μ from −μ, so the mirror image follows the mirrored path and need
    not be iterated.
    """

    theta: Array
    """One column for each node, which begins with its components along and across μ."""
    weight: Array
    """The probability of the node itself."""
    mirrored_weight: Array
    """The probability of its mirror image."""

    @property
    def even_weight(self) -> Array:
        """Weights for a quantity that mirroring leaves alone, such as ‖θ‖²."""
        return self.weight + self.mirrored_weight

    @property
    def odd_weight(self) -> Array:
        """Weights for a quantity that mirroring negates, such as θᵀμ."""
        return self.weight - self.mirrored_weight


def signal_to_noise(setting: Setting) -> float:
    """κ = √n/σ."""
    return float(np.sqrt(setting.n) / setting.sigma)


def _radial_rule(centre: Array, d: int) -> tuple[Array, Array]:
    """Nodes and log weights for ∫ r^(d−1) exp(−(r − centre)²/2) f(r) dr, one row per centre."""
    centre = centre[..., None]
    mode = (centre + np.sqrt(centre**2 + 4 * (d - 1))) / 2
    # The integrand is log-concave, and more curved below its mode than at it.
    curvature = 1 + (d - 1) / np.maximum(mode, 1) ** 2
    low = np.maximum(mode - _REACH / np.sqrt(curvature), 0)
    high = mode + _REACH / np.sqrt(1 + (d - 1) / (mode + _REACH) ** 2)
    # Squaring crowds the nodes towards r = 0, where a reused θ₀ stops outweighing a small m.
    root = (1 + _RADIAL_NODES) / 2
    radius = low + (high - low) * root**2
    log_density = xlogy(d - 1, radius) - (radius - centre) ** 2 / 2
    return radius, np.log((high - low) * root * _RADIAL_WEIGHTS) + log_density


def _directions(kappa: float, d: int) -> tuple[Array, Array, Array]:
    """α, β and the log weight of a trapezoid rule in log(β/α), which is graded towards α = 0.

    The iterates of F approach a step at α = 0, but stay smooth in this variable.
    """
    if d == 1:
        return np.ones(1), np.zeros(1), np.zeros(1)
    shortest = np.sqrt(2 * gammaincinv((d - 1) / 2, _TAIL))
    longest = np.sqrt(2 * gammainccinv((d - 1) / 2, _TAIL))
    spread = np.sqrt(1 / (2 * (d - 1)) + 1 / kappa**2)
    log_tangent = np.arange(
        np.log(shortest / (kappa + _REACH)),
        np.log(longest / max(kappa - _REACH, _TAIL)),
        1 / (5 + 1.2 / spread),
    )
    alpha, beta = np.sqrt(expit(-2 * log_tangent)), np.sqrt(expit(2 * log_tangent))
    return alpha, beta, np.log(alpha) + (d - 1) * np.log(beta) - (kappa * beta) ** 2 / 2


def start_quadrature(setting: Setting, keep_length: bool) -> Starts:
    """A polar rule for θ₀. Without ``keep_length`` the radius is summed out and θ₀ has length 1."""
    kappa = signal_to_noise(setting)
    alpha, beta, log_angular = _directions(kappa, setting.d)
    radius, log_radial = _radial_rule(kappa * alpha, setting.d)
    log_weight = log_angular[:, None] + log_radial
    weight = np.exp(log_weight - log_weight.max())
    mirrored = weight * np.exp(-2 * kappa * alpha[:, None] * radius)
    theta = np.stack([alpha, beta])
    if keep_length:
        theta = theta[:, :, None] * radius / kappa
    else:
        weight, mirrored = weight.sum(axis=1), mirrored.sum(axis=1)
    total = weight.sum() + mirrored.sum()
    kept = weight > total * _TAIL / 10
    return Starts(
        np.ascontiguousarray(theta[:, kept]), weight[kept] / total, mirrored[kept] / total
    )


def alpha_quadrature(setting: Setting) -> tuple[Array, Array]:
    """Nodes and weights such that ``weights @ f(nodes)`` is E f(α), for α of Eq. 7.

    The nodes ascend, number a few hundred, and crowd towards −1, 0 and 1. The rule is good to about
    1e-10 for an f that is smooth on each side of 0. At d = 1 the nodes are ±1.

    Examples
    --------
    >>> nodes, weights = alpha_quadrature(Setting(sigma=0.6, d=2, n=10))
    >>> print(f"{weights @ nodes:.4f}")
    0.9815
    """
    starts = start_quadrature(setting, keep_length=False)
    alpha = starts.theta[0]
    return np.r_[-alpha, alpha[::-1]], np.r_[starts.mirrored_weight, starts.weight[::-1]]


def alpha_density(alpha: ArrayLike, setting: Setting) -> Array:
    """The density of α (Eq. 7) for d ≥ 2. At d = 2 it is infinite at ±1.

    With κ = √n/σ and β² = 1 − α², it is proportional to
    β^(d−3) exp(−κ²β²/2) ∫ r^(d−1) exp(−(r − κα)²/2) dr.
    """
    alpha, d, kappa = checked_alpha(alpha), setting.d, signal_to_noise(setting)
    if d == 1:
        raise ValueError("alpha is ±1 when d = 1 and has no density; use alpha_quadrature")
    beta_squared = (1 - alpha) * (1 + alpha)
    log_scale = np.log(2 * np.pi) / 2 + (d - 3) / 2 * np.log(2) + gammaln((d - 1) / 2)
    log_radial = logsumexp(_radial_rule(kappa * alpha, d)[1], axis=-1)
    log_angular = xlogy((d - 3) / 2, beta_squared) - kappa**2 * beta_squared / 2
    return np.exp(log_angular + log_radial - log_scale)  # type: ignore[no-any-return]
