"""Naming the components of a known mixture from a few labels: Eq. 26 of the survey.

Class 1 has probability η and density N(μ, 1), and class 0 has density N(−μ, 1). The mixture is
known, and a likelihood-ratio test on the labelled examples decides which component is which class.
"""

import numpy as np
from scipy.special import log_ndtr, logit, logsumexp, ndtr

from sslgen.survey.counting import binomial_log_pmf
from sslgen.validation import integer_in_range, real_in_range

__all__ = ["bayes_error", "log_swap_probability", "swap_exponent"]

MAX_LABELS = 1_000_000


def log_swap_probability(n: int, mu: float, eta: float) -> float:
    """The exact logarithm of the chance that the test names the components the wrong way round.

    Given ``k`` labels of class 1, the log-likelihood ratio is normal with mean
    ``(2k − n) ln(η / (1 − η)) + 2nμ²`` and variance ``4nμ²``. The expected excess risk is this
    chance times ``1 − 2 · bayes_error(mu, eta)``.

    Examples
    --------
    >>> round(log_swap_probability(10_000, 0.5, 0.3) / 10_000, 4)
    -0.2127
    """
    n = integer_in_range("n", n, 1, MAX_LABELS)
    mu, eta = _checked(mu, eta)
    means = (2 * np.arange(n + 1) - n) * logit(eta) + 2 * n * mu**2
    return float(logsumexp(binomial_log_pmf(n, eta) + log_ndtr(-means / (2 * mu * np.sqrt(n)))))


def swap_exponent(mu: float, eta: float) -> float:
    """The exponent of Eq. 26, ``ln(2 √(η(1 − η)) ∫ √(f₁f₂) dx)``. The integral is ``exp(−μ²/2)``.

    Examples
    --------
    >>> round(swap_exponent(0.5, 0.3), 4)
    -0.2122
    """
    mu, eta = _checked(mu, eta)
    return float(np.log(4 * eta * (1 - eta)) / 2 - mu**2 / 2)


def bayes_error(mu: float, eta: float) -> float:
    """The error rate of the best classifier, which the test returns unless it swaps."""
    mu, eta = _checked(mu, eta)
    cut = -logit(eta) / (2 * mu)
    return float(eta * ndtr(cut - mu) + (1 - eta) * ndtr(-cut - mu))


def _checked(mu: float, eta: float) -> tuple[float, float]:
    return real_in_range("mu", mu, 1e-6, 1e3), real_in_range("eta", eta, 1e-9, 1 - 1e-9)
