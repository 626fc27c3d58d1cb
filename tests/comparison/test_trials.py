import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ttest_rel
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import SelfTrainingClassifier

from sslgen.comparison import compare, draw_splits, problems
from sslgen.learners import EMLinearDiscriminant

ROWS = np.arange(90.0)[:, None]
NAMES = np.array(["ant", "bee", "cat"])[np.arange(90) % 3]


def blobs(splits=5):
    return draw_splits(
        problems.gaussians, per_class=3, unlabelled=50, test=80, splits=splits, rng=0
    )


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(1, 4), st.integers(0, 12), st.integers(1, 12), st.integers(0, 1000))
def test_rows_are_dealt_once_with_their_own_labels(per_class, unlabelled, test, seed):
    sizes = {"per_class": per_class, "unlabelled": unlabelled, "test": test}
    (split,) = draw_splits((ROWS, NAMES), **sizes, splits=1, rng=seed)
    rows = np.vstack([split.X, split.X_test])[:, 0]
    assert len(set(rows)) == 3 * per_class + unlabelled + test
    np.testing.assert_array_equal(rows % 3, np.r_[split.truth, split.y_test])
    assert np.bincount(split.y + 1).tolist() == [unlabelled, per_class, per_class, per_class]


def test_preprocessing_never_sees_the_test_rows():
    options = {"per_class": 2, "unlabelled": 20, "test": 30, "splits": 1, "rng": 0}
    (raw,) = draw_splits((ROWS, NAMES), **options)
    (scaled,) = draw_splits((ROWS, NAMES), **options, preprocess=StandardScaler())
    np.testing.assert_allclose(scaled.X_test, (raw.X_test - raw.X.mean()) / raw.X.std())


def test_more_splits_extend_the_same_sequence():
    np.testing.assert_array_equal(blobs(2)[1].X, blobs(5)[1].X)


def test_errors_and_standard_error_match_a_paired_t_test():
    splits = blobs()
    outcome = compare(
        SelfTrainingClassifier(LogisticRegression()), splits, supervised=LogisticRegression()
    )
    before, after = [], []
    for s in splits:
        before.append(LogisticRegression().fit(s.X[:6], s.y[:6]).score(s.X_test, s.y_test))
        model = SelfTrainingClassifier(LogisticRegression()).fit(s.X, s.y)
        after.append(model.score(s.X_test, s.y_test))
    np.testing.assert_allclose(1 - outcome.supervised, before)
    assert outcome.gain / outcome.stderr == pytest.approx(ttest_rel(after, before).statistic)


def test_unconverged_fits_are_counted_and_other_warnings_passed_on():
    class Grumbler(DummyClassifier):
        def fit(self, X, y):
            warnings.warn("something else", RuntimeWarning, stacklevel=1)
            return super().fit(X, y)

    with pytest.warns(RuntimeWarning, match="something else"):
        outcome = compare(EMLinearDiscriminant(max_iter=1), blobs(3), supervised=Grumbler())
    assert outcome.unconverged == 3


def test_bad_requests_are_refused():
    with pytest.raises(ValueError, match="ask for fewer"):
        draw_splits((ROWS, NAMES), per_class=5, unlabelled=50, test=50, splits=2, rng=0)
    with pytest.raises(ValueError, match="fully labelled"):
        draw_splits(
            (ROWS, np.arange(90) % 3 - 1), per_class=1, unlabelled=5, test=5, splits=2, rng=0
        )
    with pytest.raises(ValueError, match="at least 2"):
        compare(EMLinearDiscriminant(), blobs(1))
