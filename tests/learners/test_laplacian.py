import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_breast_cancer, make_circles
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import scale

from sslgen.learners import LaplacianLeastSquares, laplacian

X = scale(np.random.default_rng(0).normal(size=(60, 4)))
TRUTH = np.arange(60) % 3
Y = np.where(np.arange(60) < 11, TRUTH, -1)


def test_matches_the_dense_equations_of_the_representer_theorem():
    squares = cdist(X, X, "sqeuclidean") / 4
    kernel, edges = np.exp(-2 * squares), np.zeros((60, 60))
    np.put_along_axis(edges, squares.argsort(axis=1)[:, 1:6], 1, axis=1)
    graph = np.diag((edges + edges.T).sum(axis=1)) - edges - edges.T
    shown = np.diag(Y >= 0) / 11
    penalty = 0.7 * graph / np.sum(edges * squares)
    # Stationarity in the coefficients, which sum to zero because the intercept is free.
    top = np.c_[(shown + penalty) @ kernel + 0.01 * np.eye(60), shown.sum(axis=1)]
    system = np.r_[top, [[1] * 60 + [0]]]
    solution = np.linalg.solve(system, np.r_[shown @ np.eye(3)[TRUTH], np.zeros((1, 3))])
    model = LaplacianLeastSquares(
        weight=0.7, ridge=0.01, n_neighbours=5, gamma=2, balance_classes=False
    ).fit(X, Y)
    np.testing.assert_allclose(
        model.decision_function(X), kernel @ solution[:-1] + solution[-1], atol=1e-8
    )


def test_without_unlabelled_rows_it_is_ridge_regression():
    rows, y = scale(X[:11]), Y[:11]
    ours = LaplacianLeastSquares(kernel="linear", ridge=0.1).fit(rows, y)
    theirs = RidgeClassifier(alpha=0.1 * 11 * 4, class_weight="balanced").fit(rows, y)
    np.testing.assert_allclose(2 * ours.decision_function(X) - 1, theirs.decision_function(X))


@pytest.mark.parametrize("rows_per_graph", [20_000, 400])
def test_the_graph_separates_rings_that_two_labels_cannot(rows_per_graph, monkeypatch):
    monkeypatch.setattr(laplacian, "ROWS_PER_GRAPH", rows_per_graph)
    rings, truth = make_circles(1200, noise=0.03, factor=0.5, shuffle=False, random_state=0)
    y = np.full(1200, -1)
    y[[0, 900]] = 0, 1
    model = LaplacianLeastSquares(random_state=0)
    assert model.fit(rings, y).score(rings, truth) > 0.98
    assert model.set_params(weight=0).fit(rings, y).score(rings, truth) < 0.7


def test_the_units_of_the_features_do_not_matter():
    rows, truth = load_breast_cancer(return_X_y=True)
    y = np.where(np.arange(len(rows)) % 25 == 0, truth, -1)
    raw, scaled = (LaplacianLeastSquares(random_state=0).fit(Z, y) for Z in (rows, scale(rows)))
    np.testing.assert_array_equal(raw.transduction_, scaled.transduction_)
    assert raw.score(rows, truth) > 0.9


@pytest.mark.parametrize(
    "bad",
    [{"kernel": "poly"}, {"gamma": "wide"}, {"n_centres": 5000}, {"weight": -1}, {"ridge": 0}],
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        LaplacianLeastSquares(**bad).fit(X, Y)
