import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sslgen.learners import VersionSpaceCentre


def interval(low, high):
    return lambda X: (low <= X[:, 0]) & (X[:, 0] < high)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6), low=st.integers(1, 4), high=st.integers(5, 8))
def test_no_rule_that_fits_has_a_smaller_worst_case(seed, low, high):
    rules = [interval(a, b) for a in range(9) for b in range(a, 10)]
    X = np.r_[0, 4, np.random.default_rng(seed).integers(10, size=21)][:, None]
    truth = interval(low, high)(X)
    model = VersionSpaceCentre(hypotheses=rules).fit(X, np.r_[truth[:3], np.full(20, -1)])
    fitting = [rule(X[3:]) for rule in rules if np.array_equal(rule(X[:3]), truth[:3])]
    worst = [max(np.mean(f != g) for g in fitting) for f in fitting]
    assert model.training_error_ == 0
    assert (model.radius_, model.diameter_) == pytest.approx((min(worst), max(worst)))
    assert np.mean(model.transduction_[3:] != truth[3:]) <= model.radius_


def test_a_threshold_that_fits_is_found_between_the_quantiles():
    X = np.random.default_rng(0).normal(size=(1000, 3))
    y = np.r_[X[:500, 2] < 0.123, np.full(500, -1)]
    assert VersionSpaceCentre(n_thresholds=2).fit(X, y).training_error_ == 0


def test_without_unlabelled_rows_it_minimises_the_training_error():
    model = VersionSpaceCentre().fit(np.arange(6)[:, None], [0, 1, 0, 0, 1, 1])
    assert model.predict(np.arange(6)[:, None]).tolist() == [0, 0, 0, 0, 1, 1]
    assert model.training_error_ == pytest.approx(1 / 6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"hypotheses": [interval(1, 2)] * 5001}, "at most 5,000 can be compared"),
        ({"hypotheses": [interval(1, 2)] * 500_001}, "from 1 to 500,000"),
        ({"n_thresholds": 300_000}, "more than 500,000 hypotheses"),
        ({"hypotheses": [lambda X: X[:, 0]]}, "one boolean per row"),
    ],
)
def test_it_refuses_what_it_cannot_enumerate(arguments, message):
    with pytest.raises(ValueError, match=message):
        VersionSpaceCentre(**arguments).fit([[0], [1], [2]], [0, 1, -1])
