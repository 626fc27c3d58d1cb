"""The simulators against each other, a plain loop, and closed forms derived here."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from sslgen import Setting
from sslgen.claims import agree
from sslgen.simulation import Runs, estimate, literal, sample_runs, simulate, simulate_literal

small_settings = st.builds(
    Setting,
    sigma=st.floats(0.01, 100),
    d=st.integers(1, 8),
    n=st.integers(1, 30),
    m=st.integers(1, 30),
    l2=st.floats(0, 10),
    reuse_labelled=st.booleans(),
)
quick = settings(max_examples=30, deadline=None, derandomize=True)


def assert_same_means(first, second):
    for name in Runs._fields:
        one, other = getattr(first, name), getattr(second, name)
        stderr = np.hypot(one.stderr, other.stderr)
        assert agree(one.mean, other.mean, stderr=stderr, atol=1e-12), name


def plain_loop(setting, covariance, rounds, rng):
    """One run from the definitions, with the population replaced by a fresh sample."""
    mu = np.eye(setting.d)[0]
    factor = np.linalg.cholesky(covariance)

    def draw(size):
        y = np.sign(rng.normal(size=size))
        return y[:, None] * mu + rng.normal(size=(size, setting.d)) @ factor.T, y

    def loss(theta, x, y):
        log_density = -((x - y[:, None] * theta) ** 2) / (2 * setting.sigma**2)
        log_density -= np.log(setting.sigma * np.sqrt(2 * np.pi))
        return np.mean(np.log(2) - log_density.sum(axis=1))

    x, y = labelled = draw(setting.n)
    test_x, test_y = draw(50)
    rows = []
    for _ in range(rounds + 1):
        theta = y @ x / len(y) / (1 + setting.sigma**2 * setting.l2)
        train, test = loss(theta, x, y), loss(theta, test_x, test_y)
        error = np.mean(np.sign(test_x @ theta) != test_y)
        rows.append([test - train, train, test, error, theta[0] / np.linalg.norm(theta)])
        x = draw(setting.m)[0]
        y = np.sign(x @ theta)
        if setting.reuse_labelled:
            x, y = np.vstack([labelled[0], x]), np.concatenate([labelled[1], y])
    return rows


@pytest.mark.parametrize("reuse", [False, True])
def test_literal_simulator_follows_the_definitions_for_any_covariance(reuse):
    setting = Setting(sigma=0.8, d=3, n=4, m=9, l2=0.5, reuse_labelled=reuse)
    covariance = np.array([[0.5, 0.4, 0.0], [0.4, 1.5, -0.3], [0.0, -0.3, 0.3]])
    rng = np.random.default_rng(0)
    loop = estimate([plain_loop(setting, covariance, 2, rng) for _ in range(3000)])
    result = simulate_literal(setting, 2, 20_000, rng=1, covariance=covariance)
    for column, name in enumerate(Runs._fields):
        ours = getattr(result, name)
        stderr = np.hypot(ours.stderr, loop.stderr[:, column])
        assert agree(ours.mean, loop.mean[:, column], stderr=stderr), name


@pytest.mark.parametrize("reuse", [False, True])
@pytest.mark.parametrize(
    ("sigma", "d", "n", "m"),
    [(2, 1, 2, 3), (0.6, 2, 3, 11), (1, 3, 2, 1), (1.5, 4, 5, 6), (0.9, 12, 4, 8), (0.01, 3, 3, 7)],
)
def test_reduced_simulator_has_the_literal_means(sigma, d, n, m, reuse):
    setting = Setting(sigma, d, n, m, l2=0.2, reuse_labelled=reuse)
    assert_same_means(simulate(setting, 4, 20_000, 0), simulate_literal(setting, 4, 20_000, 1))


@pytest.mark.parametrize("reuse", [False, True])
def test_reduced_simulator_has_the_literal_law_across_rounds(reuse):
    setting = Setting(sigma=1.2, d=6, n=5, m=7, reuse_labelled=reuse)
    ours, oracle = (sample_runs(setting, 3, 20_000, 0, literal=flag) for flag in (False, True))
    for statistic in (
        lambda runs: runs.alpha[:, 3],
        lambda runs: runs.alpha[:, 3] - runs.alpha[:, 2],
        lambda runs: runs.population_loss[:, 3],
        lambda runs: runs.population_loss[:, 3] - runs.population_loss[:, 0],
    ):
        assert stats.ks_2samp(statistic(ours), statistic(oracle)).pvalue > 1e-4


@pytest.mark.parametrize("simulator", [simulate, simulate_literal])
def test_supervised_round_matches_equation_12(simulator):
    result = simulator(Setting(sigma=1.3, d=5, n=8, m=1), rounds=0, runs=40_000, rng=0)
    assert agree(result.gen_error.mean, 5 / 8, stderr=result.gen_error.stderr)
    entropy = np.log(2) + 5 * stats.norm(scale=1.3).entropy()
    assert agree(
        result.population_loss.mean, entropy + 5 / 16, stderr=result.population_loss.stderr
    )


def test_standard_error_is_that_of_a_chi_square():
    result = simulate(Setting(d=5, n=8), rounds=0, runs=40_000, rng=0)
    assert result.gen_error.stderr == pytest.approx(np.sqrt(2 * 5 / 40_000) / 8, rel=0.03)


@pytest.mark.parametrize(("d", "m"), [(10**5, 300), (2, 300_001)])
def test_separated_classes_give_d_over_m_at_the_extremes(d, m):
    """With no wrong pseudo-label, a round is supervised learning on m examples."""
    gen_error = simulate(Setting(sigma=0.01, d=d, n=10**7, m=m), 1, 200, rng=0).gen_error
    assert agree(gen_error.mean[1], d / m, stderr=gen_error.stderr[1])
    assert gen_error.stderr[1] < 0.1 * d / m


def test_literal_simulator_may_split_one_run_into_blocks(monkeypatch):
    setting = Setting(sigma=1.0, d=3, n=7, m=11)
    monkeypatch.setattr(literal, "BLOCK", 12)
    assert_same_means(simulate_literal(setting, 1, 1500, 0), simulate(setting, 1, 20_000, 1))


@quick
@given(small_settings, st.booleans())
def test_every_run_is_consistent(setting, is_literal):
    runs = sample_runs(setting, 3, 10, rng=0, literal=is_literal)
    assert np.isfinite(runs).all()
    assert np.all(np.abs(runs.alpha) <= 1 + 1e-15)
    np.testing.assert_allclose(runs.error_rate, stats.norm.sf(runs.alpha / setting.sigma))
    np.testing.assert_allclose(runs.training_loss + runs.gen_error, runs.population_loss)


@quick
@given(small_settings, st.booleans())
def test_penalty_changes_no_prediction(setting, is_literal):
    penalised = sample_runs(setting, 3, 10, rng=0, literal=is_literal)
    plain = sample_runs(replace(setting, l2=0), 3, 10, rng=0, literal=is_literal)
    np.testing.assert_array_equal(penalised.error_rate, plain.error_rate)
