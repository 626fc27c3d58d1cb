"""The enumeration by counts against a literal one over ordered samples, and §3's theorems."""

from collections import defaultdict
from fractions import Fraction
from itertools import product
from math import log, prod, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp

from sslgen import theory

JOINT = np.array([[0.35, 0.15], [0.2, 0.3]])
CELLS = list(product(range(2), repeat=2))
LEARNERS = [theory.majority_vote, theory.smoothed_likelihood]


def ordered_runs(n, m, weight, rounds, learner):
    """Yield (chance, parameters, labelled sample, last pseudo-labelled batch) for every run."""

    def fit(*weighted_samples):
        table = np.full((2, 2), Fraction(0))
        for share, sample in weighted_samples:
            for cell in sample:
                table[cell] += share / len(sample)
        return tuple(map(tuple, learner(table.astype(float))))

    for labelled in product(CELLS, repeat=n):
        for pool in product(range(2), repeat=m * rounds):
            history = [fit((Fraction(1), labelled))]
            for t in range(rounds):
                batch = [(x, int(np.argmin(history[-1][x]))) for x in pool[t * m : (t + 1) * m]]
                history.append(fit((weight, labelled), (1 - weight, batch)))
            chance = prod(JOINT[cell] for cell in labelled) * prod(JOINT[x].sum() for x in pool)
            yield chance, tuple(history), labelled, batch


def mean_root(triples, with_divergence):
    """E √(I + D) from Definition 1, given (chance, history, example) triples."""
    joint, by_history, by_example, by_past = (defaultdict(float) for _ in range(4))
    for chance, history, cell in triples:
        joint[history, cell] += chance
        by_history[history] += chance
        by_example[history[:-1], cell] += chance
        by_past[history[:-1]] += chance
    nats = defaultdict(float)
    for (history, cell), chance in joint.items():
        past = history[:-1]
        reference = JOINT[cell] if with_divergence else by_example[past, cell] / by_past[past]
        nats[past] += chance / by_past[past] * log(chance / by_history[history] / reference)
    return sum(by_past[past] * sqrt(max(value, 0)) for past, value in nats.items())


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("weight", [Fraction(0), Fraction(1, 3), Fraction(1, 2), Fraction(1)])
@pytest.mark.parametrize(("n", "m", "rounds"), [(2, 2, 1), (3, 1, 1), (2, 2, 2)])
def test_counts_agree_with_ordered_samples(n, m, rounds, weight, learner):
    law = theory.enumerate_self_training(JOINT, n, m, float(weight), rounds, learner)[-1]
    runs = list(ordered_runs(n, m, weight, rounds, learner))
    gen_error = 0.0
    for chance, history, labelled, batch in runs:
        losses = np.array(history[-1])
        training = weight * np.mean([losses[cell] for cell in labelled])
        training += (1 - weight) * np.mean([losses[cell] for cell in batch])
        gen_error += chance * ((JOINT * losses).sum() - training)
    assert law.gen_error == pytest.approx(gen_error, abs=1e-12)

    scale = max(np.ptp(history[-1]) for _, history, _, _ in runs) / sqrt(2)
    pseudo = mean_root([(p, history, batch[0]) for p, history, _, batch in runs], True)
    for printed in (True, False):
        reused = mean_root([(p, history, own[0]) for p, history, own, _ in runs], not printed)
        expected = scale * (weight * reused + (1 - weight) * pseudo)
        assert theory.sub_gaussian_bound(law, printed=printed) == pytest.approx(expected, abs=1e-7)


@st.composite
def problems(draw):
    shape = draw(st.sampled_from([(1, 2), (2, 1), (2, 2), (3, 2), (2, 3)]))
    size = prod(shape)
    masses = np.array(draw(st.lists(st.integers(0, 9), min_size=size, max_size=size).filter(any)))
    sizes = draw(st.integers(1, 3)), draw(st.integers(1, 3))
    return (masses / masses.sum()).reshape(shape), *sizes, draw(st.floats(0, 1))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(problems(), st.sampled_from(LEARNERS))
def test_the_identity_and_the_corrected_bounds_hold(problem, learner):
    for law in theory.enumerate_self_training(*problem, rounds=2, learner=learner):
        assert law.probability.sum() == pytest.approx(1)
        identity = theory.cross_entropy_terms(law).gen_error(law.weight)
        assert identity == pytest.approx(law.gen_error, abs=1e-12)
        low, high = theory.cumulant_bounds(law)
        assert low - 1e-7 <= law.gen_error <= high + 1e-7
        assert max(-low, high) <= 1.007 * theory.sub_gaussian_bound(law) + 1e-5


def test_the_printed_bounds_fail_when_labels_are_reused():
    law = theory.enumerate_self_training(JOINT, 2, 2, weight=1)[1]
    assert law.gen_error > 0.3
    assert theory.sub_gaussian_bound(law, printed=True) < 1e-7
    assert theory.cumulant_bounds(law, printed=True)[1] < 1e-6


def test_theorem_5_matches_a_direct_minimisation():
    law = theory.enumerate_self_training(JOINT, 5, 1, 1, 0, theory.smoothed_likelihood)[0]
    information = theory.disintegrate(law)[0].information[0]
    centred = law.losses - (law.losses @ law.population)[:, None]
    for sign, limit in zip((1, -1), theory.cumulant_bounds(law), strict=True):

        def objective(slope, sign=sign):
            psi = logsumexp(sign * slope * centred, b=law.population, axis=1).max()
            return (information + psi) / slope

        least = minimize_scalar(objective, bounds=(1e-3, 1e3)).fun
        assert least - 1e-9 <= abs(limit) <= 1.007 * least


def test_very_rare_samples_leave_the_results_finite():
    law = theory.enumerate_self_training([[0.999, 0.001]], 1000, 5, 0.5, 1, LEARNERS[1])[1]
    assert abs(law.gen_error) <= theory.sub_gaussian_bound(law) < np.inf


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"joint": [0.5, 0.5]}, "table"),
        ({"joint": [[0.5, 0.6]]}, "sum to 1"),
        ({"joint": [[1.5, -0.5]]}, "non-negative"),
        ({"joint": [[np.nan, 1]]}, "non-negative"),
        ({"n": 0}, "n must"),
        ({"weight": 1.5}, "weight"),
        ({"n": 1000}, "reduce n"),
        ({"n": 30, "m": 1000}, "reduce n"),
        ({"learner": lambda frequencies: frequencies[:, 0]}, "learner"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        theory.enumerate_self_training(**{"joint": JOINT, "n": 2, "m": 2, "weight": 0.5, **changes})
