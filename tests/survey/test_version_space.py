import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from sslgen.survey.safety import all_labellings
from sslgen.survey.version_space import centre, centre_risk_bound, disagreement, intervals


def test_intervals_are_the_labellings_with_at_most_one_run():
    cube = all_labellings(6).astype(int)
    runs = (np.diff(cube, prepend=0) == 1).sum(axis=1)
    assert sorted(intervals(6).astype(int).tolist()) == sorted(cube[runs <= 1].tolist())


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 12), st.sampled_from([1, 7, 5000]))
def test_disagreement_is_the_weighted_hamming_distance(seed, count, points):
    rng = np.random.default_rng(seed)
    rules, weights = rng.random((count, points)) < 0.5, rng.random(points)
    distances = cdist(rules, rules, "hamming", w=weights)
    np.testing.assert_allclose(disagreement(rules, weights), distances, atol=1e-12)
    middle = centre(rules, weights)
    assert middle.radius == pytest.approx(distances[middle.index].max())
    assert middle.radius <= middle.diameter <= 2 * middle.radius + 1e-12


def test_the_bound_matches_a_sum_over_all_signs():
    rules, counts = intervals(3), np.array([4, 1, 3])
    seen = np.repeat(rules, counts, axis=1)
    pairs = (seen[:, None] != seen).reshape(-1, 8)
    complexity = 2 * ((2 * all_labellings(8) - 1) @ pairs.T).max(axis=1).mean() / 8
    expected = centre(rules, counts).radius + complexity + 3 * np.sqrt(np.log(40) / 16)
    bound = centre_risk_bound(rules, counts, 0.05, draws=100_000, rng=0)
    assert bound == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("rules", "counts", "message"),
    [
        ([[1, -1]], [1, 1], "booleans"),
        ([[1, 0]], [1], "shapes"),
        ([[1, 0]], [0, 0], "some must be positive"),
        ([[1, 0]], [0.5, 0.5], "whole numbers"),
        (np.zeros((301, 1)), [1], "from 1 to 300"),
    ],
)
def test_bad_input_is_refused(rules, counts, message):
    with pytest.raises(ValueError, match=message):
        centre_risk_bound(rules, counts, 0.05, rng=0)
