"""Logistic regression reweighted by a known marginal (§3.1 and Theorem 5 of Mey and Loog)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from sslgen.survey.counting import Floats
from sslgen.validation import integer_in_range

__all__ = ["FiniteLogistic", "Pair"]


@dataclass(frozen=True)
class Pair:
    """One quantity for the supervised fit (Eq. 7) and for the reweighted fit (Eq. 8)."""

    supervised: Floats
    reweighted: Floats


class FiniteLogistic:
    """A distribution on finitely many points, to be fitted by logistic regression.

    Parameters
    ----------
    features : array_like of shape (points, p)
        The features of each point, of full column rank. Include a constant for an intercept.
    marginal : array_like of shape (points,)
        P(x), positive and summing to one.
    positive : array_like of shape (points,)
        P(Y = 1 given x), strictly between 0 and 1. It need not be logistic in the features.

    Attributes
    ----------
    best : ndarray of shape (p,)
        The parameters with the least expected log-loss.

    Examples
    --------
    A constant fits these two points badly, and reweighting removes 64% of its variance.

    >>> limit = FiniteLogistic([[1], [1]], [0.5, 0.5], [0.1, 0.9]).asymptotic_covariances()
    >>> round(limit.supervised.item(), 2), round(limit.reweighted.item(), 2)
    (4.0, 1.44)
    """

    def __init__(self, features: ArrayLike, marginal: ArrayLike, positive: ArrayLike) -> None:
        self.features = np.array(features, dtype=np.float64)
        self.marginal = np.array(marginal, dtype=np.float64)
        self.positive = np.array(positive, dtype=np.float64)
        shape = self.features.shape
        if len(shape) != 2 or not shape[:1] == self.marginal.shape == self.positive.shape:
            raise ValueError("features, marginal and positive must each have one row per point")
        if not np.isfinite(self.features).all() or np.linalg.matrix_rank(self.features) < shape[1]:
            raise ValueError("features must be finite, with linearly independent columns")
        if not ((self.marginal > 0).all() and np.isclose(self.marginal.sum(), 1, rtol=1e-12)):
            raise ValueError("marginal must be positive and sum to one")
        if not ((self.positive > 0) & (self.positive < 1)).all():
            raise ValueError("positive must lie strictly between 0 and 1")
        self.marginal /= self.marginal.sum()
        self.best: Floats = self._fit(self.marginal[None], self.positive[None])[0]

    def asymptotic_covariances(self) -> Pair:
        """Return J⁻¹IJ⁻¹ and J⁻¹HJ⁻¹, the limits of n times the covariance (Eqs. 9–13)."""
        fitted = expit(self.features @ self.best)
        noise = self.positive * (1 - self.positive)
        inverse = np.linalg.inv(self._gram(self.marginal * fitted * (1 - fitted)))
        within = self._gram(self.marginal * noise)
        between = self._gram(self.marginal * (fitted - self.positive) ** 2)
        return Pair(inverse @ (within + between) @ inverse, inverse @ within @ inverse)

    def simulate(self, n: int, *, repeats: int, rng: int | np.random.Generator) -> Pair:
        """Return both fits to each of ``repeats`` samples of size n, as repeats × p arrays.

        A sample is drawn as its table of counts, so the cost does not depend on n.
        """
        n = integer_in_range("n", n, 1, 10**12)
        repeats = integer_in_range("repeats", repeats, 1, 10**7 // self.features.size)
        generator = np.random.default_rng(rng)
        counts = generator.multinomial(n, self.marginal, size=repeats)
        shares = generator.binomial(counts, self.positive) / np.maximum(counts, 1)
        return Pair(self._fit(counts / n, shares), self._fit(self.marginal * (counts > 0), shares))

    def _gram(self, weights: Floats) -> Floats:
        return (self.features.T * weights[..., None, :]) @ self.features

    def _fit(self, weights: Floats, shares: Floats) -> Floats:
        """Run Newton's method on every row of point weights and positive shares at once."""
        theta = np.zeros((len(weights), self.features.shape[1]))
        for _ in range(100):
            fitted = expit(theta @ self.features.T)
            if (fitted * (1 - fitted)).min() < 1e-14:
                break
            gradient = (weights * (fitted - shares)) @ self.features
            try:
                step = np.linalg.solve(
                    self._gram(weights * fitted * (1 - fitted)), gradient[..., None]
                )[..., 0]
            except np.linalg.LinAlgError:
                break
            change = np.abs(step @ self.features.T).max(axis=1, keepdims=True)
            # The curvature is trustworthy only while no logit moves by more than about one.
            theta -= step / np.maximum(change, 1)
            if change.max() < 1e-8:
                return theta
        raise ValueError(
            "A fit has no finite maximum, because its classes are separable or nearly so. "
            "Use a larger n, or probabilities further from 0 and 1"
        )
