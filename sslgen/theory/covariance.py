"""The noiseless iteration when the classes share any covariance: the theory curve of Fig. 4."""

import numpy as np
from numpy.typing import ArrayLike

from sslgen.setting import Setting
from sslgen.theory.lattice import normal_points
from sslgen.theory.maps import Array, agreement_and_echo, checked_rounds, dot

MAX_FEATURES = 200


def _checked_covariance(covariance: ArrayLike, d: int) -> Array:
    if d > MAX_FEATURES:
        raise ValueError(f"d must be at most {MAX_FEATURES} with a covariance matrix, not {d}")
    matrix = np.asarray(covariance, dtype=float)
    if matrix.shape != (d, d):
        raise ValueError(f"covariance must have shape ({d}, {d}), not {matrix.shape}")
    symmetric = np.isfinite(matrix).all() and np.allclose(
        matrix, matrix.T, atol=1e-10 * matrix.max()
    )
    if not symmetric or np.linalg.eigvalsh(matrix)[0] <= 0:
        raise ValueError("covariance must be finite, symmetric and positive definite")
    return matrix


def gen_error_with_covariance(setting: Setting, covariance: ArrayLike, rounds: int = 20) -> Array:
    """The mean-field gen-error at t = 0, …, ``rounds`` when X given Y is N(Yμ, ``covariance``).

    μ is the first axis, and the loss is still ‖x − yθ‖²/(2σ²). With Σ the covariance,
    q = √(θᵀΣθ) and a = θᵀμ/q, a teacher θ gives the pseudo-labelled mean
    M = (1 − 2Q(a)) μ + 2φ(a) Σθ/q, and without reuse

    gen_t = E[‖M‖² − Mᵀμ + (1 + tr Σ − ‖M‖²)/m] / σ².

    The expectation over θ₀ is a lattice rule, good to about 1e-4/σ². The limit on d is 200.

    Examples
    --------
    >>> covariance = 0.6**2 * np.array([[0.6, 0.3], [0.3, 0.8]])
    >>> gen_error_with_covariance(Setting(sigma=0.6), covariance, rounds=2).round(3)
    array([0.14 , 0.014, 0.017])
    """
    # In the eigenbasis of Σ a round costs d operations a point, not d².
    variances, basis = np.linalg.eigh(_checked_covariance(covariance, setting.d))
    variances, mu = variances[:, None], basis[0][:, None]
    theta = mu + np.sqrt(variances / setting.n) * normal_points(range(setting.d))
    weight = setting.labelled_weight
    anchor = weight * theta

    curve = [variances.sum() / setting.n]
    for _ in range(checked_rounds(rounds)):
        stretched = variances * theta
        variance = dot(theta, stretched)
        agreement, echo = agreement_and_echo(dot(mu, theta), np.sqrt(variance))
        mean = agreement * mu + echo / variance * stretched
        theta = anchor + (1 - weight) * mean
        spread = (1 - weight) ** 2 * (1 + variances.sum() - dot(mean, mean)) / setting.m
        curve.append(np.mean(dot(theta, theta - mu) + spread))
    return np.multiply(curve, setting.shrinkage / setting.sigma**2)
