"""Theorem 7 of He, Yan & Tan: Theorem 2.A applied to the Gaussian mixture (App. D, E)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from sslgen.setting import Setting
from sslgen.theory.maps import (
    Array,
    checked_alpha,
    checked_rounds,
    mean_across,
    mean_along,
    next_correlation,
)
from sslgen.theory.start import alpha_quadrature
from sslgen.validation import real_in_range

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(64)


def pseudo_label_kl(alpha: ArrayLike, sigma: float) -> Array:
    """G of Eq. 45 in nats: the KL divergence of the pseudo-labelled law from the true one.

    In every dimension, G(α) = G(1) + (J(1) − J(α))/σ², with J as in Eq. 10. The only integral is
    G(1) = E log(1 + exp(−2z/σ²)), where z is the size of a N(1, σ²) variable.

    Parameters
    ----------
    alpha
        The teacher's correlations with μ, from −1 to 1, in an array of any shape.
    sigma
        Standard deviation within a class, from 0.01 to 100.

    Examples
    --------
    >>> pseudo_label_kl([-1.0, 0.9, 1.0], sigma=0.6).round(6).tolist()
    [5.74364, 0.104594, 0.055907]
    """
    alpha, sigma = checked_alpha(alpha), Setting(sigma=sigma).sigma
    # In u = 2z/σ² the integrand keeps its shape as σ shrinks, and is below 1e-17 past the reach.
    reach = min(80, 18 / sigma)
    u = reach / 2 * (1 + _NODES)
    integrand = np.log1p(np.exp(-u)) * np.cosh(u / 2) * np.exp(-((sigma * u) ** 2) / 8)
    floor = sigma * _normal_density(1 / sigma) * reach / 2 * (_WEIGHTS @ integrand)

    # 1 − J is formed from tails: at small σ, J itself rounds to 1 and G would be lost.
    def shortfall(alpha: Array | float) -> Array:
        return np.asarray(
            2 * (ndtr(-alpha / sigma) - sigma * alpha * _normal_density(alpha / sigma))
        )

    return np.asarray(floor + np.maximum(shortfall(alpha) - shortfall(1.0), 0) / sigma**2)


@dataclass(frozen=True)
class Truncation:
    """The constants of App. D, which confine the loss to an interval with high probability.

    Attributes
    ----------
    c
        The bound on each coordinate of θ − μ.
    r
        The bound on each coordinate of X − Yμ.
    width
        The length of the interval, c₂ − c₁ = d(c + r)²/(2σ²).
    """

    c: float
    r: float
    width: float


def truncation(setting: Setting, delta: float = 0.05) -> Truncation:
    """The least c and r that App. E allows as m grows, with one c for every round.

    The paper gives them no values. Here r makes X leave its box with chance δ/3. Then c is the
    larger of r/√n, which does the same for θ₀ (Eq. 48), and the constant of Eq. 50.

    Examples
    --------
    >>> box = truncation(Setting(sigma=0.6, d=2, n=10))
    >>> print(f"{box.c:.2f} {box.r:.2f} {box.width:.1f}")
    2.43 1.58 44.7
    """
    sigma, d = setting.sigma, setting.d
    per_coordinate = -np.expm1(np.log1p(-real_in_range("delta", delta, 1e-100, 1) / 3) / d)
    r = float(-sigma * ndtri(per_coordinate / 2))
    pull = sigma * np.sqrt(2 / np.pi)
    c = float(max(np.hypot(2 * ndtr(1 / sigma) + pull, pull), r / np.sqrt(setting.n)))
    return Truncation(c, r, width=d * (c + r) ** 2 / (2 * sigma**2))


def gen_error_bound(
    setting: Setting, rounds: int = 20, *, delta: float = 0.05, epsilon: float | None = None
) -> Array:
    """Theorem 7's bound on the size of the gen-error, for t = 0, …, ``rounds``, at any d.

    It is (c₂ − c₁)√(d log(n/(n − 1)))/2 at t = 0 (Eq. 46), which is infinite at n = 1, and then
    (c₂ − c₁) E√((G(αₜ₋₁) + ε)/2), where αₜ is the tth iterate of F from α (Eq. 47).

    Parameters
    ----------
    setting
        The theorem covers neither ``l2`` nor ``reuse_labelled``, and they are refused.
    rounds
        The last round, up to 10,000.
    delta
        The failure probability, which sets c₂ − c₁ through :func:`truncation`.
    epsilon
        Stands for the information that θₜ holds about one pseudo-labelled example. The default
        is its value for large m, (d/2) log(m/(m − 1)). The paper's figures use 0, which at small
        σ gives less than the gen-error unless m is huge.

    Examples
    --------
    >>> gen_error_bound(Setting(), rounds=3, epsilon=0).round(2).tolist()
    [10.27, 7.95, 7.49, 7.48]
    """
    teachers, weights = _teachers(setting, rounds)
    if epsilon is None:
        epsilon = _information(setting.d, setting.m)
    else:
        epsilon = real_in_range("epsilon", epsilon, 0, 1e100)
    roots = [np.sqrt(_information(setting.d, setting.n))]
    roots += [weights @ np.sqrt(pseudo_label_kl(a, setting.sigma) + epsilon) for a in teachers]
    return np.asarray(truncation(setting, delta).width / np.sqrt(2) * np.array(roots))


def untruncated_bound(setting: Setting, rounds: int = 20) -> Array:
    """Our bound on the size of the gen-error, which needs no c, r or δ, for t = 0, …, ``rounds``.

    It is the exact d/n at t = 0, and then E√(2(J² + K²)G)/σ + (1 + dσ²)/(mσ²). As in Theorem 7,
    J, K and G are taken at the noiseless iterate αₜ₋₁. So it holds for every m at t = 1, and for
    the mean-field gen-error after that. ``l2`` and ``reuse_labelled`` are refused.

    Examples
    --------
    >>> untruncated_bound(Setting(), rounds=2).round(3).tolist()
    [0.2, 0.609, 0.576]
    """
    teachers, weights = _teachers(setting, rounds)
    sigma = setting.sigma
    sampling = (1 + setting.d * sigma**2) / (setting.m * sigma**2)
    curve = [setting.d / setting.n]
    for alpha in teachers:
        length = np.hypot(mean_along(alpha, sigma), mean_across(alpha, sigma))
        shift = weights @ (length * np.sqrt(2 * pseudo_label_kl(alpha, sigma))) / sigma
        curve.append(shift + sampling)
    return np.array(curve)


def _teachers(setting: Setting, rounds: int) -> tuple[Iterator[Array], Array]:
    """Quadrature nodes for the teacher's correlation in rounds 1, 2, …, and their weights."""
    if setting.l2 or setting.reuse_labelled:
        raise ValueError("Theorem 7 needs a setting with l2=0 and reuse_labelled=False")
    rounds = checked_rounds(rounds)
    nodes, weights = alpha_quadrature(setting)

    def iterate(alpha: Array) -> Iterator[Array]:
        for _ in range(rounds):
            yield alpha
            alpha = next_correlation(alpha, setting.sigma)

    return iterate(nodes[weights > 0]), weights[weights > 0]


def _information(d: int, size: int) -> float:
    """The mutual information between a mean of Gaussian vectors and one of them."""
    return float(d / 2 * np.log1p(1 / (size - 1))) if size > 1 else np.inf


def _normal_density(x: Array | float) -> Array:
    return np.asarray(np.exp(-x * x / 2) / np.sqrt(2 * np.pi))
