"""Local averages in a density-sensitive metric: Theorems 10 and 11 of the survey.

X is uniform on finitely many points with known distances, and Y is ``f(X) ± noise`` with equal
chances. The estimator is Eq. 34 with a box kernel: the mean of the labels within τ, or 0 if there
are none. Every risk here is an excess risk, the mean of ``(h(X) − f(X))²``.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sslgen.survey.counting import Floats
from sslgen.validation import integer_in_range, real_in_range

__all__ = ["Selection", "excess_bound", "excess_risk", "two_line_distances", "validate"]


MAX_POINTS = 4_000
MAX_LABELS = 1_000_000
MAX_BALL_ENTRIES = 50_000_000
_ESTIMATES_PER_BATCH = 200_000


class Selection(NamedTuple):
    """Excess risks in each run: of every candidate (runs × candidates), and of the one chosen."""

    candidates: Floats
    chosen: Floats


def two_line_distances(points: int, gap: float, rate: float) -> Floats:
    """The exponential metric (Eq. 33) on two parallel unit segments, in the limit of a small σ.

    Each segment holds ``points`` evenly spaced points, and the first segment's are listed first.
    Travel along a segment costs ``rate = exp(−α p_σ)`` per unit, and travel off it costs 1, so
    ``rate=1`` is the Euclidean metric. The cheapest crossing obeys Snell's law.

    Examples
    --------
    >>> two_line_distances(2, gap=0.3, rate=0.6)[0].round(2)
    array([0.  , 0.3 , 0.3 , 0.54])
    """
    points = integer_in_range("points", points, 1, MAX_POINTS // 2)
    gap, rate = real_in_range("gap", gap, 1e-12, 1e6), real_in_range("rate", rate, 1e-12, 1)
    along = np.abs(np.arange(points)[:, None] - np.arange(points)) / points
    cosine = np.sqrt(1 - rate**2)
    bent = along * cosine > gap * rate
    across = np.where(bent, rate * along + gap * cosine, np.hypot(along, gap))
    return np.block([[rate * along, across], [across, rate * along]])


def excess_risk(distances: ArrayLike, target: ArrayLike, noise: float, tau: float, n: int) -> float:
    """The exact expected excess risk of the local average, with ``n`` labelled examples.

    The number of labels within τ of a point is binomial. Given that there are ``k > 0``, their mean
    has the bias of the ball and ``1/k`` of its variance.
    """
    metric, f = _checked(distances, target, noise)
    n = integer_in_range("n", n, 1, MAX_LABELS)
    balls = (metric <= real_in_range("tau", tau, 0, np.inf)).astype(float)
    sizes = balls.sum(axis=1)
    means = balls @ f / sizes
    variances = np.maximum(balls @ f**2 / sizes - means**2, 0) + noise**2
    outside, which = np.unique(1 - sizes / len(f), return_inverse=True)
    empty = outside[which] ** n
    mean_reciprocal = np.array([_mean_reciprocal(n, chance) for chance in outside])[which]
    risks = empty * f**2 + (1 - empty) * (means - f) ** 2 + mean_reciprocal * variances
    return float(risks.mean())


def excess_bound(
    distances: ArrayLike, target: ArrayLike, noise: float, tau: float, n: int
) -> float:
    """Theorem 10's bound for a known marginal: ``L²τ² + (2 + 1/e) M² N / n`` (Eq. 35).

    L is the target's least Lipschitz constant and M the largest size of Y. N is the mean of
    ``1 / P(ball of radius τ)``, which is what the proof needs and never exceeds the covering number
    at τ/2, so this value is at most the theorem's.
    """
    metric, f = _checked(distances, target, noise)
    n = integer_in_range("n", n, 1, MAX_LABELS)
    masses = np.mean(metric <= real_in_range("tau", tau, 0, np.inf), axis=1)
    lipschitz = np.max(np.abs(f[:, None] - f) / (metric + np.eye(len(f))))
    largest = np.abs(f).max() + noise
    return float((lipschitz * tau) ** 2 + (2 + 1 / np.e) * largest**2 * np.mean(1 / masses) / n)


def validate(
    balls: ArrayLike,
    target: ArrayLike,
    noise: float,
    n: int,
    *,
    repeats: int,
    rng: np.random.Generator | int | None,
) -> Selection:
    """Train each candidate on ``n`` examples, and choose among them on ``n`` more (Eq. 37).

    ``balls[j, a, b]`` is true if candidate ``j`` averages point ``b``'s labels to predict at ``a``.
    It may have 50 million entries, and 10¹² when multiplied by ``repeats``.
    """
    members, f = np.asarray(balls, dtype=bool), _checked_target(target, noise)
    if members.shape[1:] != (len(f), len(f)):
        raise ValueError(f"balls must be candidates × {len(f)} × {len(f)}, not {members.shape}")
    integer_in_range("the number of entries in balls", members.size, 1, MAX_BALL_ENTRIES)
    n = integer_in_range("n", n, 1, MAX_LABELS)
    repeats = integer_in_range("repeats", repeats, 1, 1_000_000)
    integer_in_range("repeats × the entries in balls", repeats * members.size, 1, 10**12)
    random, pooling = np.random.default_rng(rng), members.reshape(-1, len(f)).T.astype(float)
    batch = max(1, _ESTIMATES_PER_BATCH // pooling.shape[1])
    risks, choices = np.empty((repeats, len(members))), np.empty(repeats, dtype=int)
    for start in range(0, repeats, batch):
        runs = min(batch, repeats - start)
        counts = random.multinomial(n, np.full(len(f), 1 / len(f)), (2, runs))
        sums = counts * f + noise * (2 * random.binomial(counts, 0.5) - counts)
        estimates = sums[0] @ pooling / np.maximum(counts[0] @ pooling, 1)
        estimates = estimates.reshape(runs, len(members), len(f))
        # The validation error, less the squared labels, which are the same for every candidate.
        errors = np.sum(estimates * (counts[1][:, None] * estimates - 2 * sums[1][:, None]), axis=2)
        risks[start : start + runs] = np.mean((estimates - f) ** 2, axis=2)
        choices[start : start + runs] = errors.argmin(axis=1)
    return Selection(risks, risks[np.arange(repeats), choices])


def _mean_reciprocal(n: int, outside: float) -> float:
    """``E[1/K; K > 0]`` for ``K ~ Binomial(n, 1 − outside)``."""
    # Powers beyond this many are below exp(−50), and add nothing.
    powers = np.arange(min(n, int(50 / (1 - outside)) + 1))
    return float(np.sum((outside**powers - outside**n) / (n - powers)))


def _checked(distances: ArrayLike, target: ArrayLike, noise: float) -> tuple[Floats, Floats]:
    metric, f = np.asarray(distances, dtype=float), _checked_target(target, noise)
    if metric.shape != (len(f), len(f)) or metric.diagonal().any():
        raise ValueError(f"distances must be {len(f)} × {len(f)}, with zeros on the diagonal")
    if np.count_nonzero(metric > 0) != metric.size - len(f):
        raise ValueError("distances between different points must be positive")
    return metric, f


def _checked_target(target: ArrayLike, noise: float) -> Floats:
    real_in_range("noise", noise, 0, 1e6)
    f = np.asarray(target, dtype=float)
    if f.ndim != 1 or not 1 <= len(f) <= MAX_POINTS or not np.isfinite(f).all():
        raise ValueError(f"target must be a list of 1 to {MAX_POINTS:,} finite numbers")
    return f
