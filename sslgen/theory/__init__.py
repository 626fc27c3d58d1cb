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
from sslgen.theory.discrete import (
    DiscreteRound,
    enumerate_self_training,
    majority_vote,
    smoothed_likelihood,
)
from sslgen.theory.finite_m import SMALLEST_M
from sslgen.theory.information import (
    CrossEntropyTerms,
    Disintegration,
    cross_entropy_terms,
    cumulant_bounds,
    disintegrate,
    sub_gaussian_bound,
)
from sslgen.theory.large_d import break_even_m, collapse_m, steady_alpha
from sslgen.theory.maps import (
    gen_error_given_alpha,
    mean_across,
    mean_along,
    next_correlation,
    next_correlation_with_reuse,
)
from sslgen.theory.start import alpha_density, alpha_quadrature
from sslgen.theory.thresholds import critical_sigma, crossover_n
from sslgen.theory.upper_bound import (
    Truncation,
    gen_error_bound,
    pseudo_label_kl,
    truncation,
    untruncated_bound,
)

__all__ = [
    "SMALLEST_M",
    "CrossEntropyTerms",
    "DiscreteRound",
    "Disintegration",
    "Truncation",
    "alpha_density",
    "alpha_quadrature",
    "best_l2",
    "break_even_m",
    "collapse_m",
    "critical_sigma",
    "cross_entropy_terms",
    "crossover_n",
    "cumulant_bounds",
    "disintegrate",
    "enumerate_self_training",
    "error_rate",
    "excess_risk",
    "gen_error",
    "gen_error_bound",
    "gen_error_given_alpha",
    "gen_error_with_covariance",
    "majority_vote",
    "mean_across",
    "mean_along",
    "mean_alpha",
    "next_correlation",
    "next_correlation_with_reuse",
    "population_loss",
    "pseudo_label_kl",
    "smoothed_likelihood",
    "steady_alpha",
    "sub_gaussian_bound",
    "truncation",
    "untruncated_bound",
    "wrong_sign_probability",
]
