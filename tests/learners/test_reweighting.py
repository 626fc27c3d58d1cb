import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sslgen.learners import MarginalReweighting


def test_on_a_finite_space_it_minimises_equation_8():
    rng = np.random.default_rng(0)
    x = rng.choice(5, size=3000, p=[0.1, 0.3, 0.2, 0.3, 0.1])
    y = np.r_[rng.random(80) < np.array([0.2, 0.1, 0.8, 0.9, 0.3])[x[:80]], np.full(2920, -1)]
    weights = np.array([np.mean(x == value) / np.sum(x[:80] == value) for value in x[:80]])
    signs = 2 * y[:80] - 1
    theta = minimize(lambda t: weights @ np.logaddexp(0, -signs * (t[0] + t[1] * x[:80])), [0, 0]).x
    model = MarginalReweighting(C=np.inf).fit(x[:, None], y)
    np.testing.assert_allclose(model.sample_weight_, 80 * weights)
    expected = 1 / (1 + np.exp(-theta[0] - theta[1] * x))
    np.testing.assert_allclose(model.predict_proba(x[:, None])[:, 1], expected, atol=1e-4)


@pytest.mark.parametrize("standardise", [True, False])
def test_without_unlabelled_rows_it_is_logistic_regression(standardise):
    X, y = load_iris(return_X_y=True)
    scaler = StandardScaler(with_std=standardise)
    reference = make_pipeline(scaler, LogisticRegression(tol=1e-6)).fit(X, y)
    model = MarginalReweighting(standardise=standardise, random_state=0).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X), reference.predict_proba(X), atol=1e-8)


def test_continuous_features_are_weighted_by_cell():
    X = np.r_[np.linspace(0, 1, 3), np.linspace(9, 10, 3), np.linspace(9, 10, 24)][:, None]
    y = np.r_[0, 0, 1, 0, 1, 1, np.full(24, -1)]
    model = MarginalReweighting(random_state=0).fit(X, y)
    assert model.sample_weight_ == pytest.approx([0.2] * 3 + [1.8] * 3)
