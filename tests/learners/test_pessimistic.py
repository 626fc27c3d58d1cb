from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import lsq_linear, minimize
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sslgen.learners import (
    EMLinearDiscriminant,
    PessimisticLinearDiscriminant,
    ProjectedLeastSquares,
)
from sslgen.learners.adversary import project_columns_onto_simplex

seeded = settings(max_examples=100, derandomize=True, deadline=None)
stops_early = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def problem(seed, n=8, m=10, d=2, classes=2):
    """Heavy-tailed rows in arbitrary units, with labels that mean nothing."""
    rng = np.random.default_rng(seed)
    X = rng.standard_t(3, size=(n + m, d)) * 10.0 ** rng.uniform(-3, 3, size=d)
    return X, np.r_[np.arange(n) % classes, np.full(m, -1)]


@st.composite
def problems(draw):
    classes = draw(st.integers(2, 3))
    n, m = draw(st.integers(classes, 12)), draw(st.integers(1, 10 if classes == 2 else 6))
    return problem(draw(st.integers(0, 10**6)), n, m, draw(st.integers(1, 8)), classes)


def negative_squared_loss(model, X):
    fitted = X @ model.coef_.T + model.intercept_
    return -((fitted[:, None, :] - np.eye(len(model.classes_))) ** 2).sum(axis=2)


def log_likelihood(model, X):
    return model.predict_joint_log_proba(X)


def gains_under_every_labelling(learner, merit, X, y):
    """Return the fitted model, its gains over its supervised self, and their rounding error."""
    model, supervised = clone(learner).fit(X, y), clone(learner).fit(X[y >= 0], y[y >= 0])
    options = [[label] if label >= 0 else model.classes_ for label in y]
    cells = np.arange(len(y)), np.array(list(product(*options)))
    new, old = merit(model, X)[cells].sum(axis=1), merit(supervised, X)[cells].sum(axis=1)
    return model, new - old, 1e-9 * (1 + np.abs(old).max())


@stops_early
@seeded
@given(problems(), st.sampled_from([1, 3, 2000]))
@pytest.mark.parametrize(
    ("learner", "merit"),
    [
        (PessimisticLinearDiscriminant, log_likelihood),
        (ProjectedLeastSquares, negative_squared_loss),
    ],
)
def test_no_labelling_makes_it_worse_even_if_stopped_early(learner, merit, data, max_iter):
    model, gains, rounding = gains_under_every_labelling(learner(max_iter=max_iter), merit, *data)
    assert gains.min() >= -rounding
    assert model.worst_case_gain_ == pytest.approx(gains.min(), abs=rounding)


def test_em_breaks_the_guarantee_where_the_pessimist_gains():
    def worst(learner):
        return [
            gains_under_every_labelling(learner, log_likelihood, *problem(seed))[1].min()
            for seed in range(20)
        ]

    assert min(worst(EMLinearDiscriminant())) < -1
    assert min(worst(PessimisticLinearDiscriminant())) > 0


def test_self_training_breaks_the_least_squares_guarantee():
    worst = []
    for seed in range(20):
        X, y = problem(seed)
        supervised = ProjectedLeastSquares().fit(X[:8], y[:8])
        retrained = ProjectedLeastSquares().fit(X, np.r_[y[:8], supervised.predict(X[8:])])
        gain = negative_squared_loss(retrained, X) - negative_squared_loss(supervised, X)
        worst.append(gain[np.arange(8), y[:8]].sum() + gain[8:].min(axis=1).sum())
    assert min(worst) < -1


@pytest.mark.parametrize("seed", range(3))
def test_pessimistic_lda_solves_the_max_min_problem_stated_directly(seed):
    X, y = problem(seed, d=1, m=4)
    x = X[:, 0] / X.std()
    model = PessimisticLinearDiscriminant(tol=1e-10).fit(x[:, None], y)
    baseline = log_likelihood(clone(model).fit(x[:8, None], y[:8]), x[:, None])

    def gains(variables):
        logit, means, log_variance = variables[0], variables[1:3], variables[3]
        spread = (x[:, None] - means) ** 2 / np.exp(log_variance) + log_variance + np.log(2 * np.pi)
        return -np.logaddexp(0, [logit, -logit]) - spread / 2 - baseline

    best = minimize(
        lambda v: -gains(v)[np.arange(8), y[:8]].sum() - v[4:].sum(),
        np.zeros(8),
        constraints={"type": "ineq", "fun": lambda v: (gains(v)[8:] - v[4:, None]).ravel()},
        tol=1e-10,
    )
    assert model.worst_case_gain_ == pytest.approx(-best.fun, abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_projection_matches_bounded_least_squares_on_the_hat_matrix(seed):
    X, y = problem(seed, n=5, m=30, d=3)
    design = np.c_[X / X.std(axis=0), np.ones(35)]
    hat = design @ np.linalg.pinv(design)
    supervised = design @ np.linalg.lstsq(design[:5], y[:5])[0]
    soft = lsq_linear(hat[:, 5:], supervised - hat[:, :5] @ y[:5], (0, 1), tol=1e-14).x
    model = ProjectedLeastSquares(alpha=0, tol=1e-13).fit(X, y)
    np.testing.assert_allclose(
        model.decision_function(X), 2 * hat @ np.r_[y[:5], soft] - 1, atol=1e-4
    )


@pytest.mark.parametrize("alpha", [0, 10])
def test_without_unlabelled_rows_it_is_least_squares(alpha):
    X, y = problem(0, n=20, m=0, classes=3)
    reference = make_pipeline(StandardScaler(), Ridge(alpha)).fit(X, np.eye(3)[y])
    scores = ProjectedLeastSquares(alpha=alpha).fit(X, y).decision_function(X)
    np.testing.assert_allclose(scores, reference.predict(X))


def test_the_default_copes_with_as_many_features_as_labels():
    X, truth = load_breast_cancer(return_X_y=True)
    y = np.where(np.arange(len(X)) % 19 == 0, truth, -1)
    assert ProjectedLeastSquares(alpha=0).fit(X, y).score(X, truth) < 0.8
    assert ProjectedLeastSquares().fit(X, y).score(X, truth) > 0.85


@seeded
@given(st.integers(0, 10**6), st.integers(2, 12), st.sampled_from([0.1, 1, 1e12]))
def test_simplex_projection_meets_its_optimality_conditions(seed, classes, scale):
    values = scale * np.random.default_rng(seed).normal(size=(classes, 20))
    nearest = project_columns_onto_simplex(values)
    assert nearest.min() >= 0
    np.testing.assert_allclose(nearest.sum(axis=0), 1)
    residual = values - nearest
    assert np.all((residual.max(axis=0) - residual)[nearest > 0] <= 1e-12 * scale)
