import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

from sslgen import Setting, theory

REUSE = Setting(sigma=0.5, n=10, m=40, reuse_labelled=True)


@pytest.mark.parametrize(("alpha", "sigma"), [(0.3, 0.6), (-0.8, 2.0), (1.0, 0.3), (0.0, 1.0)])
def test_j_and_k_are_the_mean_of_pseudo_label_times_feature(alpha, sigma):
    margin, beta = stats.norm(alpha, sigma), np.sqrt(1 - alpha**2)
    along_teacher = margin.expect(abs, lb=0) + margin.expect(abs, ub=0)
    across_teacher = beta * (margin.sf(0) - margin.cdf(0))
    j = alpha * along_teacher + beta * across_teacher
    k = beta * along_teacher - alpha * across_teacher
    assert theory.mean_along(alpha, sigma) == pytest.approx(j, abs=1e-9)
    assert theory.mean_across(alpha, sigma) == pytest.approx(k, abs=1e-9)
    assert theory.next_correlation(alpha, sigma) == pytest.approx(j / np.hypot(j, k), abs=1e-9)


@settings(derandomize=True, deadline=None)
@given(st.floats(0, 1), st.floats(0.01, 100))
def test_f_is_odd_and_moves_alpha_away_from_zero(alpha, sigma):
    once = theory.next_correlation([alpha, -alpha], sigma)
    assert once[0] == -once[1]
    assert alpha - 1e-15 <= once[0] <= 1
    twice = theory.next_correlation(alpha, sigma, rounds=2)
    assert twice == pytest.approx(theory.next_correlation(once[0], sigma), abs=1e-12)


def test_g_averages_to_equation_13():
    setting = Setting(sigma=1.2, d=7, n=3, m=30)
    nodes, weights = theory.alpha_quadrature(setting)
    g = theory.gen_error_given_alpha(theory.next_correlation(nodes, 1.2, 3), 1.2, m=30)
    assert weights @ g == pytest.approx(theory.gen_error(setting, 4, "printed")[4], abs=1e-10)
    limit = theory.gen_error_given_alpha(0.4, 1.2)
    assert limit == pytest.approx(theory.gen_error_given_alpha(0.4, 1.2, m=10**9), abs=1e-8)


def test_equation_57_as_printed_loses_the_sign():
    alpha, w, spread = np.linspace(-1, 1, 11), 0.2, 0.5 / np.sqrt(10)
    along = w * (1 - spread) + (1 - w) * theory.mean_along(alpha, 0.5)
    across = w * spread * 2 + (1 - w) * theory.mean_across(alpha, 0.5)
    printed = (1 + across**2 / along**2) ** -0.5
    arguments = {"setting": REUSE, "xi": -1.0, "perp_norm": 2.0}
    ours = theory.next_correlation_with_reuse(alpha, **arguments)
    np.testing.assert_allclose(ours, np.sign(along) * printed)
    assert ours.min() < 0
    ours = theory.next_correlation_with_reuse(alpha, **arguments, printed=True)
    np.testing.assert_allclose(ours, printed)


@pytest.mark.parametrize(("sigma", "d", "n"), [(0.6, 2, 10), (2, 3, 1), (3, 40, 5), (1, 900, 200)])
def test_alpha_follows_a_noncentral_t(sigma, d, n):
    setting, law = Setting(sigma, d, n), stats.nct(d - 1, np.sqrt(n) / sigma)
    statistics = law.ppf([0.05, 0.9])
    ends = statistics / np.sqrt(d - 1 + statistics**2)
    mass, _ = integrate.quad(theory.alpha_density, *ends, args=(setting,))
    assert mass == pytest.approx(0.85, abs=1e-7)
    nodes, weights = theory.alpha_quadrature(setting)
    assert np.all(np.diff(nodes) >= 0)
    assert weights[nodes < 0].sum() == pytest.approx(law.cdf(0), abs=1e-10)


def test_alpha_is_a_sign_in_one_dimension():
    nodes, weights = theory.alpha_quadrature(Setting(sigma=2.0, d=1, n=4))
    np.testing.assert_allclose([nodes, weights], [[-1, 1], stats.norm.cdf([-1, 1])])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: theory.mean_along([0.5, 1.5], 1.0), "alpha .* not 1.5"),
        (lambda: theory.mean_across(np.nan, 1.0), "alpha .* not nan"),
        (lambda: theory.next_correlation("0.5", 1.0), "alpha"),
        (lambda: theory.next_correlation(0.5, 0.0), "sigma"),
        (lambda: theory.next_correlation(0.5, 1.0, rounds=-1), "rounds"),
        (lambda: theory.gen_error_given_alpha(0.5, 1.0, m=0), "m must"),
        (lambda: theory.next_correlation_with_reuse(0.5, REUSE, perp_norm=-1), "perp_norm"),
        (lambda: theory.alpha_density(0.5, Setting(d=1)), "no density"),
        (lambda: theory.gen_error(REUSE, method="meanfield"), "finite-m, mean-field, printed"),
        (lambda: theory.error_rate(REUSE, method="printed"), "finite-m, mean-field, not"),
        (lambda: theory.gen_error(REUSE, rounds=2.5), "rounds"),
        (lambda: theory.steady_alpha(REUSE), "reuse_labelled"),
    ],
)
def test_bad_input_is_refused_by_name(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
