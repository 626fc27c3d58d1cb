import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from sslgen.survey.reweighting import FiniteLogistic

FEATURES = np.c_[np.ones(5), np.linspace(-1, 1, 5)]
MARGINAL = np.array([0.1, 0.3, 0.2, 0.25, 0.15])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.floats(0.01, 0.99), min_size=5, max_size=5))
def test_the_best_fit_is_stationary_and_reweighting_never_adds_variance(positive):
    problem = FiniteLogistic(FEATURES, MARGINAL, positive)
    residual = MARGINAL * (expit(FEATURES @ problem.best) - positive)
    np.testing.assert_allclose(residual @ FEATURES, 0, atol=1e-12)
    limit = problem.asymptotic_covariances()
    assert np.linalg.eigvalsh(limit.supervised - limit.reweighted).min() > -1e-9


def test_a_correct_model_gives_the_inverse_fisher_information_both_ways():
    positive = expit(FEATURES @ [0.3, 2])
    limit = FiniteLogistic(FEATURES, MARGINAL, positive).asymptotic_covariances()
    information = FEATURES.T * MARGINAL * positive * (1 - positive) @ FEATURES
    np.testing.assert_allclose(limit.supervised, np.linalg.inv(information))
    np.testing.assert_allclose(limit.reweighted, limit.supervised)


@pytest.mark.parametrize("fit", ["supervised", "reweighted"])
def test_simulation_approaches_the_limit(fit):
    problem = FiniteLogistic(FEATURES, MARGINAL, [0.9, 0.05, 0.1, 0.95, 0.8])
    estimates = getattr(problem.simulate(10**6, repeats=20_000, rng=0), fit)
    limit = getattr(problem.asymptotic_covariances(), fit)
    np.testing.assert_allclose(10**6 * np.cov(estimates.T), limit, atol=0.04 * limit.max())


def test_bad_problems_are_refused():
    with pytest.raises(ValueError, match="no finite maximum"):
        FiniteLogistic(FEATURES, MARGINAL, [0.5] * 5).simulate(3, repeats=100, rng=0)
    with pytest.raises(ValueError, match="sum to one"):
        FiniteLogistic(FEATURES, 2 * MARGINAL, [0.5] * 5)
    with pytest.raises(ValueError, match="strictly between"):
        FiniteLogistic(FEATURES, MARGINAL, [0, 0, 0, 1, 1])
    with pytest.raises(ValueError, match="independent columns"):
        FiniteLogistic(np.ones((5, 2)), MARGINAL, [0.5] * 5)
