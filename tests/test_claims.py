import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sslgen import claims
from sslgen.claims import Verdict


@given(st.integers(1, 5000))
def test_the_tolerance_spends_exactly_one_share_of_the_false_alarms(size):
    edge = stats.norm.isf(1e-4 / claims.MOST_RANDOM_CHECKS / size / 2)
    assert claims.agree(np.full(size, 0.999 * edge), 0, stderr=1)
    assert not claims.agree(np.r_[np.zeros(size - 1), -1.001 * edge], 0, stderr=1)


@given(st.integers(1, 2000), st.floats(0, 1), st.floats(0, 1))
def test_frequencies_follow_the_binomial_tails(trials, share, probability):
    count = round(share * trials)
    above = stats.binom.sf(count - 1, trials, probability)
    below = stats.binom.cdf(count, trials, probability)
    floor = claims.FALSE_ALARM
    assert bool(claims.frequency_at_most(count, trials, probability)) == (above >= floor)
    assert bool(claims.frequency_agrees(count, trials, probability)) == (
        2 * min(above, below) >= floor
    )


def test_a_bound_is_one_sided():
    assert claims.at_most([-5, 1], 1)
    assert not claims.at_most([-5, 1.01], 1)


def test_nothing_passes_by_being_nan_or_empty():
    assert not claims.agree([1, np.nan], 1, atol=1)
    assert not claims.agree(1, 1, stderr=np.nan)
    assert not claims.at_most(np.nan, 1)
    assert not claims.frequency_agrees(1, 10, np.nan)
    with pytest.raises(ValueError, match="empty"):
        claims.agree([], [])


def test_verdicts():
    assert claims.judge(True, False) == "holds"
    assert claims.judge(False, True) == "holds-corrected"
    assert claims.judge(False) == "fails"
    assert claims.judge_positive([4, 5], 1) == Verdict.HOLDS
    assert claims.judge_positive([4, -2], 1) == Verdict.INCONCLUSIVE
    assert claims.judge_positive([4, -4], 1) == Verdict.FAILS
    assert [claims.illustrated_if(seen) for seen in (True, False)] == [
        "illustrated",
        "inconclusive",
    ]
