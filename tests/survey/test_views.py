import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sslgen.survey.views import bayes_errors, lookup_pairs, private_information


@st.composite
def tables(draw):
    shape = (draw(st.integers(1, 4)), draw(st.integers(1, 4)), 2)
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    return rng.dirichlet(np.full(np.prod(shape), draw(st.floats(0.3, 30)))).reshape(shape)


@given(tables())
def test_information_is_the_divergence_between_posteriors(table):
    both = table / table.sum(axis=2, keepdims=True)
    for view, hidden_axis in enumerate((1, 0)):
        seen = table.sum(axis=hidden_axis, keepdims=True)
        divergence = np.sum(table * np.log(both * seen.sum(axis=2, keepdims=True) / seen))
        assert private_information(table)[view] == pytest.approx(divergence, abs=1e-12)


@given(tables())
def test_one_view_costs_at_most_the_root_of_half_the_information(table):
    both, *single = bayes_errors(table)
    gaps = np.array(single) - both
    assert np.all(gaps >= -1e-12)
    assert np.all(gaps <= np.sqrt(private_information(table) / 2) + 1e-7)


@given(tables())
def test_the_best_pair_is_made_of_the_two_bayes_rules(table):
    assert lookup_pairs(table).risks.min() == pytest.approx(bayes_errors(table)[1:].mean())


def test_identical_views_agree_only_if_their_rules_do():
    table = np.repeat(np.eye(3)[:, :, None], 2, axis=2) / 6
    assert np.count_nonzero(lookup_pairs(table).unlabelled_losses == 0) == 2**3


@pytest.mark.parametrize(
    ("table", "message"),
    [(np.ones((2, 2, 2)), "sum to 1"), (np.ones(2) / 2, "shape"), (np.ones((9, 9, 2)) / 162, "16")],
)
def test_bad_tables_are_refused(table, message):
    with pytest.raises(ValueError, match=message):
        lookup_pairs(table)
