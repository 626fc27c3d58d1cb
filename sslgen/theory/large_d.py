"""Closed forms for many features, where d, n and m grow in proportion. These results are ours.

The sampling noise of θ_t then has the fixed squared length ρ = dσ²/m and points across μ, so that
α follows F_ρ(α) = J / √(J² + K² + ρ).
"""

import numpy as np

from sslgen.setting import Setting
from sslgen.theory.maps import agreement_and_echo


def collapse_m(setting: Setting) -> float:
    """The m at or below which α_t tends to 0 without reuse: πdσ⁴ / (2(1 + 2σ²)), for large d.

    Only ``setting.sigma`` and ``setting.d`` matter.

    Examples
    --------
    >>> round(collapse_m(Setting(sigma=1.5, d=50)))
    72
    """
    return np.pi * setting.d * setting.sigma**4 / (2 + 4 * setting.sigma**2)


def steady_alpha(setting: Setting) -> float:
    """The limit of α_t from any positive start, for large d and without reuse.

    It solves dσ²/m = (1 − α²) B (B + 2αk) / α², where B = 1 − 2Q(α/σ) and k = 2σφ(α/σ), and is 0
    when m is at most :func:`collapse_m`.

    Examples
    --------
    >>> print(f"{steady_alpha(Setting(sigma=1.5, d=500, m=1000)):.3f}")
    0.480
    """
    # Imported here because it would double the time that importing the package takes.
    from scipy.optimize import brentq

    if setting.reuse_labelled:
        raise ValueError("steady_alpha needs reuse_labelled=False; use mean_alpha with reuse")

    def pull(alpha: float) -> float:
        agreement, echo = agreement_and_echo(alpha, setting.sigma)
        gain = (1 - alpha**2) * agreement * (agreement + 2 * alpha * echo) / alpha**2
        return float(gain - setting.d * setting.sigma**2 / setting.m)

    return float(brentq(pull, 1e-12, 1)) if pull(1e-12) > 0 else 0.0


def break_even_m(setting: Setting) -> float:
    """The m above which the first round lowers the error rate, for large d.

    With α = 1/√(1 + dσ²/n), B = 1 − 2Q(α/σ) and k = 2σφ(α/σ), it is n / (B² + 2αkB). Reuse
    multiplies it by max(0, 1 − 2B). ``setting.m`` is ignored.

    Examples
    --------
    >>> round(break_even_m(Setting(sigma=1.5, d=200, n=50)))
    330
    """
    alpha = 1 / np.sqrt(1 + setting.d * setting.sigma**2 / setting.n)
    agreement, echo = agreement_and_echo(alpha, setting.sigma)
    to_replace = setting.n * (max(0, 1 - 2 * float(agreement)) if setting.reuse_labelled else 1)
    return float(to_replace / (agreement * (agreement + 2 * alpha * echo)))
