import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import entr, rel_entr, softmax
from sklearn.datasets import make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from sslgen.learners import (
    ConsistencyRegularisedClassifier,
    EntropyRegularisedClassifier,
    penalised_softmax,
)
from sslgen.learners.softmax_objectives import mean_entropy, mean_inconsistency, proportion_drift

X = scale(np.random.default_rng(0).normal(size=(50, 4)))
Y = np.where(np.arange(50) < 15, np.arange(50) % 3, -1)
both = pytest.mark.parametrize(
    "learner", [EntropyRegularisedClassifier, ConsistencyRegularisedClassifier]
)


@given(st.integers(0, 10**6), st.integers(2, 4))
def test_penalties_and_gradients_match_their_definitions(seed, classes):
    rng = np.random.default_rng(seed)
    (rows, moved), weights = rng.normal(size=(2, 7, 3)), rng.normal(size=(3, classes))

    def p(features, flat):
        return softmax(features @ flat.reshape(3, -1), axis=1)

    shares = p(rows, -weights).mean(axis=0)
    for objective, plain in (
        (proportion_drift(rows, -weights), lambda w: rel_entr(shares, p(rows, w).mean(0)).sum()),
        (mean_entropy(rows), lambda w: entr(p(rows, w)).sum() / 7),
        (mean_inconsistency(rows, moved), lambda w: np.sum((p(rows, w) - p(moved, w)) ** 2) / 7),
    ):
        value, gradient = objective(weights)
        assert value == pytest.approx(plain(weights))
        np.testing.assert_allclose(gradient.flat, approx_fprime(weights.ravel(), plain), atol=1e-6)


@both
@pytest.mark.parametrize(("weight", "rows"), [(0, 50), (5, 15)])
def test_with_no_weight_or_no_unlabelled_rows_it_is_logistic_regression(learner, weight, rows):
    Z = scale(X[:rows])
    ours = learner(weight=weight, ridge=0.1, kernel="linear", tol=1e-7).fit(Z, Y[:rows])
    theirs = LogisticRegression(C=1 / (2 * 0.1 * 4), tol=1e-10).fit(Z[:15], Y[:15])
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)


def test_entropy_moves_the_boundary_into_the_gap():
    rows = np.r_[np.linspace(-3, -1, 100), np.linspace(1, 3, 100)][:, None]
    truth, y = np.repeat([0, 1], 100), np.full(200, -1)
    y[[99, 199]] = 0, 1
    boundaries = []
    for weight in (0, 1):
        model = EntropyRegularisedClassifier(weight=weight).fit(rows, y)
        grid = np.linspace(-3, 3, 601)
        boundaries.append(grid[model.predict(grid[:, None]).argmax()])
    assert abs(boundaries[1]) < 0.3 < 0.7 < boundaries[0]
    assert model.score(rows, truth) == 1


def test_entropy_does_not_hand_wide_data_to_one_class():
    truth = np.arange(1000) % 2
    rows = np.random.default_rng(0).normal(size=(1000, 400)) + 0.15 * truth[:, None]
    y = np.where(np.arange(1000) < 61, truth, -1)
    model = EntropyRegularisedClassifier()
    assert model.fit(rows, y).score(rows, truth) > 0.8
    assert model.set_params(keep_proportions=False).fit(rows, y).score(rows, truth) < 0.6


def test_consistency_follows_the_moons():
    rows, truth = make_moons(600, noise=0.05, shuffle=False, random_state=0)
    y = np.full(600, -1)
    y[[100, 250, 400, 550]] = 0, 0, 1, 1
    model = ConsistencyRegularisedClassifier(random_state=0)
    assert model.fit(rows, y).score(rows, truth) > 0.97
    assert model.set_params(weight=0).fit(rows, y).score(rows, truth) < 0.9


@pytest.mark.parametrize(
    ("perturb", "message"), [(lambda X, _: X[:2], "shape"), (lambda X, _: X * np.nan, "NaN")]
)
def test_a_bad_perturbation_is_refused(perturb, message):
    with pytest.raises(ValueError, match=message):
        ConsistencyRegularisedClassifier(perturb=perturb).fit(X, Y)


@both
def test_too_many_rows_are_refused(learner, monkeypatch):
    monkeypatch.setattr(penalised_softmax, "MAX_STORED_NUMBERS", 100)
    with pytest.raises(ValueError, match=r"at most \d+ unlabelled rows"):
        learner().fit(X, Y)
