import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import LinearSVC

from sslgen.learners import DecisionSetClassifier, DecisionSetRegressor


def bands(size, margin):
    rng = np.random.default_rng(0)
    side = rng.choice([-1, 1], size)
    X = np.c_[rng.random(size), side * rng.uniform(margin / 2, 0.5, size)]
    return X, np.where(np.abs(X[:, 1]) < -margin / 2, 0, side)


def hidden(y, n, mark=np.nan):
    return np.where(np.arange(len(y)) < n, y, mark)


@pytest.mark.parametrize(
    ("margin", "count", "agreement"), [(0.1, 2, 1), (0, 1, 0), (-0.3, 3, 0.75)]
)
def test_gaps_and_jumps_are_found_and_nothing_else(margin, count, agreement):
    X, sets = bands(16_000, margin)
    found = DecisionSetRegressor(random_state=0).fit(X, hidden(sets, 5)).apply(X)
    assert np.sum(np.bincount(found) > 800) == count
    assert adjusted_rand_score(sets, found) >= agreement


def test_each_set_gets_its_own_fit():
    X, side = bands(2000, 0.2)
    target = side * X[:, 0]
    model = DecisionSetRegressor(LinearRegression(), random_state=0).fit(X, hidden(target, 20))
    np.testing.assert_allclose(model.predict(X), target, atol=1e-9)


def test_each_set_may_hold_different_classes():
    X, side = bands(2000, 0.2)
    truth = np.where(side < 0, 1, 2 * (X[:, 0] > 0.5))
    model = DecisionSetClassifier(random_state=0).fit(X, hidden(truth, 60, -1))
    assert model.score(X, truth) > 0.95
    assert np.all(model.predict_proba(X)[:, 1] == (side < 0))


def test_a_set_with_too_few_labels_uses_them_all():
    X, _ = bands(2000, 0.2)
    base = KNeighborsRegressor(8)
    model = DecisionSetRegressor(base, min_labels=10, random_state=0).fit(X, hidden(X[:, 0], 10))
    np.testing.assert_allclose(model.predict(X), base.fit(X[:10], X[:10, 0]).predict(X))


def test_without_unlabelled_rows_it_is_the_estimator():
    X, side = bands(200, 0.2)
    np.testing.assert_allclose(
        DecisionSetClassifier(LogisticRegression()).fit(X, side > 0).predict_proba(X),
        LogisticRegression().fit(X, side > 0).predict_proba(X),
    )


def test_an_estimator_without_probabilities_is_refused():
    X, side = bands(50, 0.2)
    with pytest.raises(ValueError, match="must have predict_proba"):
        DecisionSetClassifier(LinearSVC()).fit(X, side > 0)
