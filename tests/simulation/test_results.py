"""How estimates are pooled and printed."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from sslgen.simulation import Estimate
from sslgen.simulation.results import Moments


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(1, 39), st.floats(-1e6, 1e6))
def test_pooling_keeps_the_spread_under_a_large_offset(cut, offset):
    noise = np.random.default_rng(0).normal(size=40)
    first, second = (Moments.of(part + offset, axis=0) for part in np.split(noise, [cut]))
    pooled = first.merge(second)
    assert pooled.mean == pytest.approx(offset + noise.mean(), abs=1e-8)
    assert pooled.stderr == pytest.approx(stats.sem(noise), rel=1e-8)


def test_an_estimate_prints_no_digit_beyond_its_uncertainty():
    values = Estimate(np.array([-0.13582, 1234.56, 1.0]), np.array([0.0013, 27.0, 0.0]))
    assert str(values[:2]) == "-0.136 ± 0.001, 1235 ± 27"
    assert str(values[2]) == "1.00000000 ± 0.00000000"
