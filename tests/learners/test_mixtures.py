import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.mixture import GaussianMixture

from sslgen.learners import EMLinearDiscriminant, MixtureThenLabel, PessimisticLinearDiscriminant

GAUSSIAN_LEARNERS = [EMLinearDiscriminant, MixtureThenLabel, PessimisticLinearDiscriminant]


def three_gaussians(n=15, m=300):
    rng = np.random.default_rng(0)
    truth = np.r_[np.arange(n) % 3, rng.choice(3, m, p=[0.5, 0.3, 0.2])]
    X = np.array([[0, 0], [4, 1], [0, 5]])[truth] + rng.normal(size=(n + m, 2))
    return X @ [[10, 1], [0, 0.1]] + 50, np.where(np.arange(n + m) < n, truth, -1), truth


def joint_log_density(model, X):
    densities = [multivariate_normal(mean, model.covariance_).logpdf(X) for mean in model.means_]
    return np.transpose(densities) + np.log(model.priors_)


@pytest.mark.parametrize("learner", GAUSSIAN_LEARNERS)
def test_without_unlabelled_rows_it_is_lda(learner):
    X, _, truth = three_gaussians()
    reference = LinearDiscriminantAnalysis(solver="lsqr").fit(X, truth)
    model = learner().fit(X, truth)
    np.testing.assert_allclose(model.covariance_, reference.covariance_)
    np.testing.assert_allclose(model.predict_proba(X), reference.predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("learner", GAUSSIAN_LEARNERS)
def test_joint_density_matches_scipy(learner):
    X, y, _ = three_gaussians()
    model = learner().fit(X, y)
    np.testing.assert_allclose(model.predict_joint_log_proba(X), joint_log_density(model, X))


def test_em_ends_at_a_fixed_point_of_the_textbook_step():
    X, y, _ = three_gaussians()
    model = EMLinearDiscriminant(tol=1e-14).fit(X, y)
    joint = joint_log_density(model, X)
    soft = np.exp(joint - logsumexp(joint, axis=1, keepdims=True))
    soft[y >= 0] = np.eye(3)[y[y >= 0]]
    means = soft.T @ X / soft.sum(axis=0)[:, None]
    scatter = sum((X - means[k]).T * soft[:, k] @ (X - means[k]) for k in range(3))
    np.testing.assert_allclose(model.priors_, soft.mean(axis=0), rtol=1e-5)
    np.testing.assert_allclose(model.means_, means, rtol=1e-5)
    np.testing.assert_allclose(model.covariance_, scatter / len(X), rtol=1e-5)


def test_the_mixture_is_scikit_learns_and_labels_only_name_its_components():
    X, y, truth = three_gaussians()
    reference = GaussianMixture(3, covariance_type="tied", tol=1e-12, reg_covar=0, max_iter=999)
    reference.set_params(means_init=[X[truth == k].mean(axis=0) for k in range(3)]).fit(X)
    renamed = np.array([2, 0, 1, -1])[y]
    renamed[0] = 0  # one wrong label is outvoted
    model = MixtureThenLabel(tol=1e-13, random_state=0).fit(X, renamed)
    np.testing.assert_allclose(model.means_[[2, 0, 1]], reference.means_, rtol=1e-5)


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer, load_digits])
@pytest.mark.parametrize("learner", [EMLinearDiscriminant, PessimisticLinearDiscriminant])
def test_defaults_work_on_real_data_in_any_units(learner, load):
    X, truth = load(return_X_y=True)
    X = X[:, X.std(axis=0) > 0]
    y = np.full_like(truth, -1)
    for k in np.unique(truth):
        y[np.flatnonzero(truth == k)[::12]] = k
    model = learner().fit(X, y)
    assert np.mean(model.transduction_ == truth) > 0.85
    units = np.where(X[y >= 0].std(axis=0) > 0, np.geomspace(1e-4, 1e4, X.shape[1]), 1)
    np.testing.assert_allclose(
        learner().fit(X * units, y).predict_proba(X * units), model.predict_proba(X), atol=0.02
    )


def with_a_feature_that_no_labelled_row_has(unit):
    X, y, _ = three_gaussians()
    return np.column_stack([X, unit * (np.arange(len(X)) % 50 == 49)]), y


@pytest.mark.parametrize("learner", [EMLinearDiscriminant(), MixtureThenLabel(random_state=0)])
def test_the_unit_of_a_feature_that_no_labelled_row_has_does_not_matter(learner):
    small, large = map(with_a_feature_that_no_labelled_row_has, (1e-3, 1e12))
    expected = learner.fit(*small).predict_proba(small[0])
    np.testing.assert_allclose(learner.fit(*large).predict_proba(large[0]), expected, atol=1e-6)


def test_a_feature_that_would_swamp_the_covariance_is_refused():
    with pytest.raises(ValueError, match="Feature 2 varies"):
        PessimisticLinearDiscriminant().fit(*with_a_feature_that_no_labelled_row_has(1e12))


def test_too_many_features_are_refused():
    with pytest.raises(ValueError, match="at most 4,096"):
        EMLinearDiscriminant().fit(np.zeros((2, 4097)), [0, 1])
