"""Expected gen-error, risk and alignment at rounds t = 0, 1, …, by a choice of method."""

from collections.abc import Callable
from itertools import islice
from typing import Literal

import numpy as np
from scipy.special import ndtr

from sslgen.setting import Setting
from sslgen.theory import finite_m, mean_field
from sslgen.theory.maps import Array, checked_rounds
from sslgen.theory.moments import Moments, average
from sslgen.theory.start import alpha_quadrature

Method = Literal["finite-m", "mean-field"]


def _require_method(method: str, allowed: tuple[str, ...] = ("finite-m", "mean-field")) -> None:
    if method not in allowed:
        raise ValueError(f"method must be one of {', '.join(allowed)}, not {method!r}")


def _moments(setting: Setting, rounds: int, method: str) -> Moments:
    _require_method(method)
    rounds = checked_rounds(rounds)
    # Rounds 0 and 1 have no noisy teacher, so quadrature gives them exactly, at any m.
    by_quadrature = rounds if method == "mean-field" else min(rounds, 1)
    starts, lessons = mean_field.paths(setting)
    moments = np.array(average(setting, starts, islice(lessons, by_quadrature)))
    if rounds > by_quadrature:
        starts, lessons = finite_m.paths(setting)
        noisy = np.array(average(setting, starts, islice(lessons, 1, rounds)))
        moments = np.hstack([moments, noisy[:, 1:]])
    return Moments(*moments)


def _expect(
    function: Callable[[Array], Array], setting: Setting, rounds: int, method: str
) -> Array:
    """E function(α_t) for t = 0, …, rounds, of a function that is at most one."""
    _require_method(method)
    nodes, weights = alpha_quadrature(setting)
    curve = [weights @ function(nodes)]
    if rounds := checked_rounds(rounds):
        starts, lessons = (finite_m if method == "finite-m" else mean_field).paths(setting)
        for lesson in islice(lessons, 1, rounds + 1):
            alpha = lesson.teacher[0]
            curve.append(
                starts.weight @ function(alpha) + starts.mirrored_weight @ function(-alpha)
            )
    # Rounding in the weights must not carry a correlation or a chance past one.
    return np.minimum(curve, 1.0)


def gen_error(
    setting: Setting, rounds: int = 20, method: Method | Literal["printed"] = "finite-m"
) -> Array:
    """The gen-error, population loss minus training loss, at t = 0, …, ``rounds``.

    Exactly, gen_t = E[‖θ_t‖² − θ_tᵀμ]/σ² without a penalty, and gen₀ = d/n (Eq. 12). ``setting.l2``
    divides every round by 1 + σ²λ (Theorem 4). Every method is deterministic.

    Parameters
    ----------
    setting
        The problem.
    rounds
        Number of pseudo-labelling rounds, up to 10,000.
    method
        ``"finite-m"`` carries the sampling noise of θ_t into the next round. It is good to 0.5% or
        0.001, whichever is larger, and refuses m < 20 beyond t = 1.
        ``"mean-field"`` iterates F (or, with reuse, the corrected Eq. 57) and keeps the O(1/m)
        remainder of Eq. 13. It is exact for t ≤ 1, and later needs dσ²/m to be small.
        ``"printed"`` is Eq. 13 (with reuse, Eq. 58 at the (t−1)th iterate) without its o(1).

    Examples
    --------
    >>> gen_error(Setting(sigma=0.6, d=2, n=10, m=1000), rounds=3).round(3)
    array([0.2  , 0.063, 0.069, 0.069])
    """
    _require_method(method, ("finite-m", "mean-field", "printed"))
    if method == "printed":
        return mean_field.printed_gen_error(setting, checked_rounds(rounds))
    return setting.shrinkage * _moments(setting, rounds, method).gen_error


def excess_risk(setting: Setting, rounds: int = 20, method: Method = "finite-m") -> Array:
    """E‖θ_t − μ‖²/(2σ²), in nats: the population loss less its minimum, at t = 0, …, ``rounds``.

    Examples
    --------
    >>> excess_risk(Setting(sigma=3.0), rounds=1).round(3)
    array([0.1  , 0.233])
    """
    gen, overlap = _moments(setting, rounds, method)
    shrinkage = setting.shrinkage
    return shrinkage**2 * gen / 2 + (1 - shrinkage * (2 - shrinkage) * overlap) / (
        2 * setting.sigma**2
    )


def population_loss(setting: Setting, rounds: int = 20, method: Method = "finite-m") -> Array:
    """The expected negative log-likelihood of a fresh example, in nats, at t = 0, …, ``rounds``.

    It is the excess risk plus the entropy log 2 + (d/2) log(2πeσ²) of the mixture.
    """
    entropy = float(np.log(2) + setting.d / 2 * np.log(2 * np.pi * np.e * setting.sigma**2))
    return entropy + excess_risk(setting, rounds, method)


def best_l2(setting: Setting, rounds: int = 20, method: Method = "finite-m") -> Array:
    """The λ that minimises the population loss at each t: max(0, gen_t / E[θ_tᵀμ]), both at λ = 0.

    ``setting.l2`` is ignored.

    Examples
    --------
    >>> best_l2(Setting(sigma=3.0), rounds=1).round(3)
    array([0.2 , 0.35])
    """
    gen, overlap = _moments(setting, rounds, method)
    return np.maximum(0, gen / overlap)


def error_rate(setting: Setting, rounds: int = 20, method: Method = "finite-m") -> Array:
    """E Q(α_t/σ): the chance that θ_t misclassifies a fresh example, at t = 0, …, ``rounds``.

    The penalty only rescales θ_t, so ``setting.l2`` has no effect.

    Examples
    --------
    >>> error_rate(Setting(sigma=0.6), rounds=2).round(3)
    array([0.051, 0.048, 0.048])
    """
    return _expect(lambda alpha: ndtr(-alpha / setting.sigma), setting, rounds, method)


def mean_alpha(setting: Setting, rounds: int = 20, method: Method = "finite-m") -> Array:
    """E α_t: the expected correlation of θ_t with μ, at t = 0, …, ``rounds``."""
    return _expect(lambda alpha: alpha, setting, rounds, method)


def wrong_sign_probability(
    setting: Setting, rounds: int = 20, method: Method = "finite-m"
) -> Array:
    """P(α_t < 0): the chance that θ_t is worse than a coin toss, at t = 0, …, ``rounds``.

    F never changes a sign, so ``"mean-field"`` gives Q(√n/σ) at every t. Sampling noise can, and
    ``"finite-m"`` gives the chance to about 0.001.
    """
    return _expect(lambda alpha: (alpha < 0).astype(float), setting, rounds, method)
