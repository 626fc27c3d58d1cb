"""Theorem 3 and Corollary 10 against integrals in other coordinates, with code of their own."""

from dataclasses import replace
from itertools import product

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import ndtr

from sslgen import Setting, theory

CORNERS = list(product([0.05, 20.0], [1, 1000], [1, 10**5]))
INTERIOR = [(0.6, 2, 10), (0.7, 5, 1), (1.0, 2, 1), (20.0, 2, 1), (0.05, 2, 10**5), (3.0, 50, 10)]


def graded_rule(law):
    """Gauss–Legendre panels for a law, halving in width towards zero."""
    low, high = law.ppf(1e-15), law.isf(1e-15)
    near_zero = np.outer([-1, 1], 2.0 ** -np.arange(0, 32))
    edges = np.unique(np.r_[np.linspace(low, high, 13), 0, near_zero.ravel()].clip(low, high))
    x, w = np.polynomial.legendre.leggauss(10)
    half = np.diff(edges)[:, None] / 2
    nodes = (edges[:-1, None] + half * (1 + x)).ravel()
    weights = (half * w).ravel() * law.pdf(nodes)
    return nodes, weights / weights.sum()


def cartesian_curves(setting, rounds):
    """The printed and mean-field gen-errors and the error rate for t ≥ 1, over (ξ₀, ‖μ⊥‖)."""
    sigma, d, n, m, w = setting.sigma, setting.d, setting.n, setting.m, setting.labelled_weight
    along, along_weights = graded_rule(stats.norm(np.sqrt(n) / sigma))
    across, across_weights = graded_rule(stats.chi(d - 1)) if d > 1 else ([0.0], [1.0])
    weights = np.outer(across_weights, along_weights)
    kept = weights > 1e-17
    x0, y0 = (grid[kept] * sigma / np.sqrt(n) for grid in np.meshgrid(along, across))
    x, y, reused, rows = x0, y0, n * setting.reuse_labelled, []
    for _ in range(rounds):
        angle = np.arctan2(y, x)
        alpha = np.cos(angle)
        bump = 2 * sigma / np.sqrt(2 * np.pi) * np.exp(-(alpha**2) / (2 * sigma**2))
        j, k = 1 - 2 * ndtr(-alpha / sigma) + bump * alpha, bump * np.sin(angle)
        x, y = w * x0 + (1 - w) * j, w * y0 + (1 - w) * k
        printed = m * (m - 1) * (j**2 + k**2) - m * (m - reused) * j - reused * m
        exact = x**2 + y**2 - x + (1 - w) ** 2 * (1 + d * sigma**2 - j**2 - k**2) / m
        error = ndtr(-x / np.hypot(x, y) / sigma)
        integrands = [printed / ((reused + m) * sigma) ** 2, exact / sigma**2, error]
        rows.append(np.array(integrands) @ weights[kept])
    return np.array(rows).T


@pytest.mark.parametrize(("m", "reuse"), [(100, False), (100, True), (1, True)])
@pytest.mark.parametrize(("sigma", "d", "n"), CORNERS + INTERIOR)
def test_curves_match_a_cartesian_integral(sigma, d, n, m, reuse):
    setting, rounds = Setting(sigma, d, n, m, reuse_labelled=reuse), 20
    ours = [
        theory.gen_error(setting, rounds, "printed"),
        theory.gen_error(setting, rounds, "mean-field"),
        theory.error_rate(setting, rounds, "mean-field"),
    ]
    expected = cartesian_curves(setting, rounds)
    np.testing.assert_allclose(np.array(ours)[:, 1:], expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize(("sigma", "d", "n"), [(0.6, 2, 10), (0.7, 5, 1), (20, 1000, 1)])
def test_equation_13_matches_multiple_precision(sigma, d, n):
    m, kappa = 1000, mp.sqrt(n) / sigma

    def density(angle):
        centre = kappa * mp.cos(angle)
        radial = mp.exp(-(centre**2) / 4) * mp.pcfd(-d, -centre)
        return mp.sin(angle) ** (d - 2) * mp.exp(-((kappa * mp.sin(angle)) ** 2) / 2) * radial

    def third_round(angle):
        for _ in range(3):
            bump = 2 * sigma * mp.npdf(mp.cos(angle) / sigma)
            j = 2 * mp.ncdf(mp.cos(angle) / sigma) - 1 + bump * mp.cos(angle)
            k = bump * mp.sin(angle)
            angle = mp.atan2(k, j)
        return ((m - 1) * (j**2 + k**2) - m * j) / (m * sigma**2)

    with mp.workdps(25):
        cuts = [mp.pi / 2 * (1 + x) for x in (-1, -0.3, -0.06, 0, 0.06, 0.3, 1)]
        peak = density(mp.pi / 2)
        both = mp.quad(
            lambda angle: density(angle) / peak * mp.mpc(1, third_round(angle)),
            cuts,
            method="gauss-legendre",
            maxdegree=4,
        )
    ours = theory.gen_error(Setting(sigma, d, n, m), 3, "printed")[3]
    assert ours == pytest.approx(float(both.imag / both.real), abs=1e-9)


def log_uniform(low, high):
    return st.floats(np.log(low), np.log(high)).map(lambda x: min(max(np.exp(x), low), high))


ANY_SETTING = st.builds(
    Setting,
    sigma=log_uniform(0.01, 100),
    d=log_uniform(1, 1e5).map(round),
    n=log_uniform(1, 1e7).map(round),
    m=log_uniform(1, 1e9).map(round),
    reuse_labelled=st.booleans(),
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(ANY_SETTING, log_uniform(1e-3, 1e3), st.sampled_from(["printed", "mean-field"]))
def test_theorem_4_holds_at_every_round(setting, l2, method):
    plain = theory.gen_error(setting, 4, method)
    assert np.isfinite(plain).all()
    assert plain[0] == pytest.approx(setting.d / setting.n, rel=1e-9)
    penalised = theory.gen_error(replace(setting, l2=l2), 4, method)
    np.testing.assert_allclose(penalised * (1 + setting.sigma**2 * l2), plain)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(ANY_SETTING)
def test_without_noise_the_sign_is_kept_and_the_error_rate_never_rises(setting):
    setting = replace(setting, reuse_labelled=False)
    wrong_start = ndtr(-np.sqrt(setting.n) / setting.sigma)
    wrong = theory.wrong_sign_probability(setting, 5, "mean-field")
    np.testing.assert_allclose(wrong, wrong_start, rtol=0, atol=1e-9)
    assert np.all(np.diff(theory.error_rate(setting, 5, "mean-field")) < 1e-14)
