from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sslgen.survey import circles


@pytest.mark.parametrize("angles", [[0.1, 0.9, 2.0, 3.7, 5.5], np.arange(4) * np.pi / 2, [1, 1, 2]])
def test_half_circles_match_a_fine_sweep(angles):
    sweep = (np.array(angles) - np.linspace(0.001, 6.3, 997)[:, None]) % (2 * np.pi) < np.pi
    np.testing.assert_array_equal(circles.half_circle_labellings(angles), np.unique(sweep, axis=0))


def test_known_dimensions():
    assert len(circles.arc_labellings(9)) == 9 * 8 + 2
    assert circles.vc_dimension(circles.arc_labellings(9)) == 3
    assert circles.vc_dimension(np.tri(6, dtype=bool)) == 1
    assert circles.vc_dimension([[True, False]]) == 0
    assert circles.vc_dimension(list(product((False, True), repeat=5))) == 5


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([-1, 1]), min_size=1, max_size=30))
def test_every_labelling_has_a_simple_curve(labels):
    curve = circles.shattering_curve(labels)
    assert circles.is_simple(curve)
    assert circles.half_labels(curve, [(i, 0) for i in range(len(labels))]).tolist() == labels


@pytest.mark.parametrize(
    ("polygon", "simple"),
    [
        ([(0, 0), (1, 0), (0, 1)], True),
        ([(0, 0), (1, 0), (1, 1), (2, 1), (2, 0), (3, 0), (3, 2), (0, 2)], True),
        ([(0, 0), (1, 1), (1, 0), (0, 1)], False),
        ([(0, 0), (2, 0), (2, 2), (1, 0), (0, 2)], False),
        ([(0, 0), (2, 0), (1, 0)], False),
    ],
)
def test_crossing_touching_and_doubling_back_are_seen(polygon, simple):
    assert circles.is_simple(polygon) == simple


def test_points_off_the_curve_are_positive():
    square = [(0, 0), (1, 0), (1, 1), (0, 1)]
    assert circles.half_labels(square, [(0.5, 0), (0.5, 1), (0.5, 1.1)]).tolist() == [1, -1, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: circles.vc_dimension(np.ones((2, 17), bool)), "at most 16"),
        (lambda: circles.shattering_curve([0, 1]), "-1 or"),
        (lambda: circles.is_simple([(0, 0), (0, 0), (1, 1)]), "repeated"),
        (lambda: circles.half_circle_labellings([]), "angles"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
