from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sslgen.survey.clusters import vote_excess_bound, vote_excess_risk


@pytest.mark.parametrize("n", [0, 1, 4, 5])
def test_risk_matches_every_sample(n):
    # Outcomes: +1 and -1 in the first cluster, the same in the second, and neither cluster.
    chances = np.array([0.3, 0.1, 0.05, 0.35, 0.2])
    risk = 0.0
    for sample in product(range(5), repeat=n):
        count = np.bincount(np.array(sample, dtype=int), minlength=5)
        excess = 0.2 * (count[0] < count[1]) + 0.3 * (count[2] >= count[3])
        risk += np.prod(chances**count) * excess
    assert vote_excess_risk(n, [0.4, 0.4], [0.2, -0.3]) == pytest.approx(risk)


@given(st.integers(0, 2000), st.floats(0, 1), st.floats(-1, 1))
def test_half_the_bound_holds(n, mass, purity):
    assert (
        vote_excess_risk(n, mass, mass * purity) <= vote_excess_bound(n, mass * purity) / 2 + 1e-15
    )


def test_pure_clusters_fail_only_when_empty():
    assert vote_excess_risk(30, [0.25] * 4, [-0.25] * 4) == pytest.approx(0.75**30)


@pytest.mark.parametrize(
    ("masses", "imbalances", "message"),
    [
        ([0.1], [0.2], "at least its imbalance"),
        ([0.7, 0.7], [0.1, 0.1], "sum to at most 1"),
        ([0.5], [0.1, 0.1], "shape"),
        ([0.5], [np.nan], "imbalances must"),
    ],
)
def test_impossible_clusters_are_refused(masses, imbalances, message):
    with pytest.raises(ValueError, match=message):
        vote_excess_risk(5, masses, imbalances)
