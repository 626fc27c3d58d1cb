from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.special import log_expit

from sslgen.survey.information import fisher_information, posterior_shifts

weights = st.lists(st.floats(1e-3, 1e3), min_size=1, max_size=5)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(weights, weights, st.integers(0, 5), st.integers(0, 40))
def test_independent_priors_never_move(marginal, mechanism, labelled, unlabelled):
    assert posterior_shifts(np.outer(marginal, mechanism), labelled, unlabelled).max() < 1e-12


def test_shifts_match_bayes_rule_on_every_sequence():
    prior = np.array([[4.0, 1.0, 2.0], [1.0, 3.0, 9.0]])
    mu, theta = np.array([[1 / 4], [3 / 4]]), np.array([1 / 6, 1 / 2, 5 / 6])
    shifts = posterior_shifts(prior, labelled=2, unlabelled=2)
    for x1, y1, x2, y2, u1, u2 in product((0, 1), repeat=6):
        before = prior
        for x, y in ((x1, y1), (x2, y2)):
            before = before * (mu if x else 1 - mu) * (theta if x == y else 1 - theta)
        after = before * (mu if u1 else 1 - mu) * (mu if u2 else 1 - mu)
        distance = np.abs(before.sum(0) / before.sum() - after.sum(0) / after.sum()).sum() / 2
        assert shifts[x1 + x2, (x1 == y1) + (x2 == y2), u1 + u2] == pytest.approx(distance)
    assert shifts.max() > 0.1


@pytest.mark.parametrize("mean", [0.0, 0.2, 1.0, 3.0, 10.0])
def test_mixture_loses_the_information_in_its_missing_label(mean):
    information = fisher_information(lambda x, y, mu: -((x - y * mu) ** 2) / 2, mean)
    missing, _ = quad(
        lambda x: x**2 * (1 - np.tanh(mean * x) ** 2) * np.exp(-((x - mean) ** 2) / 2), -12, 25
    )
    assert information.labelled == pytest.approx(1)
    assert information.unlabelled == pytest.approx(1 - missing / np.sqrt(2 * np.pi), abs=1e-7)


def test_a_conditional_model_learns_nothing_from_features():
    information = fisher_information(lambda x, y, w: log_expit(w * x * y) - x**2 / 2, 0.0)
    assert information.labelled == pytest.approx(0.25)
    assert information.unlabelled < 1e-15


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: posterior_shifts([1, 2], 1, 1), "table"),
        (lambda: posterior_shifts([[1, 0]], 1, 1), "positive"),
        (lambda: posterior_shifts([[1]], 1000, 1000), "limit"),
        (lambda: fisher_information(lambda x, y, mu: -((x - mu) ** 2), 39), "mass"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
