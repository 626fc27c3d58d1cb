"""Least squares on the labelled rows, to which a learner adds a quadratic penalty of its own."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from sslgen.learners.base import Floats, ProbabilisticClassifier, Sample, ScoringClassifier
from sslgen.validation import real_in_range


def normal_equations(
    features: Floats, sample: Sample, ridge: float, balance_classes: bool
) -> tuple[Floats, Floats]:
    """Both sides of the equations of ridge regression on the class indicators.

    The last feature is the constant, and is not penalised.
    """
    shrinkage = np.full(features.shape[1], real_in_range("ridge", ridge, 1e-8, 1e6))
    shrinkage[-1] = 0
    shares = 1 / np.bincount(sample.y)[sample.y] if balance_classes else np.ones(len(sample.y))
    weighted = features.T * (shares / shares.sum())
    return weighted @ features + np.diag(shrinkage), weighted @ sample.one_hot


def solve(matrix: Floats, right_side: Floats) -> Floats:
    """Solve positive definite equations."""
    return cho_solve(cho_factor(matrix), right_side)  # type: ignore[no-any-return]


class IndicatorClassifier(ScoringClassifier, ProbabilisticClassifier):
    """A classifier whose scores are least-squares fits to the class indicators, and sum to one."""

    def _predict_proba(self, X: Floats) -> Floats:
        positive = np.maximum(self._scores(X), 0)
        return positive / positive.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]
