"""One round of pseudo-labelling with unlimited data: J, K, F and g (He, Yan & Tan, §4.2)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import erf

from sslgen.setting import Setting
from sslgen.validation import integer_in_range, real_in_range

Array = NDArray[np.float64]

MAX_ROUNDS = 10_000


def checked_rounds(rounds: int) -> int:
    return integer_in_range("rounds", rounds, 0, MAX_ROUNDS)


def checked_alpha(alpha: ArrayLike) -> Array:
    values = np.asarray(alpha)
    if values.dtype.kind not in "iuf":
        raise ValueError(f"alpha must hold numbers from -1 to 1, not {alpha!r}")
    outside = values[~(np.abs(values) <= 1)]
    if outside.size:
        raise ValueError(f"alpha must hold numbers from -1 to 1, not {outside[0]}")
    return values.astype(float)


def unit(vectors: Array) -> Array:
    """Normalise vectors whose coordinates run along the first axis."""
    return np.asarray(vectors / np.sqrt(dot(vectors, vectors)))


def dot(left: Array, right: Array) -> Array:
    return np.asarray(np.einsum("i...,i...->...", left, right))


def agreement_and_echo(alpha: Array | float, sigma: Array | float) -> tuple[Array, Array]:
    """B = 1 − 2Q(α/σ) and k = 2σφ(α/σ)."""
    margin = alpha * (np.sqrt(0.5) / sigma)
    return erf(margin), sigma * np.sqrt(2 / np.pi) * np.exp(-margin * margin)


def pseudo_labelled_mean(teacher: Array, sigma: float) -> Array:
    """E[sgn(θᵀX) X] = Bμ + kθ for unit teachers θ.

    Coordinates run along the first axis, in any orthonormal basis that starts with μ. Carrying
    the whole vector avoids √(1 − α²), which loses half its digits near α = 1.
    """
    agreement, echo = agreement_and_echo(teacher[0], sigma)
    mean = echo * teacher
    mean[0] += agreement
    return mean


def _teacher(alpha: ArrayLike) -> Array:
    alpha = checked_alpha(alpha)
    return np.stack([alpha, np.sqrt((1 - alpha) * (1 + alpha))])


def _j_and_k(alpha: ArrayLike, sigma: float) -> Array:
    return pseudo_labelled_mean(_teacher(alpha), Setting(sigma=sigma).sigma)


def mean_along(alpha: ArrayLike, sigma: float) -> Array:
    """J of Eq. 10: the component along μ of the mean of the next parameter.

    J(α) = 1 − 2Q(α/σ) + 2σα φ(α/σ), where α is the teacher's correlation with μ.

    Examples
    --------
    >>> print(f"{mean_along(1.0, 0.6):.4f}")
    1.0238
    """
    return _j_and_k(alpha, sigma)[0]  # type: ignore[no-any-return]


def mean_across(alpha: ArrayLike, sigma: float) -> Array:
    """K of Eq. 11: the component across μ of the mean of the next parameter.

    K(α) = 2σ √(1 − α²) φ(α/σ).
    """
    return _j_and_k(alpha, sigma)[1]  # type: ignore[no-any-return]


def next_correlation(alpha: ArrayLike, sigma: float, rounds: int = 1) -> Array:
    """F = J / √(J² + K²) of Eq. 9, applied ``rounds`` times to each ``alpha``.

    Examples
    --------
    >>> next_correlation([-0.2, 0.0, 0.2], sigma=0.5, rounds=2).round(3)
    array([-0.995,  0.   ,  0.995])
    """
    teacher, sigma = _teacher(alpha), Setting(sigma=sigma).sigma
    for _ in range(checked_rounds(rounds)):
        teacher = unit(pseudo_labelled_mean(teacher, sigma))
    return teacher[0]  # type: ignore[no-any-return]


def next_correlation_with_reuse(
    alpha: ArrayLike,
    setting: Setting,
    xi: float = 0.0,
    perp_norm: float = 1.0,
    rounds: int = 1,
    printed: bool = False,
) -> Array:
    """F̃ of Eq. 57, applied ``rounds`` times: the correlation of w θ₀ + (1 − w)(J, K) with μ.

    Parameters
    ----------
    alpha
        The teacher's correlation with μ.
    setting
        Gives σ, n and the weight w, which is n/(n+m) with ``reuse_labelled`` and otherwise 0.
    xi, perp_norm
        ξ₀ and ‖μ⊥‖, which place θ₀ at (1 + σξ₀/√n, σ‖μ⊥‖/√n).
    rounds
        Number of iterations.
    printed
        Drop the sign of the component along μ at each iteration, as Eq. 57 does in print.
    """
    xi = real_in_range("xi", xi, -1e6, 1e6)
    perp_norm = real_in_range("perp_norm", perp_norm, 0, 1e6)
    spread, weight = setting.sigma / np.sqrt(setting.n), setting.labelled_weight
    teacher = _teacher(alpha)
    for _ in range(checked_rounds(rounds)):
        student = (1 - weight) * pseudo_labelled_mean(teacher, setting.sigma)
        student[0] += weight * (1 + spread * xi)
        student[1] += weight * spread * perp_norm
        teacher = unit(np.abs(student) if printed else student)
    return teacher[0]  # type: ignore[no-any-return]


def gen_error_given_alpha(alpha: ArrayLike, sigma: float, m: int | None = None) -> Array:
    """g, the integrand of Eq. 13: ((m − 1)(J² + K²) − mJ) / (mσ²).

    ``m=None`` gives the limit (J² + K² − J)/σ². The definition after Theorem 3 lacks the m in
    the denominator, which Eq. 13 has. Adding (1 + dσ²)/(mσ²) gives the exact gen-error of a round
    whose teacher has correlation ``alpha``.
    """
    mean = _j_and_k(alpha, sigma)
    kept = 1.0 if m is None else 1 - 1 / Setting(m=m).m
    return (kept * dot(mean, mean) - mean[0]) / sigma**2  # type: ignore[no-any-return]
