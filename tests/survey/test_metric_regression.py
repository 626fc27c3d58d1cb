from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from sslgen.survey.metric_regression import excess_bound, excess_risk, two_line_distances, validate

METRIC = cdist(*[[[0.0], [1.0], [3.0]]] * 2)
TARGET = np.array([1.0, -0.5, 2.0])


@pytest.mark.parametrize("rate", [0.05, 0.6, 1.0])
def test_crossings_take_the_cheapest_diagonal(rate):
    along = np.arange(10) / 10
    diagonal = np.linspace(0, 1, 20_001)[:, None] * along
    cheapest = np.min(np.hypot(diagonal, 0.2) + rate * (along - diagonal), axis=0)
    np.testing.assert_allclose(two_line_distances(10, 0.2, rate)[0], [*rate * along, *cheapest])


@pytest.mark.parametrize("tau", [0, 1.5, 5])
def test_risk_matches_every_sample(tau):
    risks = []
    for x, signs in product(product(range(3), repeat=3), product([-1, 1], repeat=3)):
        near, y = METRIC[:, x] <= tau, TARGET[list(x)] + 0.4 * np.array(signs)
        risks.append(np.mean((near @ y / np.maximum(near.sum(axis=1), 1) - TARGET) ** 2))
    assert excess_risk(METRIC, TARGET, 0.4, tau, 3) == pytest.approx(np.mean(risks))


def test_one_ball_gives_the_variance_of_a_mean():
    assert excess_risk(METRIC, np.ones(3), 2.0, 5, 100_000) == pytest.approx(4e-5)


@given(st.integers(0, 10**6), st.floats(0, 3), st.floats(0, 2), st.integers(1, 5000))
def test_the_bound_holds_in_any_metric(seed, noise, tau, n):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(12, 2))
    problem = cdist(points, points), rng.normal(size=12), noise, tau, n
    assert excess_risk(*problem) <= excess_bound(*problem)


def test_simulated_candidates_match_their_exact_risks_and_the_best_is_chosen():
    taus = (0, 1.5, 5)
    result = validate(np.greater_equal.outer(taus, METRIC), TARGET, 0.4, 300, repeats=4000, rng=0)
    exact = [excess_risk(METRIC, TARGET, 0.4, tau, 300) for tau in taus]
    np.testing.assert_allclose(result.candidates.mean(axis=0), exact, rtol=0.05)
    np.testing.assert_array_equal(result.chosen, result.candidates[:, 0])


@pytest.mark.parametrize(
    ("distances", "target", "message"),
    [(METRIC + 1, TARGET, "diagonal"), (-METRIC, TARGET, "positive"), (METRIC, [np.nan], "finite")],
)
def test_bad_problems_are_refused(distances, target, message):
    with pytest.raises(ValueError, match=message):
        excess_risk(distances, target, 0.1, 1, 5)
