"""The losses and error rate of one round's parameter."""

import numpy as np
from scipy.special import ndtr

from sslgen.setting import Setting
from sslgen.simulation.results import Array, Runs


def score(
    setting: Setting, mean: Array, surplus: Array, total_variance: float, spread: Array | float
) -> Runs:
    """Score θ = shrinkage × ``mean`` in each run. μ is the first coordinate axis.

    ``mean`` is the training data's weighted mean of label × feature, a row for each run, and
    ``surplus`` is how far their weighted mean of ‖X‖² exceeds its expectation. The loss depends on
    the data through these two alone. ``total_variance`` is the trace of the covariance within a
    class, and ``spread`` is the standard deviation within a class along θ.
    """
    scale = 2 * setting.sigma**2
    theta = setting.shrinkage * mean
    mu = np.eye(1, mean.shape[1])
    constant = np.log(2) + setting.d / 2 * np.log(np.pi * scale)
    population_loss = constant + (total_variance + _dot(theta - mu, theta - mu)) / scale
    # Subtracting the two losses on paper first keeps the digits that they have in common.
    gen_error = (2 * _dot(theta, mean - mu) - surplus) / scale
    alpha = mean[:, 0] / np.sqrt(_dot(mean, mean))
    return Runs(
        gen_error, population_loss - gen_error, population_loss, ndtr(-alpha / spread), alpha
    )


def _dot(left: Array, right: Array) -> Array:
    products: Array = np.einsum("ij,ij->i", left, right)
    return products
