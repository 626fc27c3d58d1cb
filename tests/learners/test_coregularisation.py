import numpy as np
import pandas as pd
import pytest
from scipy.optimize import least_squares
from sklearn.preprocessing import scale

from sslgen.learners import CoRegularisedLeastSquares, LaplacianLeastSquares

X = scale(np.random.default_rng(0).normal(size=(1500, 4)) + np.arange(1500)[:, None] % 2)
Y = np.where(np.arange(1500) < 10, np.arange(1500) % 2, -1)


def test_minimises_the_stated_objective():
    def views(w):
        return X[:, :2] @ w[:2] + w[4], X[:, 2:] @ w[2:4] + w[5]

    def residuals(w):
        first, second = views(w)
        fit = np.r_[first[:10] - Y[:10], second[:10] - Y[:10]] / np.sqrt(10)
        return np.r_[fit, np.sqrt(0.05 * 2) * w[:4], np.sqrt(3 / 1490) * (first - second)[10:]]

    model = CoRegularisedLeastSquares(weight=3, ridge=0.05, kernel="linear").fit(X, Y)
    expected = views(least_squares(residuals, np.zeros(6)).x)
    np.testing.assert_allclose(model.view_scores(X)[..., 1], expected, atol=1e-6)


def test_without_unlabelled_rows_the_views_are_fitted_separately():
    scores = CoRegularisedLeastSquares(kernel="rbf").fit(X[:10], Y[:10]).decision_function(X)
    alone = [
        LaplacianLeastSquares().fit(view[:10], Y[:10]).decision_function(view)
        for view in (X[:, :2], X[:, 2:])
    ]
    np.testing.assert_allclose(scores, np.mean(alone, axis=0), atol=1e-7)


def test_views_may_be_named():
    frame = pd.DataFrame(X, columns=list("abcd"))
    model = CoRegularisedLeastSquares(views=(["d", "a"], [1]), kernel="linear").fit(frame, Y)
    assert [list(view) for view in model.views_] == [[3, 0], [1]]


@pytest.mark.parametrize("views", [([0], []), ([0], [4]), ([0], ["a"]), ([0], [1], [2]), (0, 1)])
def test_bad_views_are_refused(views):
    with pytest.raises(ValueError, match="views must be two non-empty lists"):
        CoRegularisedLeastSquares(views=views).fit(X, Y)
