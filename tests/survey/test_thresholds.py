import numpy as np
import pytest

from sslgen.claims import agree, frequency_agrees
from sslgen.survey.thresholds import noiseless_errors, noisy_excess_risks


def test_noiseless_errors_follow_the_law_of_spacings():
    errors = noiseless_errors(30, repeats=20_000, rng=0)
    assert frequency_agrees((errors.supervised > 0.05).sum(), 20_000, 0.95**30)
    assert frequency_agrees((errors.semi_supervised > 0.05).sum(), 20_000, 0.9**30)


def test_noisy_rules_match_a_search_over_a_grid_of_cuts():
    rng, cuts, margin = np.random.default_rng(1), np.linspace(0, 1, 201), 0.25
    threshold, points = rng.random((4000, 1)), rng.random((4000, 6))
    labels = (points >= threshold) ^ (rng.random(points.shape) < 0.5 - margin)
    right = ((points[:, None] >= cuts[:, None]) == labels[:, None]).sum(axis=2)
    posterior = np.cumsum(3.0**right, axis=1)
    chosen = right.argmax(axis=1), (posterior >= posterior[:, -1:] / 2).argmax(axis=1)

    risks = noisy_excess_risks(6, margin, repeats=100_000, rng=2)
    for index, ours in zip(chosen, (risks.supervised, risks.semi_supervised), strict=True):
        theirs = 2 * margin * np.abs(cuts[index] - threshold[:, 0])
        assert agree(ours.mean(), theirs.mean(), stderr=theirs.std() / np.sqrt(4000), atol=1e-3)


@pytest.mark.parametrize("margin", [0.0, 0.499])
def test_extreme_noise_gives_finite_risks(margin):
    risks = noisy_excess_risks(3000, margin, repeats=5, rng=0)
    assert np.all((risks.semi_supervised >= 0) & (risks.semi_supervised < 0.01))


def test_too_many_points_are_refused():
    with pytest.raises(ValueError, match="repeats"):
        noiseless_errors(10**5, repeats=10**5, rng=0)
