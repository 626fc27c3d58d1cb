from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sslgen.survey.margin_losses import MarginProblem


def draw(seed, unlabelled=5):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(4, 2)), np.array([1, 1, -1, -1]), 2 * rng.normal(size=(unlabelled, 2))


def test_squared_loss_matches_ridge_regression_under_each_labelling():
    points, labels, unlabelled = draw(0)
    problem = MarginProblem(points, labels, unlabelled, loss="squared", penalty=0.3)
    ridge = np.linalg.solve(points.T @ points + 0.3 * np.eye(2), points.T @ labels)
    np.testing.assert_allclose(problem.supervised, ridge, atol=1e-10)

    def loss(weights, hidden):
        residuals = np.vstack([points, unlabelled]) @ weights - np.r_[labels, hidden[::-1]]
        return residuals @ residuals + 0.3 * weights @ weights

    rule = np.array([0.2, -0.4])
    gains = [loss(ridge, hidden) - loss(rule, hidden) for hidden in product((-1, 1), repeat=5)]
    np.testing.assert_allclose(problem.gain_by_labelling(rule), gains, atol=1e-8)
    assert problem.guaranteed_gain(rule) == pytest.approx(min(gains))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(0, 8), st.floats(1e-4, 10), st.floats(1e-4, 3))
def test_no_rule_is_safe_under_the_logistic_loss(seed, unlabelled, penalty, reach):
    problem = MarginProblem(*draw(seed, unlabelled), loss="logistic", penalty=penalty)
    rules = problem.supervised + reach * np.random.default_rng(seed).normal(size=(200, 2))
    assert problem.guaranteed_gain(rules).max() < 1e-12


def test_bad_input_is_refused():
    points, labels, unlabelled = draw(0, unlabelled=21)
    with pytest.raises(ValueError, match="loss must"):
        MarginProblem(points, labels, unlabelled, loss="hinge")
    with pytest.raises(ValueError, match="-1 or"):
        MarginProblem(points, [0, 1, 0, 1], unlabelled, loss="squared")
    with pytest.raises(ValueError, match="same columns"):
        MarginProblem(points, labels, unlabelled[:, :1], loss="squared")
    with pytest.raises(ValueError, match="finite"):
        MarginProblem(points * np.nan, labels, unlabelled, loss="squared")
    problem = MarginProblem(points, labels, unlabelled, loss="squared")
    with pytest.raises(ValueError, match="at most 20"):
        problem.gain_by_labelling([0, 0])
    with pytest.raises(ValueError, match="2 finite"):
        problem.guaranteed_gain([0, 0, 0])
