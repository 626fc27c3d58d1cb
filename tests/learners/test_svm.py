import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, make_moons
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import LinearSVC

from sslgen.learners import S3VM, S4VM, EMLinearDiscriminant
from sslgen.survey.safety import accuracy_gains, all_labellings


def noise(seed, n=4, m=30, d=2):
    X = np.random.default_rng(seed).normal(size=(n + m, d))
    return X, np.r_[np.arange(n) % 2, np.full(m, -1)]


@pytest.mark.parametrize(("n", "d"), [(40, 3), (6, 20)])
def test_without_unlabelled_rows_both_are_liblinears_svm(n, d):
    X, y = noise(0, n, 0, d)
    queries, _ = noise(1, d=d)
    reference = make_pipeline(StandardScaler(), LinearSVC(C=3, tol=1e-10, dual=False)).fit(X, y)
    np.testing.assert_allclose(
        S3VM(C=3).fit(X, y).decision_function(queries),
        reference.decision_function(queries),
        atol=1e-6,
    )
    assert np.array_equal(S4VM(C=3).fit(X, y).predict(queries), reference.predict(queries))


def test_features_can_keep_their_units():
    X, y = noise(0, 40, 0, 3)
    X = (X - X.mean(axis=0)) * [0.1, 1, 10]
    expected = LinearSVC(tol=1e-10, dual=False).fit(X, y).decision_function(X)
    scores = S3VM(standardise=False).fit(X, y).decision_function(X)
    np.testing.assert_allclose(scores, expected, atol=1e-6)


def test_s3vm_is_the_weighted_svm_of_its_own_labels():
    X, y = noise(2)
    model = S3VM(balance=1, unlabelled_weight=2, tol=1e-12).fit(X, y)
    weights = np.where(y >= 0, 1, 2 * 4 / 30)
    reference = LinearSVC(tol=1e-10, dual=False).fit(scale(X), model.transduction_, weights)
    np.testing.assert_allclose(
        model.decision_function(X), reference.decision_function(scale(X)), atol=1e-6
    )


def test_the_best_candidate_is_the_global_minimum_over_labellings():
    X, y = noise(3, m=6)
    rows, costs = scale(X), np.where(y >= 0, 10, 10 * 4 / 6)

    def objective(labelling):
        signs = 2 * np.r_[y[:4], labelling] - 1
        svm = LinearSVC(tol=1e-10, dual=False).fit(rows, signs, costs)
        slack = np.maximum(1 - signs * svm.decision_function(rows), 0)
        return (np.sum(svm.coef_**2) + svm.intercept_[0] ** 2) / 2 + costs @ slack**2

    best = min(all_labellings(6), key=objective)
    assert np.array_equal(S4VM(C=10, balance=1, random_state=0).fit(X, y).candidates_[0], best)


def test_balance_keeps_the_boundary_out_of_a_lopsided_gap():
    X = np.r_[0, 4, np.linspace(0, 1, 80), np.linspace(3, 4, 20)][:, None]
    y = np.r_[0, 1, np.full(100, -1)]
    free, held = (
        S3VM(unlabelled_weight=100, balance=balance).fit(X, y).transduction_[2:].sum()
        for balance in (1, 0)
    )
    assert free == 20 < held


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 10**6),
    m=st.integers(1, 40),
    kernel=st.sampled_from(["linear", "rbf"]),
    risk_aversion=st.sampled_from([1, 3]),
)
def test_s4vm_never_loses_to_the_svm_under_any_candidate(seed, m, kernel, risk_aversion):
    X, y = noise(seed, m=m)
    model = S4VM(n_starts=10, kernel=kernel, risk_aversion=risk_aversion, random_state=seed)
    labelling = model.fit(X, y).transduction_[4:]
    gains = [
        np.sum(labelling == truth) - np.sum(model.supervised_labels_ == truth)
        for truth in model.candidates_
    ]
    assert min(gains) == model.worst_case_gain_ >= 0


def test_em_breaks_the_guarantee_on_problems_where_s4vm_gains():
    hedged, plain = [], []
    for seed in range(20):
        X, y = noise(seed)
        model = S4VM(n_starts=10, random_state=0).fit(X, y)
        em = EMLinearDiscriminant().fit(X, y).transduction_[4:]
        plain.append(accuracy_gains([em], model.candidates_, model.supervised_labels_).min())
        hedged.append(model.worst_case_gain_)
    assert min(plain) < 0 <= min(hedged) < max(hedged)


def test_with_one_candidate_s4vm_predicts_what_it_transduced():
    X, y = noise(0, m=200)
    model = S4VM(n_candidates=1, random_state=0).fit(X, y)
    assert (model.candidates_[0] != model.supervised_labels_).any()
    assert np.array_equal(model.transduction_[4:], model.candidates_[0])
    assert np.array_equal(model.predict(X[4:]), model.candidates_[0])


def mean_accuracies(model, X, truth, n):
    """Return the accuracy without and with the unlabelled rows, over ten draws of the labels."""
    scores = []
    for seed in range(10):
        known = np.random.default_rng(seed).permutation(len(X)) < n
        alone = model.fit(X[known], truth[known]).score(X, truth)
        scores.append([alone, model.fit(X, np.where(known, truth, -1)).score(X, truth)])
    return np.mean(scores, axis=0)


def test_the_rbf_kernel_follows_the_moons():
    X, truth = make_moons(300, noise=0.05, random_state=0)
    alone, together = mean_accuracies(S3VM(kernel="rbf", gamma=3, random_state=0), X, truth, 16)
    assert together > max(alone, *mean_accuracies(S3VM(), X, truth, 16))


@pytest.mark.parametrize("model", [S3VM(), S4VM(n_starts=20, random_state=0)])
def test_unlabelled_rows_help_on_unscaled_data(model):
    alone, together = mean_accuracies(model, *load_breast_cancer(return_X_y=True), 20)
    assert together > max(alone, 0.9)


@pytest.mark.parametrize(
    "arguments", [{"kernel": "poly"}, {"risk_aversion": 0.5}, {"n_candidates": 31}, {"C": 0}]
)
def test_bad_arguments_are_named(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        S4VM(**arguments).fit(*noise(0))
