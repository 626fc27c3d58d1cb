"""The local search for wide-margin labellings that S3VM and S4VM share."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sslgen.learners.base import Floats

# The unlabelled rows are brought in gradually, as these shares of their full weight.
_WARM_UP = (0.01, 0.03, 0.1, 0.3, 1.0)


class Separator(NamedTuple):
    """A local minimum of the objective, and how the search for it ended."""

    weights: Floats
    objective: float
    iterations: int
    converged: bool


@dataclass(frozen=True)
class MarginSearch:
    """Minimises ½‖w‖² + Σ cost · max(0, 1 − label · row·w)² over w and the missing labels.

    ``rows`` holds the labelled rows, whose labels are ``signs``, and then the unlabelled.
    """

    rows: Floats
    signs: Floats
    cost: float
    unlabelled_weight: float
    balance: float
    max_iter: int
    tol: float

    @property
    def unlabelled(self) -> Floats:
        return self.rows[len(self.signs) :]

    @cached_property
    def supervised(self) -> Separator:
        """The SVM of the labelled rows. Its objective is convex, so this is the global minimum."""
        alone = replace(self, rows=self.rows[: len(self.signs)], tol=1e-12)
        return alone.descend(np.zeros(self.rows.shape[1]))

    def anneal(self) -> Separator:
        """Descend from the supervised SVM, raising the weight of the unlabelled rows in steps."""
        separator = self.supervised
        for share in _WARM_UP:
            stage = replace(self, unlabelled_weight=share * self.unlabelled_weight)
            separator = stage.descend(separator.weights)
        return separator

    def descend(self, weights: Floats) -> Separator:
        """Alternate between the best labels for the boundary and a Newton step for the labels."""
        scores = self.rows @ weights
        for iteration in range(1, self.max_iter + 1):
            labels = self._best_labels(scores[len(self.signs) :])
            before = self._objective(weights, labels * scores)
            step = self._ridge_fit(labels, inside=labels * scores < 1) - weights
            shift = self.rows @ step
            while (after := self._objective(weights + step, labels * (scores + shift))) > before:
                step, shift = step / 2, shift / 2
            weights, scores = weights + step, scores + shift
            if before - after <= self.tol * after:
                return Separator(weights, after, iteration, converged=True)
        return Separator(weights, after, self.max_iter, converged=False)

    @cached_property
    def _root_costs(self) -> Floats:
        n, m = len(self.signs), len(self.unlabelled)
        costs = self.cost * np.array([1, self.unlabelled_weight * n / max(m, 1)])
        return np.repeat(np.sqrt(costs), [n, m])

    @cached_property
    def _weighted_rows(self) -> Floats:
        return self.rows * self._root_costs[:, None]

    @cached_property
    def _allowed_positives(self) -> tuple[int, int]:
        share, m = np.mean(self.signs > 0), len(self.unlabelled)
        return round(m * (share - self.balance)), round(m * (share + self.balance))

    def _objective(self, weights: Floats, margins: Floats) -> float:
        slack = np.maximum(1 - margins, 0) * self._root_costs
        return float(weights @ weights / 2 + slack @ slack)

    def _best_labels(self, scores: Floats) -> Floats:
        fewest, most = self._allowed_positives
        is_positive = scores > 0
        wanted = np.count_nonzero(is_positive)
        if not fewest <= wanted <= most:
            negatives = len(scores) - (fewest if wanted < fewest else most)
            is_positive[:] = True
            is_positive[np.argpartition(scores, negatives - 1)[:negatives]] = False
        return np.concatenate([self.signs, 2.0 * is_positive - 1])

    def _ridge_fit(self, labels: Floats, inside: NDArray[np.bool_]) -> Floats:
        """The minimiser if the rows inside the margin stayed the same, by the smaller system."""
        rows = self._weighted_rows.compress(inside, axis=0)
        targets = (labels * self._root_costs).compress(inside)
        ridge = np.eye(min(rows.shape)) / 2
        if len(rows) < rows.shape[1]:
            return rows.T @ np.linalg.solve(rows @ rows.T + ridge, targets)  # type: ignore[no-any-return]
        return np.linalg.solve(rows.T @ rows + ridge, targets @ rows)
