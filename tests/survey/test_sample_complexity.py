import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sslgen.survey.sample_complexity import labels_needed, occam_labels


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.integers(1, 2**17))
def test_the_search_finds_the_first_success(first):
    assert labels_needed(lambda labels: float(labels < first), 0.5) == first


def test_a_learner_that_never_succeeds_is_reported():
    with pytest.raises(ValueError, match="still fail"):
        labels_needed(lambda labels: 1.0, 0.5)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.integers(1, 10**9), st.floats(0.01, 0.9), st.floats(1e-6, 0.9))
def test_occam_covers_the_union_bound(hypotheses, epsilon, delta):
    assert hypotheses * (1 - epsilon) ** occam_labels(hypotheses, epsilon, delta) <= delta
