"""G against the paper's double integral, and the two bounds against the gen-error."""

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import ndtr

from sslgen import Setting, theory


def panel_rule(low, high, width=0.5):
    nodes, weights = np.polynomial.legendre.leggauss(12)
    edges = np.linspace(low, high, int((high - low) / width) + 2)
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (1 + nodes)).ravel(), (half * weights).ravel()


def equation_56(alpha, sigma):
    """The double integral of App. E, over the coordinates along and across the teacher."""
    along, across = 2 * alpha / sigma, 2 * np.sqrt((1 - alpha) * (1 + alpha)) / sigma
    u, du = panel_rule(-alpha / sigma, 9 + abs(along))
    v, dv = panel_rule(-9 - across, 9)
    own = -(u[:, None] ** 2 + v**2) / 2
    other = -((u[:, None] + along) ** 2 + (v + across) ** 2) / 2
    return du @ ((np.exp(own) + np.exp(other)) * np.logaddexp(0, other - own)) @ dv / (2 * np.pi)


ALPHAS = [-1, -1 + 1e-9, -0.9, -0.3, 0, 1e-9, 0.2, 0.9, 0.999, 1 - 1e-6, 1 - 1e-12, 1]


@pytest.mark.parametrize("sigma", [0.1, 0.3, 0.6, 1, 3, 20, 100])
def test_g_equals_the_papers_double_integral(sigma):
    expected = [equation_56(alpha, sigma) for alpha in ALPHAS]
    np.testing.assert_allclose(theory.pseudo_label_kl(ALPHAS, sigma), expected, rtol=0, atol=1e-11)


@pytest.mark.parametrize("sigma", [0.04, 0.1, 0.6, 100])
def test_g_keeps_its_relative_accuracy_when_tiny(sigma):
    def scaled(u):
        z = u * sigma**2 / 2
        density = mpmath.npdf(z, 1, sigma) + mpmath.npdf(-z, 1, sigma)
        return mpmath.log1p(mpmath.exp(-u)) * density / mpmath.npdf(0, 1, sigma)

    area = mpmath.quad(scaled, [0, 0.01, 0.1, 1, 5, 20, 100])
    expected = float(area * mpmath.npdf(0, 1, sigma) * sigma**2 / 2)
    assert theory.pseudo_label_kl(1, sigma) == pytest.approx(expected, rel=1e-11, abs=0)


def test_g_is_the_log_loss_of_pseudo_labels_in_seven_dimensions():
    rng = np.random.default_rng(0)
    teacher, sigma = np.full(7, 7**-0.5), 0.8
    x = sigma * rng.normal(size=(200_000, 7)) + np.eye(7)[0]
    surprise = np.logaddexp(0, -2 * np.sign(x @ teacher) * x[:, 0] / sigma**2)
    gap = surprise.mean() - theory.pseudo_label_kl(teacher[0], sigma)
    assert abs(gap) < 4 * surprise.std() / np.sqrt(len(x))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.floats(0.01, 100))
def test_g_is_finite_non_negative_and_decreasing(sigma):
    values = theory.pseudo_label_kl(np.linspace(-1, 1, 201).reshape(3, 67), sigma)
    assert values.shape == (3, 67)
    assert np.isfinite(values).all() and (values >= 0).all()
    assert (np.diff(values.ravel()) <= 0).all()


@pytest.mark.parametrize("d", [1, 2, 50, 10**5])
def test_the_box_is_left_with_a_third_of_delta(d):
    box = theory.truncation(Setting(sigma=2, d=d, n=1), delta=0.06)
    assert 1 - (1 - 2 * ndtr(-box.r / 2)) ** d == pytest.approx(0.02)
    assert box.c == box.r


def test_c_covers_the_mean_of_every_student():
    alpha = np.linspace(-1, 1, 101)
    distance = np.hypot(theory.mean_along(alpha, 0.6) - 1, theory.mean_across(alpha, 0.6))
    assert distance.max() < theory.truncation(Setting(n=10**6)).c


@pytest.mark.parametrize("d", [1, 2, 50])
def test_theorem_7_matches_an_average_over_sampled_starts(d):
    setting = Setting(sigma=1.5, d=d, n=5)
    start = np.random.default_rng(d).normal(size=(40_000, d)) * 1.5 / np.sqrt(5) + np.eye(d)[0]
    alpha = start[:, 0] / np.linalg.norm(start, axis=1)
    width = theory.truncation(setting).width
    bound = theory.gen_error_bound(setting, 3, epsilon=0.01)
    assert bound[0] == pytest.approx(np.sqrt(width**2 * d / 4 * np.log(5 / 4)))
    for t in (1, 3):
        kl = theory.pseudo_label_kl(theory.next_correlation(alpha, 1.5, t - 1), 1.5)
        terms = width * np.sqrt((kl + 0.01) / 2)
        assert abs(terms.mean() - bound[t]) < 4 * terms.std() / 200


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.floats(0.01, 100), st.integers(1, 10**5), st.integers(1, 10**4), st.integers(1, 10**9))
def test_both_bounds_cover_the_gen_error(sigma, d, n, m):
    setting = Setting(sigma, d, n, m)
    size = np.abs(theory.gen_error(setting, 4, method="mean-field"))
    assert (size <= theory.untruncated_bound(setting, 4) * (1 + 1e-9) + 1e-10).all()
    assert (size <= theory.gen_error_bound(setting, 4)).all()


def test_dropping_epsilon_is_not_safe_at_small_sigma():
    setting = Setting(sigma=0.1)
    truth = theory.gen_error(setting, 2, method="mean-field")[2]
    assert theory.gen_error_bound(setting, 2, epsilon=0)[2] < truth
    assert truth < theory.gen_error_bound(setting, 2)[2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: theory.pseudo_label_kl(1.01, 0.6), "alpha"),
        (lambda: theory.pseudo_label_kl([0.5, np.nan], 0.6), "alpha"),
        (lambda: theory.pseudo_label_kl(0.5, 0), "sigma"),
        (lambda: theory.gen_error_bound(Setting(l2=1)), "l2=0"),
        (lambda: theory.untruncated_bound(Setting(reuse_labelled=True)), "reuse_labelled"),
        (lambda: theory.gen_error_bound(Setting(), -1), "rounds"),
        (lambda: theory.gen_error_bound(Setting(), delta=0), "delta"),
        (lambda: theory.gen_error_bound(Setting(), epsilon=-1), "epsilon"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
