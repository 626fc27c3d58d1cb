from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sslgen import Setting, simulation, theory
from sslgen.claims import agree, frequency_agrees

CURVES = {
    "gen_error": theory.gen_error,
    "population_loss": theory.population_loss,
    "error_rate": theory.error_rate,
    "alpha": theory.mean_alpha,
}


@pytest.mark.parametrize(
    "setting",
    [
        Setting(1.5, 1, 2, 20, reuse_labelled=True),
        Setting(1.5, 2, 3, 20),
        Setting(1.5, 2, 10, 20, l2=0.3, reuse_labelled=True),
        Setting(1.0, 3, 2, 20, reuse_labelled=True),
        Setting(1.0, 12, 5, 25, l2=1.0),
        Setting(1.2, 12, 8, 20, reuse_labelled=True),
    ],
    ids=repr,
)
def test_every_curve_matches_the_literal_procedure(setting):
    result = simulation.simulate_literal(setting, rounds=6, runs=12_000, rng=0)
    for name, curve in CURVES.items():
        mean, stderr = getattr(result, name).mean, getattr(result, name).stderr
        assert agree(curve(setting, 6), mean, stderr=stderr, atol=1e-3), name


@pytest.mark.parametrize("reuse", [False, True])
def test_it_meets_its_tolerance_where_the_noiseless_iteration_does_not(reuse):
    setting = Setting(1.5, 50, 10, 100, reuse_labelled=reuse)
    simulated = simulation.simulate(setting, rounds=30, runs=20_000, rng=1).gen_error
    tolerance = {"expected": simulated.mean, "stderr": simulated.stderr, "rtol": 0.005}
    assert agree(theory.gen_error(setting, 30), **tolerance)
    assert not agree(theory.gen_error(setting, 30, "mean-field"), **tolerance)


def test_noise_flips_signs():
    setting, runs = Setting(1.0, 20, 4, 30), 10_000
    wrong = np.sum(simulation.sample_runs(setting, 6, runs, rng=2, literal=True).alpha < 0, axis=0)
    assert frequency_agrees(wrong, runs, theory.wrong_sign_probability(setting, 6))
    noiseless = theory.wrong_sign_probability(setting, 6, "mean-field")
    assert not frequency_agrees(wrong, runs, noiseless)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.floats(-2, 2), st.floats(0, 4), st.floats(0, 7), st.booleans())
def test_unlimited_data_gives_the_noiseless_iteration(log_sigma, log_d, log_n, reuse):
    setting = Setting(10**log_sigma, round(10**log_d), round(10**log_n), 10**9, 0, reuse)
    noiseless = theory.gen_error(setting, 6, "mean-field")
    np.testing.assert_allclose(theory.gen_error(setting, 6), noiseless, rtol=2e-3, atol=5e-4)


def test_a_curve_repeats_exactly_and_extends_a_shorter_one():
    setting = Setting(2.0, 9, 4, 60, reuse_labelled=True)
    first = theory.gen_error(setting, 4)
    theory.gen_error(Setting(), 3)
    np.testing.assert_array_equal(theory.gen_error(setting, 7)[:5], first)


def test_tiny_m_is_exact_for_one_round_and_refused_after():
    setting = Setting(1.0, 3, 2, m=1)
    simulated = simulation.simulate_literal(setting, rounds=1, runs=100_000, rng=3).gen_error
    assert agree(theory.gen_error(setting, 1), simulated.mean, stderr=simulated.stderr)
    too_few = replace(setting, m=theory.SMALLEST_M - 1)
    for curve, rounds in [(theory.gen_error, 2), (theory.error_rate, 1)]:
        with pytest.raises(ValueError, match=r"m ≥ 20, not 19; simulation\.simulate"):
            curve(too_few, rounds)


@pytest.mark.parametrize("setting", [Setting(3.0), Setting(1.0, 30, 5, 40, reuse_labelled=True)])
def test_best_l2_minimises_the_population_loss(setting):
    best = theory.best_l2(setting, 3)[3]
    below, at, above = (
        theory.population_loss(replace(setting, l2=best * scale), 3)[3] for scale in (0.99, 1, 1.01)
    )
    assert at < min(below, above)


def test_a_negative_gen_error_calls_for_no_penalty():
    setting = Setting(d=50)
    assert theory.gen_error(setting, 1)[1] < 0
    assert theory.best_l2(setting, 1)[1] == 0


def test_rounding_does_not_carry_the_mean_correlation_past_one():
    assert theory.mean_alpha(Setting(sigma=0.2, d=1, n=1000), rounds=1).max() == 1
