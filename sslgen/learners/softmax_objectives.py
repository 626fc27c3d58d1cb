"""The loss and the penalties of a softmax model, each with its gradient in the weights."""

from collections.abc import Callable

import numpy as np
from scipy.special import log_softmax, softmax, xlogy

from sslgen.learners.base import Floats

# Weights in; the value and the gradient out.
Objective = Callable[[Floats], tuple[float, Floats]]


def log_loss(features: Floats, one_hot: Floats, ridge: float) -> Objective:
    """The mean log loss, plus a ridge penalty on every weight but the constant's."""

    def objective(weights: Floats) -> tuple[float, Floats]:
        log_p = log_softmax(features @ weights, axis=1)
        slope = features.T @ (np.exp(log_p) - one_hot) / len(features)
        slope[:-1] += 2 * ridge * weights[:-1]
        return -np.sum(one_hot * log_p) / len(features) + ridge * np.sum(weights[:-1] ** 2), slope

    return objective


def mean_entropy(features: Floats) -> Objective:
    """The mean entropy of the predictions, in nats."""

    def objective(weights: Floats) -> tuple[float, Floats]:
        log_p = log_softmax(_scores(features, weights), axis=0)
        p = np.exp(log_p)
        entropy = -np.sum(p * log_p, axis=0)
        return entropy.mean(), ((-p * (log_p + entropy)) @ features).T / len(features)

    return objective


def proportion_drift(features: Floats, start: Floats) -> Objective:
    """The divergence from the mean prediction under the weights ``start`` to the present one."""
    shares = softmax(_scores(features, start), axis=0).mean(axis=1)

    def objective(weights: Floats) -> tuple[float, Floats]:
        p = softmax(_scores(features, weights), axis=0)
        ratios = shares / np.maximum(p.mean(axis=1), 1e-300)
        slope = (p * (ratios @ p - ratios[:, None])) @ features
        return np.sum(xlogy(shares, ratios)), slope.T / len(features)

    return objective


def mean_inconsistency(features: Floats, moved: Floats) -> Objective:
    """The mean squared distance between the predictions for rows and for their moved copies."""

    def objective(weights: Floats) -> tuple[float, Floats]:
        p, q = (softmax(_scores(rows, weights), axis=0) for rows in (features, moved))
        gap = p - q
        slope = (p * (gap - np.sum(p * gap, axis=0))) @ features
        slope -= (q * (gap - np.sum(q * gap, axis=0))) @ moved
        return np.sum(gap**2) / len(features), 2 * slope.T / len(features)

    return objective


def plus(first: Objective, weight: float, second: Objective) -> Objective:
    """The objective ``first + weight · second``."""

    def objective(weights: Floats) -> tuple[float, Floats]:
        (value, slope), (extra, extra_slope) = first(weights), second(weights)
        return value + weight * extra, slope + weight * extra_slope

    return objective


def _scores(features: Floats, weights: Floats) -> Floats:
    """Classes × rows, because sums over a short last axis are slow."""
    return weights.T @ features.T
