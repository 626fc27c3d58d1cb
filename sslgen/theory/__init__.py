"""Closed forms and deterministic quadrature for self-training on the Gaussian mixture."""

from sslgen.theory.covariance import gen_error_with_covariance
from sslgen.theory.curves import (
    best_l2,
    error_rate,
    excess_risk,
    gen_error,
    mean_alpha,
    population_loss,
    wrong_sign_probability,
)
from sslgen.theory.finite_m import SMALLEST_M
from sslgen.theory.maps import (
    gen_error_given_alpha,
    mean_across,
    mean_along,
    next_correlation,
    next_correlation_with_reuse,
)
from sslgen.theory.start import alpha_density, alpha_quadrature
from sslgen.theory.thresholds import critical_sigma, crossover_n

__all__ = [
    "SMALLEST_M",
    "alpha_density",
    "alpha_quadrature",
    "best_l2",
    "critical_sigma",
    "crossover_n",
    "error_rate",
    "excess_risk",
    "gen_error",
    "gen_error_given_alpha",
    "gen_error_with_covariance",
    "mean_across",
    "mean_along",
    "mean_alpha",
    "next_correlation",
    "next_correlation_with_reuse",
    "population_loss",
    "wrong_sign_probability",
]
