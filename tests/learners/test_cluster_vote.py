import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier

from sslgen.learners import ClusterThenVote

STRIP = np.linspace(0, 1, 60)
THREE_STRIPS = np.r_[STRIP, STRIP + 2, STRIP + 4][:, None]


@given(st.lists(st.tuples(st.integers(0, 179), st.integers(0, 2)), max_size=20))
def test_each_cluster_takes_its_majority(labels):
    rows, y = np.array([(0, 0), (179, 1), *labels]).T
    model = ClusterThenVote(level=0).fit(
        np.r_[THREE_STRIPS[rows], THREE_STRIPS], np.r_[y, np.full(180, -1)]
    )
    for strip, guesses in enumerate(model.predict(THREE_STRIPS).reshape(3, 60)):
        counts = np.bincount(y[rows // 60 == strip], minlength=3)
        assert np.all(counts[guesses] == counts.max())


def test_a_cluster_with_no_label_goes_to_the_nearest_labels():
    y = np.full(180, -1)
    y[[0, 179]] = 0, 1
    assert ClusterThenVote(level=0).fit(THREE_STRIPS, y).predict([[2.1], [2.9]]).tolist() == [0, 1]


@pytest.mark.parametrize("max_unlabelled", [20_000, 300])
def test_a_higher_level_cuts_a_thin_bridge(max_unlabelled):
    rng = np.random.default_rng(0)
    bridge = np.c_[np.linspace(0.9, 3.1, 30), np.full(30, 0.5)]
    X = np.r_[rng.random((300, 2)), rng.random((300, 2)) + np.array([3, 0]), bridge]
    y = np.full(len(X), -1)
    y[[0, 1, 300, 301]] = 0, 0, 1, 1
    model = ClusterThenVote(standardise=False, max_unlabelled=max_unlabelled, random_state=0)
    assert model.fit(X, y).votes_.tolist() in ([[2, 0], [0, 2]], [[0, 2], [2, 0]])
    assert model.level_ > 0


def test_validation_abandons_clusters_that_are_not_classes():
    truth = (THREE_STRIPS[:, 0] % 2 > 0.7) * 1
    y = np.where(np.arange(180) % 5 == 0, truth, -1)
    assert ClusterThenVote().fit(THREE_STRIPS, y).score(THREE_STRIPS, truth) > 0.9
    assert ClusterThenVote(level=0).fit(THREE_STRIPS, y).score(THREE_STRIPS, truth) < 0.75


def test_without_unlabelled_rows_it_is_the_nearest_neighbour_rule():
    X, y = np.random.default_rng(0).normal(size=(200, 3)), np.arange(30) % 3
    np.testing.assert_array_equal(
        ClusterThenVote(standardise=False).fit(X[:30], y).predict(X),
        KNeighborsClassifier(1).fit(X[:30], y).predict(X),
    )
