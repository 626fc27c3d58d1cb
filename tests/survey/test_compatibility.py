from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sslgen.survey.compatibility import FiniteProblem, finite_class_sizes, intervals, vc_sizes

JOINT = np.array([[0.3, 0.05], [0.02, 0.08], [0.1, 0.25], [0.15, 0.05]])


def test_an_interval_is_incompatible_beside_its_boundaries():
    problem = intervals(JOINT)
    middle = problem.predictions.tolist().index([0, 0, 1, 0])
    assert len(problem.risks) == 10
    assert problem.incompatibility[middle].tolist() == [0, 1, 1, 1]
    assert problem.risks[middle] == pytest.approx(0.05 + 0.08 + 0.1 + 0.05)


@pytest.mark.parametrize("threshold", [0.5, 1.0])
def test_simulation_matches_every_sample(threshold):
    problem, expected = intervals(JOINT), 0.0
    for first, second, u, v in product(range(8), range(8), range(4), range(4)):
        errors = sum(problem.predictions[:, z // 2] != z % 2 for z in (first, second))
        admitted = problem.incompatibility[:, [u, v]].mean(axis=1) <= threshold
        best = admitted & (errors == errors[admitted].min())
        chance = JOINT.flat[first] * JOINT.flat[second] * JOINT[u].sum() * JOINT[v].sum()
        expected += chance * problem.risks[best].mean()
    risks = problem.learnt_risks(2, 2, threshold, repeats=60_000, rng=0)
    assert risks.mean() == pytest.approx(expected, abs=4 * risks.std() / np.sqrt(len(risks)))


def test_a_run_that_admits_no_rule_has_risk_one():
    problem = FiniteProblem(JOINT, np.zeros((1, 4)), np.ones((1, 4)))
    assert problem.learnt_risks(3, 3, 0.5, repeats=2, rng=0).tolist() == [1, 1]


@given(st.integers(1, 10**9), st.floats(0.01, 0.5), st.floats(0.01, 0.5), st.floats(1e-6, 0.5))
def test_finite_sizes_are_the_least_that_the_union_bounds_allow(rules, epsilon, slack, delta):
    n, m = finite_class_sizes(2 * rules, rules, epsilon, slack, delta)
    for size, count, deviation in ((n, rules, epsilon / 2), (m, 2 * rules, slack)):
        now, with_one_fewer = 2 * count * np.exp(-2 * np.array([size, size - 1]) * deviation**2)
        assert now <= delta / 2 * (1 + 1e-9) <= with_one_fewer * (1 + 1e-8)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: vc_sizes(2, 3, 0.1, 0.1, 0.1), "compatible_dimension"),
        (lambda: finite_class_sizes(5, 2, 0, 0.1, 0.1), "epsilon"),
        (lambda: intervals(2 * JOINT), "sum to 1"),
        (lambda: intervals(np.full((400, 2), 1 / 800)), "2 to 300"),
        (lambda: FiniteProblem(JOINT, np.zeros((1, 3)), np.zeros((1, 3))), "rules × points"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
