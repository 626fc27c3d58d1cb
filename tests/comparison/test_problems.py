import numpy as np
import pytest
from scipy.special import ndtr
from sklearn.linear_model import LogisticRegression

from sslgen.claims import frequency_agrees
from sslgen.comparison import problems


def draw(problem, seed=0, **options):
    return problem(5000, np.random.default_rng(seed), **options)


def test_gaussians_have_their_bayes_error():
    X, y = draw(problems.gaussians, dimension=4)
    assert frequency_agrees(np.sum((X[:, 0] > 0) != y), 5000, ndtr(-1.5))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (problems.gaussians, problems.independent_mechanism),
        (problems.bands, problems.crossed_bands),
    ],
)
def test_twin_problems_share_features_and_not_labels(one, other):
    (X, y), (twin_X, twin_y) = draw(one), draw(other)
    np.testing.assert_array_equal(X, twin_X)
    assert not np.array_equal(y, twin_y)


def test_the_mechanism_keeps_its_steepness_and_changes_direction():
    fits = [LogisticRegression().fit(*draw(problems.independent_mechanism, s)) for s in range(4)]
    slopes = np.vstack([fit.coef_ for fit in fits])
    np.testing.assert_allclose(np.linalg.norm(slopes, axis=1), 3, rtol=0.15)
    assert slopes.std(axis=0).max() > 1


def test_curved_classes_lie_on_their_curves():
    X, y = draw(problems.spheres, dimension=7)
    np.testing.assert_allclose(np.linalg.norm(X, axis=1), 1 + y)
    X, y = draw(problems.moons)
    centres = np.array([[-0.5, -0.25], [0.5, 0.25]])[y]
    assert np.abs(np.linalg.norm(X - centres, axis=1) - 1).max() < 0.4
