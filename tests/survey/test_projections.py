import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom

from sslgen.claims import agree
from sslgen.survey.projections import Decoys, slowly_decaying


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.floats(0.01, 0.5), st.integers(0, 200), st.integers(0, 80))
def test_one_block_has_a_closed_form(rate, doublings, labelled):
    bits, ones = 2.0**doublings + 1, np.arange(labelled + 1)
    match = rate**ones * (1 - rate) ** (labelled - ones)
    with np.errstate(divide="ignore"):
        success = -np.expm1(bits * np.log1p(-match)) / (bits * match)
    expected = 1 - binom.pmf(ones, labelled, 0.5) @ success
    assert Decoys([rate], [bits - 1]).failure(labelled) == pytest.approx(expected, abs=1e-9)


def test_failure_and_survivors_match_drawn_strings():
    decoys, rng = slowly_decaying(4), np.random.default_rng(0)
    rates = np.repeat(decoys.rates, decoys.counts.astype(int))
    strings, labels = rng.random((20_000, 5, len(rates))) < rates, rng.random((20_000, 5, 1)) < 0.5
    matches = (strings == labels).all(axis=1).sum(axis=1)
    survivors = (strings.mean(axis=1) > 0.4).sum(axis=1)
    for drawn, exact in [
        (matches / (1 + matches), decoys.failure(5)),
        (survivors, decoys.expected_survivors(5, cutoff=0.4)),
    ]:
        assert agree(drawn.mean(), exact, stderr=drawn.std() / np.sqrt(len(drawn)))


def test_pruning_leaves_the_same_class_at_any_length():
    assert {slowly_decaying(size).pruned(0.1).counts.sum() for size in (7, 8, 1000)} == {254}
    assert slowly_decaying(5).pruned(0.5).failure(1) == pytest.approx(0, abs=1e-12)
    assert slowly_decaying(1000).failure(50) == pytest.approx(1)


@pytest.mark.parametrize(
    ("rates", "counts", "message"),
    [([0.1], [1, 2], "equally long"), ([np.nan], [1], "rates"), ([0.1], [1.5], "whole")],
)
def test_bad_blocks_are_refused(rates, counts, message):
    with pytest.raises(ValueError, match=message):
        Decoys(rates, counts)
