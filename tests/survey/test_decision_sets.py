import numpy as np
import pytest

from sslgen.survey.decision_sets import excess_penalty, margin_needed


@pytest.mark.parametrize("d", [1, 2, 9])
def test_the_margin_is_six_diagonals_of_a_cell_with_log_squared_points(d):
    side = margin_needed(5000, d, spacing=0.5) / 6 / np.linalg.norm(np.ones(d)) / 0.5
    assert 5000 * side**d == pytest.approx(np.log(5000) ** 2)


def test_each_label_adds_the_width_of_one_strip():
    added = excess_penalty(8, 5000, 2, smoothness=3) - excess_penalty(7, 5000, 2, smoothness=3)
    assert added == pytest.approx(margin_needed(5000, 2))


def test_no_unlabelled_data_is_refused():
    with pytest.raises(ValueError, match="m must be"):
        excess_penalty(5, 0, 2)
