import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sslgen.survey.safety import accuracy_gains, all_labellings, safest_labelling


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 9), st.integers(1, 6), st.sampled_from([1, 1.5, 3]))
def test_the_integer_program_matches_enumeration(seed, m, count, risk_aversion):
    votes = np.random.default_rng(seed).random((count + 1, m)) < 0.5
    baseline, candidates = votes[0], votes[1:]

    def worst(outputs):
        right, was_right = outputs[:, None] == candidates, baseline == candidates
        gain, loss = (right & ~was_right).sum(axis=2), (~right & was_right).sum(axis=2)
        return (gain - risk_aversion * loss).min(axis=1)

    chosen = safest_labelling(candidates, baseline, risk_aversion)
    best = worst(all_labellings(m)).max()
    assert worst(chosen[None]) == best
    assert best > 0 or np.array_equal(chosen, baseline)
    assert np.all((chosen == candidates).sum(axis=1) >= (baseline == candidates).sum(axis=1))


def test_gains_are_differences_in_correct_labels():
    cube, baseline = all_labellings(4), np.array([True, False, False, True])
    assert len(np.unique(cube, axis=0)) == 16
    expected = (cube[:, None] == cube).sum(axis=2) - (baseline == cube).sum(axis=1)
    assert np.array_equal(accuracy_gains(cube, cube, baseline), expected)


@pytest.mark.parametrize("count", [8, 12])
def test_many_points_and_candidates_stay_safe(count):
    votes = np.random.default_rng(0).random((count + 1, 20_000)) < 0.5
    chosen = safest_labelling(votes[1:], votes[0])
    assert accuracy_gains([chosen], votes[1:], votes[0]).min() > 2000


def test_bad_labellings_are_refused():
    with pytest.raises(ValueError, match="booleans, or 0 and 1"):
        safest_labelling([[-1, 1]], [1, 1])
    with pytest.raises(ValueError, match="as long as the baseline"):
        accuracy_gains([[0, 1]], [[0, 1, 1]], [1, 1])
    with pytest.raises(ValueError, match="from 0 to 20"):
        all_labellings(21)
