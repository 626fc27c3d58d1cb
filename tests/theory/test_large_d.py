from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sslgen import Setting, simulation, theory


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.floats(0.3, 5), st.integers(100, 10**5))
def test_steady_alpha_is_a_fixed_point_and_is_positive_above_the_collapse(sigma, m):
    setting = Setting(sigma, d=1000, m=m)
    alpha = theory.steady_alpha(setting)
    j, k = theory.mean_along(alpha, sigma), theory.mean_across(alpha, sigma)
    assert j / np.sqrt(j**2 + k**2 + 1000 * sigma**2 / m) == pytest.approx(alpha, abs=1e-9)
    assert (alpha > 0) == (m > theory.collapse_m(setting))


@pytest.mark.parametrize("m", [2000, 8000])
def test_simulation_settles_at_steady_alpha(m):
    setting = Setting(1.0, d=8000, n=5000, m=m)
    alpha = simulation.simulate(setting, rounds=40, runs=100, rng=0).alpha.mean[-1]
    assert alpha == pytest.approx(theory.steady_alpha(setting), abs=0.02)


@pytest.mark.parametrize("reuse", [False, True])
def test_the_first_round_breaks_even_at_break_even_m(reuse):
    setting = Setting(1.5, d=10_000, n=5000, reuse_labelled=reuse)
    even = theory.break_even_m(setting)
    for scale, direction in [(0.95, 1), (1.05, -1)]:
        change = np.diff(theory.error_rate(replace(setting, m=round(scale * even)), 1))
        assert np.sign(change) == direction


def test_reuse_always_helps_a_teacher_that_is_right_three_times_in_four():
    assert theory.break_even_m(Setting(0.6, d=500, n=100, reuse_labelled=True)) == 0
