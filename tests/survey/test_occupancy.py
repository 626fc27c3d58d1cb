from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sslgen.survey.occupancy import best_failure, consistent_failure, unseen_cells


def test_failures_match_every_sample_and_labelling():
    unseen = np.array(
        [[cell not in sample for cell in range(5)] for sample in product(range(5), repeat=3)]
    )
    wrong_guesses = unseen.astype(int) @ np.array(list(product((0, 1), repeat=5))).T
    counts = np.bincount(unseen.sum(axis=1), minlength=6)
    np.testing.assert_allclose(unseen_cells(5, 3), counts / 125, atol=1e-15)
    assert consistent_failure(5, 3, 0.4) == pytest.approx(np.mean(unseen.sum(axis=1) > 2))
    assert best_failure(5, 3, 0.2) == pytest.approx(np.mean(wrong_guesses > 1))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(1, 60), st.integers(0, 100), st.floats(0, 0.5))
def test_theorem_2_holds_at_every_sample_size(cells, labelled, epsilon):
    best = best_failure(cells, labelled, epsilon)
    assert consistent_failure(cells, labelled, 2 * epsilon) <= 2 * best + 1e-12
    assert best <= consistent_failure(cells, labelled, epsilon) + 1e-12


def test_an_error_of_exactly_epsilon_is_no_failure():
    assert consistent_failure(100, 120, 0.29) == consistent_failure(100, 120, 0.295)


def test_too_many_cells_are_refused():
    with pytest.raises(ValueError, match="cells"):
        unseen_cells(10**6, 1)
