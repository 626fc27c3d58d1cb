import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_swiss_roll

from sslgen.learners import DensitySensitiveRegressor


def test_without_unlabelled_rows_it_is_kernel_regression_tuned_by_leave_one_out():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 2))
    y = np.sin(X[:, 0]) + 0.2 * rng.normal(size=40)
    model = DensitySensitiveRegressor(standardise=False).fit(X, y)
    width = model.bandwidth_ * np.sqrt(X.var(axis=0).mean())
    weights = np.exp(-cdist(X, X, "sqeuclidean") / (2 * width**2))
    np.testing.assert_allclose(model.predict(X), weights @ y / weights.sum(axis=1), atol=1e-9)
    np.fill_diagonal(weights, 0)
    left_out = np.mean((weights @ y / weights.sum(axis=1) - y) ** 2)
    assert model.validation_errors_ == {0: pytest.approx(left_out)}


@pytest.mark.parametrize("alpha", [0, 1, 3])
def test_distances_shrink_along_the_data_and_not_across_gaps(alpha):
    along = np.linspace(0, 1, 400)
    X = np.r_[[[0.1, 0]], np.c_[along, 0 * along], np.c_[along, 0 * along + 0.3]]
    y = np.r_[1.0, np.full(800, np.nan)]
    model = DensitySensitiveRegressor(alphas=[alpha], standardise=False).fit(X, y)
    distances = model.distances([[0.9, 0], [0.1, 0.3]])[:, 0] * np.sqrt(X.var(axis=0).mean())
    # Counts within σ are whole numbers near seven, so the density is only roughly even.
    assert np.log(distances[0] / 0.8) == pytest.approx(-alpha, rel=0.2, abs=1e-9)
    assert distances[1] == pytest.approx(0.3)


def test_validation_uses_the_manifold_only_when_the_target_follows_it():
    X, turn = make_swiss_roll(1500, noise=0.1, random_state=0)
    shown = np.arange(1500) < 40
    model = DensitySensitiveRegressor(random_state=0)
    assert model.fit(X, np.where(shown, turn, np.nan)).score(X, turn) > 0.95
    assert model.validation_errors_[model.alpha_] < model.validation_errors_[0] / 3
    assert model.fit(X, np.where(shown, X[:, 0], np.nan)).alpha_ == 0


@pytest.mark.parametrize("alphas", [[], 2, [-1]])
def test_bad_alphas_are_refused(alphas):
    with pytest.raises(ValueError, match="alphas must be"):
        DensitySensitiveRegressor(alphas=alphas).fit([[0], [1]], [0, 1])


def test_too_many_labels_are_refused():
    with pytest.raises(ValueError, match="labelled rows must be a whole number from 1 to 5,000"):
        DensitySensitiveRegressor().fit(np.zeros((5001, 1)), np.zeros(5001))
