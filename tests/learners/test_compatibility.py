import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sslgen.learners import CompatibleRiskMinimiser

CUTS = np.linspace(-2, 2, 9)


def thresholds(X):
    return np.hstack([X[:, :1] - CUTS, CUTS - X[:, :1]])


@given(st.integers(0, 10**6), st.floats(0.2, 1), st.integers(0, 40))
def test_no_admitted_rule_is_better(seed, threshold, m):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(8 + m, 1)), np.r_[0, 1, rng.integers(2, size=6)]
    rules = [
        (np.sum((scores[:8] > 0) != y), np.sum(np.abs(scores[8:]) < 0.25) / max(m, 1))
        for scores in thresholds(X).T
    ]
    model = CompatibleRiskMinimiser(thresholds, threshold=threshold).fit(X, np.r_[y, [-1] * m])
    assert rules[model.choice_] == min(rule for rule in rules if rule[1] <= threshold)
    np.testing.assert_array_equal(model.predict(X), thresholds(X)[:, model.choice_] > 0)


def test_a_tight_threshold_overrules_the_labels():
    X = np.r_[np.linspace(-2, -0.5, 50), np.linspace(0.5, 2, 50)][:, None]
    y = np.full(100, -1)
    y[[0, 55, 85, 99]] = 0, 0, 1, 1
    model = CompatibleRiskMinimiser(thresholds)
    assert model.fit(X, y).predict([[0.6]]) == 0
    assert model.set_params(threshold=0).fit(X, y).predict([[0.6]]) == 1


def test_the_default_class_finds_a_slanted_gap_in_any_units():
    truth = np.arange(600) % 2
    X = (np.random.default_rng(0).normal(size=(600, 6)) + 2.5 * truth[:, None]) * 10.0 ** np.arange(
        6
    )
    y = np.where(np.arange(600) < 4, truth, -1)
    assert CompatibleRiskMinimiser().fit(X, y).score(X, truth) > 0.98


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"threshold": 0.1, "margin": 100}, "No rule has an unlabelled loss"),
        ({"compatibility": lambda scores: 2 + 0 * scores}, "from 0 to 1"),
        ({"hypotheses": lambda X: X[:, 0]}, "rows × rules"),
        ({"hypotheses": lambda X: np.zeros((len(X), 100_001))}, "number of rules"),
        ({"hypotheses": lambda X: np.zeros((len(X), 100_000))}, "rules × rows"),
    ],
)
def test_bad_classes_and_constraints_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        CompatibleRiskMinimiser(**arguments).fit(np.arange(20_002)[:, None], [0, 1] + [-1] * 20_000)
