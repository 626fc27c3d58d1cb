"""Sizes that are each allowed, but together would take hours or all the memory."""

import numpy as np
import pytest

from sslgen.survey import compatibility, curve_regression, metric_regression, safety, version_space

CUBE = safety.all_labellings(14)
INTERVALS = compatibility.intervals(np.full((150, 2), 1 / 300))
BALLS = np.ones((200, 100, 100), dtype=bool)


@pytest.mark.parametrize(
    "call",
    [
        lambda: safety.accuracy_gains(CUBE, CUBE, CUBE[0]),
        lambda: INTERVALS.learnt_risks(5, 5, 1, repeats=10**6, rng=0),
        lambda: metric_regression.validate(BALLS, np.ones(100), 1, 5, repeats=10**6, rng=0),
        lambda: curve_regression.neighbour_errors(np.ones(100), 10**5, repeats=10**4, rng=0),
        lambda: version_space.centre_risk_bound(CUBE.T, np.ones(2**14), 0.1, draws=10**5, rng=0),
    ],
)
def test_a_product_of_sizes_is_refused(call):
    with pytest.raises(ValueError, match=r"× .* must be a whole number from 1 to"):
        call()
