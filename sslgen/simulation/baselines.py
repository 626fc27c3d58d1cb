"""Self-training beside its rivals, all given the same draws from the mixture."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy.special import ndtr

from sslgen.setting import Setting
from sslgen.simulation.batches import MAX_ROUNDS, MAX_RUNS, Seed
from sslgen.simulation.literal import BLOCK
from sslgen.simulation.results import Array, Estimate, Moments
from sslgen.validation import integer_in_range

LEARNERS = ("supervised", "self-training", "pooled self-training", "EM", "oracle")
MAX_FEATURES_PER_RUN = 2 * 10**7
MAX_FEATURE_VISITS = 10**12
SETTLED = 1e-7


@dataclass(frozen=True, eq=False)
class Risk:
    """A learner's ``error_rate`` and its ``excess_risk`` ‖θ − μ‖²/(2σ²), averaged over runs."""

    error_rate: Estimate
    excess_risk: Estimate


def compare_learners(
    setting: Setting, rounds: int = 5, runs: int = 200, rng: Seed = None, *, steps: int = 200
) -> dict[str, Risk]:
    """Give five learners the same n labelled and ``rounds`` × m unlabelled examples.

    - ``"supervised"`` averages label × feature over the labelled examples (Eq. 4).
    - ``"self-training"`` spends m fresh examples in each round (Eq. 6).
    - ``"pooled self-training"`` keeps the labels and pseudo-labels the whole pool at each step.
    - ``"EM"`` does the same with the soft labels tanh(θᵀx/σ²), knowing σ.
    - ``"oracle"`` is told every label.

    The pooled learners start from the supervised estimate, and stop when they settle or after
    ``steps`` steps. ``setting.l2`` shrinks every final estimate.

    Raises
    ------
    ValueError
        If a run holds more than 2 × 10⁷ features, or features × runs × steps exceeds 10¹².

    Examples
    --------
    >>> risks = compare_learners(Setting(sigma=1.0, d=5, m=50), rounds=4, runs=50, rng=0)
    >>> bool(risks["EM"].excess_risk.mean < risks["supervised"].excess_risk.mean)
    True
    """
    rounds = integer_in_range("rounds", rounds, 0, MAX_ROUNDS)
    runs = integer_in_range("runs", runs, 2, MAX_RUNS)
    steps = integer_in_range("steps", steps, 1, 10**6)
    features = (setting.n + rounds * setting.m) * setting.d
    if features > MAX_FEATURES_PER_RUN or features * runs * steps > MAX_FEATURE_VISITS:
        raise ValueError(
            f"(n + rounds × m) × d is {features:,}. It must be at most {MAX_FEATURES_PER_RUN:,}, "
            f"and at most {MAX_FEATURE_VISITS:.0e} when multiplied by runs × steps"
        )
    generator, size = np.random.default_rng(rng), max(1, BLOCK // features)
    batches = (
        Moments.of(_play(setting, rounds, min(size, runs - done), steps, generator), axis=-1)
        for done in range(0, runs, size)
    )
    total = reduce(Moments.merge, batches)
    return {
        name: Risk(*map(Estimate, means, stderrs))
        for name, means, stderrs in zip(LEARNERS, total.mean, total.stderr, strict=True)
    }


def _play(setting: Setting, rounds: int, runs: int, steps: int, rng: np.random.Generator) -> Array:
    """Outcomes, indexed by learner, quantity and run."""
    sigma, n, m, weight = setting.sigma, setting.n, setting.m, setting.labelled_weight
    # Every learner treats x and −x alike, so it is enough to draw label × feature.
    signed = sigma * rng.standard_normal((runs, setting.d, n + rounds * m))
    signed[:, 0] += 1
    supervised, pool = signed[..., :n].mean(axis=-1), signed[..., n:]

    self_trained = supervised
    for first in range(0, rounds * m, m):
        fresh = _relabelled_sum(self_trained, pool[..., first : first + m], np.sign) / m
        self_trained = weight * supervised + (1 - weight) * fresh
    hard = _fit_pool(supervised, n, pool, np.sign, steps)
    soft = _fit_pool(supervised, n, pool, lambda margin: np.tanh(margin / sigma**2), steps)

    theta = setting.shrinkage * np.stack([supervised, self_trained, hard, soft, signed.mean(-1)])
    alpha = theta[..., 0] / np.linalg.norm(theta, axis=-1)
    distance = np.sum((theta - np.eye(1, setting.d)) ** 2, axis=-1)
    return np.stack([ndtr(-alpha / sigma), distance / (2 * sigma**2)], axis=1)


def _relabelled_sum(theta: Array, examples: Array, label: Callable[[Array], Array]) -> Array:
    labels = label(theta[:, None] @ examples)
    return (examples @ labels.mT)[..., 0]


def _fit_pool(
    start: Array, n: int, pool: Array, label: Callable[[Array], Array], steps: int
) -> Array:
    theta = start
    for _ in range(steps):
        previous = theta
        theta = (n * start + _relabelled_sum(theta, pool, label)) / (n + pool.shape[-1])
        if np.abs(theta - previous).max() < SETTLED:
            break
    return theta
