import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sslgen.learners import LabelledKFold
from sslgen.learners.labels import encode_classes, read_targets


@pytest.mark.parametrize(
    "y",
    [
        [7, -1, 3, 7],
        [7.0, -1.0, 3.0, 7.0],
        ["b", -1, "a", "b"],
        np.array([7, -1, 3, 7], dtype=object),
        np.array(["b", -1, "a", "b"], dtype=object),
        np.array(["b", -1.0, "a", "b"], dtype=object),
        pd.Series(["b", "-1", "a", "b"]),
        pd.Series(["b", -1, "a", "b"], dtype="category"),
        pd.Series([7, -1, 3, 7], dtype="Int64"),
    ],
)
def test_minus_one_marks_a_row_in_every_container(y):
    labelled, classes, codes = encode_classes(y)
    assert labelled.tolist() == [True, False, True, True]
    assert classes.tolist() in ([3, 7], ["a", "b"])
    assert codes.tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([0, 1, np.nan], "mark unlabelled rows with -1"),
        (["a", "b", None], "mark unlabelled rows with -1"),
        (pd.Series(["a", "b", None]), "mark unlabelled rows with -1"),
        (pd.Series(["a", "b", None], dtype="string"), "mark unlabelled rows with -1"),
        (pd.Series([0, 1, None], dtype="Int64"), "mark unlabelled rows with -1"),
        (np.array([0, 1, -1]).astype(np.uint8), "what -1 becomes in uint8"),
        (np.array(["a", "b", "-1"], dtype="U1"), "single characters"),
        (["-1", "+1"], r"only -1 and \+1"),
        ([0.5, 0.25, -1], "Unknown label type"),
    ],
)
def test_other_marks_are_refused(y, message):
    with pytest.raises(ValueError, match=message):
        encode_classes(y)


def test_minus_one_is_an_ordinary_regression_target():
    labelled, targets = read_targets([-1.0, np.nan, 2.0])
    assert labelled.tolist() == [True, False, True]
    assert targets.tolist() == [-1.0, 2.0]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6), m=st.integers(0, 20), regression=st.booleans())
def test_test_folds_partition_the_labelled_rows(seed, m, regression):
    y = np.random.default_rng(seed).permutation([0] * 6 + [1] * 3 + [-1] * m)
    target = np.where(y < 0, np.nan, y) if regression else y
    splitter = LabelledKFold(3, regression=regression, shuffle=True, random_state=seed)
    folds = list(splitter.split(y[:, None], target))
    assert sorted(np.concatenate([test for _, test in folds])) == list(np.flatnonzero(y >= 0))
    for train, test in folds:
        assert sorted([*train, *test]) == list(range(len(y)))
        assert regression or sorted(y[test]) == [0, 0, 1]
