"""What every exported estimator promises, whatever its method."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

from sslgen import learners

MINUS_ONE_IS_NOT_A_CLASS = {
    "check_classifiers_classes": "it ends on the classes -1 and +1, and -1 marks an unlabelled row"
}


def build(name):
    estimator = getattr(learners, name)()
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=0)
    return estimator


NAMES = [
    name
    for name in learners.__all__
    if isinstance(export := getattr(learners, name), type) and issubclass(export, BaseEstimator)
]
CLASSIFIERS = [name for name in NAMES if is_classifier(build(name))]
ITERATIVE = [name for name in NAMES if "max_iter" in build(name).get_params()]
each_estimator = pytest.mark.parametrize("name", NAMES)
each_classifier = pytest.mark.parametrize("name", CLASSIFIERS)


def blobs(n=12, m=60, d=2, classes=2, spread=0.5):
    """Return rows and classes; the first n rows are the ones to keep labelled."""
    truth = np.arange(n + m) % classes
    noise = np.random.default_rng(0).normal(scale=spread, size=(n + m, d))
    return 4.0 * truth[:, None] + noise, truth


def hide(estimator, truth, n=12):
    return np.where(np.arange(len(truth)) < n, truth, -1 if is_classifier(estimator) else np.nan)


@each_estimator
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks(name):
    estimator = build(name)
    expected = MINUS_ONE_IS_NOT_A_CLASS if is_classifier(estimator) else {}
    results = check_estimator(estimator, expected_failed_checks=expected, on_skip=None)
    failed = {result["check_name"]: result for result in results if result["status"] == "xfail"}
    assert failed.keys() == expected.keys(), "an expected failure now passes"
    if expected:
        assert "only -1 and +1" in str(failed["check_classifiers_classes"]["exception"])


@each_estimator
def test_learns_separated_blobs_in_a_cross_validated_pipeline(name):
    estimator = build(name)
    X, truth = blobs(n=24)
    folds = learners.LabelledKFold(2, regression=not is_classifier(estimator))
    pipeline = make_pipeline(StandardScaler(), estimator)
    scores = cross_val_score(pipeline, X, hide(estimator, truth, 24), cv=folds, error_score="raise")
    assert scores.min() > 0.8


@each_estimator
def test_transduction_keeps_given_labels_and_score_ignores_unlabelled_rows(name):
    estimator = build(name)
    X, truth = blobs()
    y = hide(estimator, truth)
    assert np.mean(np.abs(estimator.fit(X, y).transduction_ - truth) < 0.5) > 0.8
    y[0] = 1
    assert np.array_equal(estimator.fit(X, y).transduction_[:12], y[:12])
    assert estimator.score(X, y) == pytest.approx(estimator.score(X[:12], y[:12]))


@each_classifier
def test_data_frames_with_string_classes_match_arrays(name):
    X, truth = blobs()
    estimator = build(name)
    y = hide(estimator, truth)
    frame = pd.DataFrame(X, columns=["width", "height"], index=np.arange(len(X))[::-1])
    names = np.array(["cat", "dog", -1], dtype=object)
    fitted = clone(estimator).fit(frame, pd.Series(names[y], index=frame.index))
    assert list(fitted.classes_) == ["cat", "dog"]
    assert list(fitted.feature_names_in_) == ["width", "height"]
    assert np.array_equal(fitted.predict(frame), names[estimator.fit(X, y).predict(X)])


@each_classifier
def test_three_classes_are_learnt_or_refused(name):
    estimator = build(name)
    X, truth = blobs(classes=3, spread=0.3)
    X[truth == 1, 0] -= 8  # off the line, so that one linear rule per class is enough
    y = hide(estimator, truth)
    if get_tags(estimator).classifier_tags.multi_class:
        assert estimator.fit(X, y).score(X, truth) > 0.8
    else:
        with pytest.raises(ValueError, match="Only binary"):
            estimator.fit(X, y)


@each_classifier
@pytest.mark.parametrize(
    ("labels", "message"),
    [([-1, 1], r"only -1 and \+1"), ([-1, 0], "only one class"), ([-1, -1], "Every row")],
)
def test_too_few_classes_are_refused(name, labels, message):
    X, truth = blobs()
    with pytest.raises(ValueError, match=message):
        build(name).fit(X, np.take(labels, truth))


@each_estimator
def test_nan_features_and_sparse_input_are_refused(name):
    estimator = build(name)
    X, truth = blobs()
    y = hide(estimator, truth)
    with pytest.raises(TypeError, match="dense data is required"):
        estimator.fit(sparse.csr_array(X), y)
    X[-1, 0] = np.nan
    with pytest.raises(ValueError, match="X contains NaN"):
        estimator.fit(X, y)


def awkward_data():
    X, truth = blobs()
    stranded = X.copy()
    stranded[-20:] += 1000
    return {
        "no unlabelled rows": (X[:12], truth[:12], 12),
        "one unlabelled row": (X[:13], truth[:13], 12),
        "one label per class": (X, truth, 2),
        "singular covariance": (np.column_stack([X, X[:, 0], np.ones(len(X))]), truth, 12),
        "more features than labels": (*blobs(n=4, m=20, d=30), 4),
        "duplicate points": (np.tile(X[:4], (18, 1)), truth, 12),
        "every point the same": (np.ones_like(X), truth, 12),
        "a cluster with no label": (stranded, truth, 12),
        "features of very different scales": (X * [1e-6, 1e6] + [0, 1e9], truth, 12),
    }


@each_estimator
@pytest.mark.parametrize("case", awkward_data())
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_awkward_data_gives_finite_predictions(name, case):
    estimator = build(name)
    X, truth, n = awkward_data()[case]
    estimator.fit(X, hide(estimator, truth, n))
    queries = np.vstack([X, X[:2] + 1e4])
    assert np.isfinite(estimator.transduction_).all()
    assert np.isfinite(estimator.predict(queries)).all()
    if hasattr(estimator, "decision_function"):
        assert np.isfinite(estimator.decision_function(queries)).all()
    if hasattr(estimator, "predict_proba"):
        probabilities = estimator.predict_proba(queries)
        assert probabilities.min() >= 0
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("name", ITERATIVE)
def test_a_solver_that_stops_early_says_so(name):
    estimator = build(name).set_params(max_iter=1)
    X, truth = blobs(d=5, spread=4.0)
    with pytest.warns(ConvergenceWarning):
        estimator.fit(X, hide(estimator, truth))
