from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats

from sslgen import Setting, simulation, theory
from sslgen.claims import agree


@pytest.mark.parametrize("reuse", [False, True])
def test_learners_with_a_theory_match_it(reuse):
    setting = Setting(1.2, d=4, n=6, m=25, l2=0.1, reuse_labelled=reuse)
    risks = simulation.compare_learners(setting, rounds=3, runs=4000, rng=0, steps=1)
    known = {
        "supervised": (setting, 0),
        "self-training": (setting, 3),
        "pooled self-training": (replace(setting, m=75, reuse_labelled=True), 1),
        "oracle": (replace(setting, n=81), 0),
    }
    for learner, problem in known.items():
        for quantity in ("error_rate", "excess_risk"):
            found = getattr(risks[learner], quantity)
            expected = getattr(theory, quantity)(*problem)[-1]
            assert agree(found.mean, expected, stderr=found.stderr), (learner, quantity)


def test_em_reaches_the_cramer_rao_bound():
    sigma, n, m = 0.9, 40, 400
    setting = Setting(sigma, d=1, n=n, m=m)

    def squared_score(x):
        return ((x * np.tanh(x / sigma**2) - 1) / sigma**2) ** 2 * stats.norm.pdf(x, 1, sigma)

    information = n / sigma**2 + m * integrate.quad(squared_score, -10, 10)[0]
    found = simulation.compare_learners(setting, rounds=1, runs=8000, rng=1)["EM"].excess_risk
    assert agree(found.mean, 1 / (2 * sigma**2 * information), stderr=found.stderr)
    assert not agree(found.mean, 1 / (2 * (n + m)), stderr=found.stderr)


def test_without_a_pool_every_learner_is_the_supervised_one():
    risks = simulation.compare_learners(Setting(), rounds=0, runs=20, rng=2)
    means = [risk.excess_risk.mean for risk in risks.values()]
    np.testing.assert_allclose(means, means[0])


def test_a_seed_repeats():
    first, second = (simulation.compare_learners(Setting(m=30), runs=9, rng=3) for _ in range(2))
    assert first["EM"].error_rate.mean == second["EM"].error_rate.mean


def test_too_large_a_pool_is_refused():
    with pytest.raises(ValueError, match="at most 20,000,000"):
        simulation.compare_learners(Setting(d=1000, m=10**6))
