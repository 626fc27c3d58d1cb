"""Bounds on the test error when n of N = n + m fixed points get labels (Mey & Loog, §6.1).

Risks are means, and logarithms are natural. A bound of 1 or more is vacuous, and is returned as
it is. Throughout, ``delta`` is the chance, over the random split, that the bound may fail.
"""

from bisect import bisect_left
from math import log, sqrt

import numpy as np
from numpy.typing import ArrayLike

from sslgen.survey.counting import Floats
from sslgen.survey.transductive_splits import checked_sizes, error_count_law
from sslgen.validation import real_in_range

__all__ = [
    "kernel_bound",
    "margin_loss",
    "pac_bayes_bound",
    "rademacher_bound",
    "stability_bound",
    "vapnik_bound",
    "vapnik_epsilon",
]


def vapnik_epsilon(n: int, m: int, level: float) -> float:
    """Return the least ε that the relative deviation exceeds with chance at most ``level``.

    The deviation is the distance between the test and training errors of a fixed rule, divided by
    the root of its error on all N points. The chance is hypergeometric, and is taken at the worst
    number of errors. For Theorem 12 over a class H, ``level`` is δ divided by the size of H; the
    survey prints 1 − δ. The product (n + 1)(m + 1) may be up to ten million.

    Examples
    --------
    >>> round(vapnik_epsilon(50, 50, 0.05), 3)
    0.447
    """
    n, m = checked_sizes(n, m)
    level = _checked_chance("level", level)
    train, test, probability = error_count_law(n, m)
    errors = train + test
    deviation = np.abs(test / m - train / n) / np.sqrt(np.maximum(errors, 1) / (n + m))
    # Outcomes that cannot add up to one part in 10¹² of the level only slow the search.
    matters = probability > 1e-12 * level / len(probability)
    errors, deviation, probability = errors[matters], deviation[matters], probability[matters]

    def is_enough(epsilon: float) -> bool:
        tails = np.bincount(errors, probability * (deviation > epsilon * (1 + 1e-12)))
        return bool(tails.max() <= level * (1 + 1e-9))

    candidates = np.unique(deviation)
    return float(candidates[bisect_left(candidates, True, key=is_enough)])


def vapnik_bound(train_error: ArrayLike, n: int, m: int, epsilon: float) -> Floats:
    """Return Theorem 12's bound (Eq. 39): R + s·ε + ε√(R + s²), where s = εm/(2N).

    R is ``train_error``, and ε comes from :func:`vapnik_epsilon`.

    Examples
    --------
    >>> float(vapnik_bound(0.0, 50, 50, epsilon=0.5))
    0.125
    """
    n, m = checked_sizes(n, m)
    risk = _checked_array("train_error", train_error, 1)
    epsilon = real_in_range("epsilon", epsilon, 0, 1e100)
    half = epsilon * m / (2 * (n + m))
    return np.asarray(risk + epsilon * (half + np.sqrt(risk + half**2)))


def pac_bayes_bound(train_error: ArrayLike, kl: ArrayLike, n: int, m: int, delta: float) -> Floats:
    """Return Theorem 13's bound (Eq. 40): R + (N/m)(√(2RB) + 2B), B = (KL + ln(n/δ))/(n − 1).

    R is the training error of the Gibbs classifier of the *posterior* q, where the survey prints
    the prior p, and ``kl`` is KL(q‖p). It needs n ≥ 2.

    Examples
    --------
    >>> round(float(pac_bayes_bound(0.0, np.log(4), 200, 200, 0.05)), 2)
    0.19
    """
    n, m = checked_sizes(n, m)
    if n < 2:
        raise ValueError("n must be at least 2 for Theorem 13, not 1")
    risk = _checked_array("train_error", train_error, 1)
    price = (_checked_array("kl", kl, 1e100) + log(n) + _confidence(delta)) / (n - 1)
    return np.asarray(risk + (n + m) / m * (np.sqrt(2 * risk * price) + 2 * price))


def margin_loss(margins: ArrayLike, gamma: float) -> Floats:
    """Return the γ-margin loss (Eq. 42) of score × label: 1 up to 0, falling to 0 at γ."""
    margins = np.asarray(margins, dtype=float)
    if np.isnan(margins).any():
        raise ValueError("margins must be numbers, not NaN")
    return np.asarray(np.clip(1 - margins / _checked_margin(gamma), 0, 1))


def stability_bound(
    margin_risk: ArrayLike, beta: float, gamma: float, n: int, m: int, delta: float
) -> Floats:
    """Return Theorem 14's bound (Eq. 43) for a β-uniformly stable learner, with our constants.

    It is R + β/γ + (2β/γ + 1/n + 1/m)√(K ln(1/δ)/2), where R is the γ-margin training risk and
    K = nm/((N − ½)(1 − 1/(2 max(n, m)))). The terms have the orders of those in Eq. 43.
    """
    n, m = checked_sizes(n, m)
    drift = real_in_range("beta", beta, 0, 1e100) / _checked_margin(gamma)
    spread = n * m / (n + m - 0.5) / (1 - 0.5 / max(n, m))
    deviation = (2 * drift + 1 / n + 1 / m) * sqrt(spread * _confidence(delta) / 2)
    return np.asarray(_checked_array("margin_risk", margin_risk, 1) + drift + deviation)


def rademacher_bound(
    margin_risk: ArrayLike, complexity: float, gamma: float, n: int, m: int, delta: float
) -> Floats:
    """Return the bound of §6.1.3: R + tRad/γ + 2(√(32 ln(4e)/3) + √(8 ln(1/δ)/3))/√min(n, m).

    R is the γ-margin training risk, and tRad is ``complexity``.
    """
    n, m = checked_sizes(n, m)
    richness = real_in_range("complexity", complexity, 0, 1e100) / _checked_margin(gamma)
    constant = sqrt(32 * (log(4) + 1) / 3) + sqrt(8 * _confidence(delta) / 3)
    risk = _checked_array("margin_risk", margin_risk, 1)
    return np.asarray(risk + richness + 2 * constant / sqrt(min(n, m)))


def kernel_bound(
    hinge_risk: ArrayLike, complexity: float, gamma: float, n: int, delta: float
) -> Floats:
    """Return Theorem 15's bound for m = n: R + (4 + √(2 ln(1/δ)) + √(comp/(nγ²)))/√n.

    R is the mean hinge loss on the training set, and comp is ``complexity``.
    """
    n, _ = checked_sizes(n, n)
    richness = sqrt(real_in_range("complexity", complexity, 0, 1e100) / n) / _checked_margin(gamma)
    slack = (4 + sqrt(2 * _confidence(delta)) + richness) / sqrt(n)
    return np.asarray(_checked_array("hinge_risk", hinge_risk, 1e100) + slack)


def _checked_array(name: str, values: ArrayLike, high: float) -> Floats:
    array = np.asarray(values, dtype=float)
    # A risk that was averaged in floating point may stray from its range by a rounding error.
    allowed = (array >= -1e-12) & (array <= high + 1e-12)
    if not allowed.all():
        raise ValueError(f"{name} must be from 0 to {high:g}, not {array[~allowed].flat[0]}")
    return np.asarray(np.clip(array, 0, high))


def _checked_chance(name: str, chance: float) -> float:
    return real_in_range(name, chance, 1e-250, 1)


def _checked_margin(gamma: float) -> float:
    return real_in_range("gamma", gamma, 1e-100, 1e100)


def _confidence(delta: float) -> float:
    return -log(_checked_chance("delta", delta))
