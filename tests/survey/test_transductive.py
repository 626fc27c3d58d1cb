"""The transductive bounds and their enumerations, against literal splits and scipy.stats."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import rel_entr
from scipy.stats import multivariate_hypergeom

from sslgen.survey import transductive, transductive_complexity, transductive_splits

quick = settings(max_examples=40, derandomize=True, deadline=None)
chances = st.floats(0.001, 0.99)


def literal_errors(n, m):
    """Training and test error on every split (rows), of a rule with 0..N errors (columns)."""
    training = transductive_splits.all_splits(n, m).is_training
    wrong = np.arange(n + m)[:, None] < np.arange(n + m + 1)
    return training @ (wrong / n), ~training @ (wrong / m)


@quick
@given(st.integers(1, 6), st.integers(1, 6), chances)
def test_epsilon_is_the_least_that_literal_splits_allow(n, m, level):
    train, test = literal_errors(n, m)
    deviation = np.abs(test - train)[:, 1:] / np.sqrt(np.arange(1, n + m + 1) / (n + m))
    epsilon = transductive.vapnik_epsilon(n, m, level)
    assert (deviation > epsilon + 1e-9).mean(axis=0).max() <= level + 1e-9
    assert (deviation > epsilon - 1e-9).mean(axis=0).max() > level


@pytest.mark.parametrize(("n", "m"), [(1, 1), (3, 8), (7, 4)])
def test_failure_probability_counts_literal_splits(n, m):
    train, test = literal_errors(n, m)
    exact = transductive_splits.failure_probability(lambda error: error + 0.13, n, m)
    np.testing.assert_allclose(exact, (test > train + 0.13).mean(axis=0), atol=1e-12)


@quick
@given(st.integers(2, 80), st.integers(1, 80), chances)
def test_each_bound_keeps_its_promise_for_a_fixed_rule(n, m, delta):
    epsilon = transductive.vapnik_epsilon(n, m, delta)
    for bound in (
        lambda error: transductive.vapnik_bound(error, n, m, epsilon),
        lambda error: transductive.pac_bayes_bound(error, 0, n, m, delta),
        lambda error: transductive.stability_bound(error, 0, 1, n, m, delta),
    ):
        assert transductive_splits.failure_probability(bound, n, m).max() <= delta + 1e-9


def test_the_printed_level_breaks_theorem_12():
    epsilon = transductive.vapnik_epsilon(50, 50, 1 - 0.05)
    chances = transductive_splits.failure_probability(
        lambda error: transductive.vapnik_bound(error, 50, 50, epsilon), 50, 50
    )
    assert chances.max() > 0.2


@quick
@given(st.floats(0, 1), st.integers(1, 10**6), st.integers(1, 10**6), st.floats(0.01, 3))
def test_vapniks_bound_inverts_the_relative_deviation(train, n, m, epsilon):
    test = transductive.vapnik_bound(train, n, m, epsilon)
    assert (test - train) / np.sqrt((n * train + m * test) / (n + m)) == pytest.approx(epsilon)


def test_values_worked_by_hand():
    delta = np.exp(-2)
    kl = 4 - np.log(101) - 2 + 4
    assert transductive.pac_bayes_bound(0.25, kl, 101, 202, delta) == pytest.approx(0.25 + 0.54)
    assert transductive.kernel_bound(0.1, 400, 0.5, 100, delta) == pytest.approx(1.1)
    assert transductive.stability_bound(0.1, 0.1, 0.2, 1, 1, delta) == pytest.approx(0.6 + 12**0.5)
    expected = 0.1 + 0.6 + (5.045177 + 2.309401) / 10
    assert transductive.rademacher_bound(0.1, 0.3, 0.5, 400, 900, delta) == pytest.approx(expected)
    assert transductive.margin_loss([-1, 0, 0.1, 0.4, 2], 0.4).tolist() == [1, 1, 0.75, 0, 0]


def test_theorem_13_covers_a_posterior_chosen_after_the_split():
    # Two clusters of 20 with 6 exceptions each; a rule gives each cluster one sign.
    sizes = np.array([14, 6, 6, 14])
    wrong = np.array([[a, 1 - a, b, 1 - b] for a, b in product((0, 1), repeat=2)])
    counts, chance = transductive_splits.count_tables(sizes, 20)
    train, test = counts @ wrong.T / 20, (sizes - counts) @ wrong.T / 20
    posterior = np.exp(-20 * train) / np.exp(-20 * train).sum(axis=1, keepdims=True)
    kl = rel_entr(posterior, 0.25).sum(axis=1)
    bound = transductive.pac_bayes_bound((posterior * train).sum(axis=1), kl, 20, 20, 0.05)
    assert chance @ ((posterior * test).sum(axis=1) > bound) <= 0.05


@quick
@given(st.lists(st.integers(0, 9), min_size=2, max_size=4).filter(any), st.floats(0, 1))
def test_count_tables_are_multivariate_hypergeometric(sizes, share):
    n = round(share * sum(sizes))
    counts, chance = transductive_splits.count_tables(sizes, n)
    np.testing.assert_allclose(chance, multivariate_hypergeom.pmf(counts, sizes, n))


@pytest.mark.parametrize(("n", "m"), [(1, 5), (4, 4), (6, 2)])
def test_swap_effect_of_a_linear_smoother_has_a_closed_form(n, m):
    votes = np.random.default_rng(n).normal(size=(n + m, n + m))
    splits = transductive_splits.all_splits(n, m)
    beta = splits.largest_swap_effect(splits.is_training @ votes)
    assert beta == pytest.approx(np.ptp(votes, axis=0).max())


@pytest.mark.parametrize(("sizes", "n"), [([6], 3), ([2, 5], 2), ([1, 3, 3], 6), ([1, 1], 1)])
def test_cluster_rademacher_matches_its_definition(sizes, n):
    points = sum(sizes)
    signs = np.array(list(product((-1, 0, 1), repeat=points)))
    p = n * (points - n) / points**2
    chance = np.where(signs == 0, 1 - 2 * p, p).prod(axis=1)
    rules = np.repeat(list(product((-1, 1), repeat=len(sizes))), sizes, axis=1)
    expected = (1 / n + 1 / (points - n)) * chance @ (signs @ rules.T).max(axis=1)
    assert transductive_complexity.cluster_rademacher(sizes, n) == pytest.approx(expected)


def test_cluster_rademacher_reaches_its_normal_limit():
    limit = 4e-6 * 2 * np.sqrt(2 / np.pi * 250_000)
    value = transductive_complexity.cluster_rademacher([500_000] * 2, 500_000)
    assert value == pytest.approx(limit, rel=1e-5)


@quick
@given(st.integers(1, 6), st.integers(1, 6), st.integers(1, 6), st.integers(0, 1000))
def test_kernel_complexity_matches_its_definition_and_bound(count, points, rank, seed):
    features = np.random.default_rng(seed).normal(size=(count, points, rank))
    kernels = features @ features.mT
    expected = np.mean(
        [
            max(2 * np.array(signs) @ kernel @ signs / np.trace(kernel) for kernel in kernels)
            for signs in product((-1, 1), repeat=points)
        ]
    )
    assert transductive_complexity.kernel_complexity(kernels, 2) == pytest.approx(expected)
    assert expected <= transductive_complexity.kernel_complexity_bound(kernels, 2) + 1e-9


def test_sign_kernels_attain_the_corrected_bound():
    signs = np.array(list(product((-1.0, 1.0), repeat=6)))
    kernels = signs[:, :, None] * signs[:, None, :]
    assert transductive_complexity.kernel_complexity(kernels, 1) == pytest.approx(6)
    assert transductive_complexity.kernel_complexity_bound(kernels, 1) == pytest.approx(6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: transductive.vapnik_epsilon(10**4, 10**4, 0.05), "10,000,000"),
        (lambda: transductive.vapnik_epsilon(5, 5, 0), "level"),
        (lambda: transductive.vapnik_bound(1.2, 5, 5, 0.1), "train_error"),
        (lambda: transductive.pac_bayes_bound(0.1, 0, 1, 5, 0.05), "at least 2"),
        (lambda: transductive.pac_bayes_bound(0.1, [1, -1], 5, 5, 0.05), "kl"),
        (lambda: transductive.stability_bound(np.nan, 0, 1, 5, 5, 0.05), "margin_risk"),
        (lambda: transductive.rademacher_bound(0, 1, 0, 5, 5, 0.05), "gamma"),
        (lambda: transductive.kernel_bound(0, 1, 1, 5, 2), "delta"),
        (lambda: transductive.margin_loss([np.nan], 1), "NaN"),
        (lambda: transductive_splits.all_splits(11, 10), r"n \+ m"),
        (lambda: transductive_splits.all_splits(2, 2).largest_swap_effect([1]), "6 splits"),
        (lambda: transductive_splits.count_tables([1000] * 4, 2000), "tables"),
        (lambda: transductive_splits.count_tables([2, 2], 5), "n must"),
        (lambda: transductive_splits.failure_probability(lambda _: np.nan, 2, 2), "NaN"),
        (lambda: transductive_complexity.cluster_rademacher([2, 2], 4), "n must"),
        (lambda: transductive_complexity.kernel_complexity(np.eye(3), 1), "stack"),
        (lambda: transductive_complexity.kernel_complexity([np.eye(21)], 1), "points"),
        (lambda: transductive_complexity.kernel_complexity([[[1, 2], [2, 1]]], 1), "definite"),
        (lambda: transductive_complexity.kernel_complexity([[[1, 1], [0, 1]]], 1), "symmetric"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
