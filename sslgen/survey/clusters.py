"""Majority votes inside known clusters: Theorem 8 of the survey, and the exact risk it bounds.

Cluster ``i`` has mass ``P(Cᵢ)`` and imbalance ``δᵢ = P(Cᵢ, Y = +1) − P(Cᵢ, Y = −1)``. The absolute
value of the imbalance is the ``δᵢ`` of Eq. 27, and its sign is the cluster's best label.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr

from sslgen.survey.counting import Floats, binomial_log_pmf
from sslgen.validation import integer_in_range

__all__ = ["vote_excess_bound", "vote_excess_risk"]

MAX_LABELS = 1_000_000
_ROUNDING = 1e-12


def vote_excess_risk(n: int, masses: ArrayLike, imbalances: ArrayLike) -> float:
    """The exact expected excess risk, on the clusters, of the vote of Eq. 28.

    It is ``Σᵢ |δᵢ| P(the vote in Cᵢ is wrong)``. A tie, or a cluster with no label, gives +1, so
    negative imbalances are the worse case.

    Parameters
    ----------
    n : int
        Labelled examples, from 0 to 1,000,000.
    masses, imbalances : array_like
        One entry per cluster. The masses sum to at most 1, and ``|δᵢ| ≤ P(Cᵢ)``.

    Examples
    --------
    >>> round(vote_excess_risk(100, [1.0], [-0.2]), 4)
    0.0054
    """
    n = integer_in_range("n", n, 0, MAX_LABELS)
    deltas = _imbalances(imbalances)
    mass = np.atleast_1d(np.asarray(masses, dtype=float))
    if mass.shape != deltas.shape:
        raise ValueError(f"masses has shape {mass.shape}, but imbalances has {deltas.shape}")
    if not (np.all(np.abs(deltas) <= mass + _ROUNDING) and mass.sum() <= 1 + _ROUNDING):
        raise ValueError("masses must sum to at most 1, and each be at least its imbalance in size")
    clusters = zip(np.minimum(mass, 1), deltas, strict=True)
    return float(sum(abs(delta) * _wrong_vote(n, p, delta) for p, delta in clusters if p * delta))


def vote_excess_bound(n: int, imbalances: ArrayLike) -> float:
    """Theorem 8's bound on :func:`vote_excess_risk`: ``2 Σᵢ |δᵢ| exp(−n δᵢ² / 2)`` (Eq. 29).

    Examples
    --------
    >>> round(vote_excess_bound(100, [-0.2]), 4)
    0.0541
    """
    n = integer_in_range("n", n, 0, MAX_LABELS)
    deltas = np.abs(_imbalances(imbalances))
    return float(2 * np.sum(deltas * np.exp(-n * deltas**2 / 2)))


def _imbalances(values: ArrayLike) -> Floats:
    deltas = np.atleast_1d(np.asarray(values, dtype=float))
    if deltas.ndim != 1 or not np.abs(deltas).sum() <= 1 + _ROUNDING:
        raise ValueError("imbalances must be a list of numbers whose sizes sum to at most 1")
    return deltas


def _wrong_vote(n: int, mass: float, imbalance: float) -> float:
    """Sum, over the number of labels that land in the cluster, the chance that they mislead."""
    chances = np.exp(binomial_log_pmf(n, mass))
    voters = np.flatnonzero(chances)
    most_right = voters // 2 if imbalance < 0 else (voters - 1) // 2
    right = min((1 + abs(imbalance) / mass) / 2, 1.0)
    misled = np.where(most_right < 0, 0.0, bdtr(np.maximum(most_right, 0), voters, right))
    return float(chances[voters] @ misled)
