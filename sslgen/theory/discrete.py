"""Self-training on a finite alphabet, enumerated exactly (He, Yan & Tan, §2).

A parameter θ is identified with its table of losses l(θ, (x, y)), and it pseudo-labels x with the
label of least loss. The examples of a sample are exchangeable, so only their counts are tracked.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaln, xlogy

from sslgen.validation import integer_in_range, real_in_range

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

MAX_TABLE_ENTRIES = 4_000_000
# Rarer cases are dropped, so that no conditional law divides by a chance that has underflowed.
NEGLIGIBLE = 1e-200


def majority_vote(frequencies: Floats) -> Floats:
    """Return the 0–1 losses of the rule that gives each x its most frequent label.

    ``frequencies`` has x and y on its last two axes. Ties go to the lowest label.
    """
    votes = frequencies.argmax(axis=-1, keepdims=True)
    return np.asarray(np.arange(frequencies.shape[-1]) != votes, dtype=float)


def smoothed_likelihood(frequencies: Floats) -> Floats:
    """Return −log p(x, y), where p is 0.9 of ``frequencies`` and 0.1 of the uniform law.

    The smoothing keeps the loss finite on pairs that the training data lack.
    """
    cells = frequencies.shape[-2] * frequencies.shape[-1]
    return np.asarray(-np.log(0.9 * frequencies + 0.1 / cells))


@dataclass(frozen=True)
class DiscreteRound:
    """The exact law of one round. Each row is a history (θ₀, …, θₜ), each column a pair (x, y).

    Attributes
    ----------
    weight
        The weight w of the labelled data, which is 1 at t = 0.
    population
        The law of Z = (X, Y), flattened.
    losses
        The losses of the history's last parameter θₜ.
    past
        A number from 0 that histories share when they agree up to round t − 1.
    labelled
        The joint law of the history and one labelled example.
    pseudo_labelled
        The joint law of the history and one of this round's pseudo-labelled examples. At t = 0,
        where there are none, it is that of an independent draw of Z.
    """

    weight: float
    population: Floats
    losses: Floats
    past: Integers
    labelled: Floats
    pseudo_labelled: Floats

    @property
    def probability(self) -> Floats:
        """The chance of each history."""
        return np.asarray(self.labelled.sum(axis=1))

    @property
    def population_risk(self) -> float:
        """The expected loss of θₜ on a fresh example."""
        return float(self.probability @ self.losses @ self.population)

    @property
    def gen_error(self) -> float:
        """The expected population risk less the expected empirical risk of Eq. 1."""
        training = self.weight * self.labelled + (1 - self.weight) * self.pseudo_labelled
        return self.population_risk - float((training * self.losses).sum())


def enumerate_self_training(
    joint: ArrayLike,
    n: int,
    m: int,
    weight: float,
    rounds: int = 1,
    learner: Callable[[Floats], Floats] = majority_vote,
) -> list[DiscreteRound]:
    """Follow every sample that self-training can see, and return the law of rounds 0 to ``rounds``.

    Parameters
    ----------
    joint
        The table P(x, y), with x by row and at most 64 entries.
    n, m
        The numbers of labelled examples, and of fresh unlabelled ones in each round, up to 1,000.
    weight
        The weight w of Eq. 1 for t ≥ 1. It is read as the nearest fraction whose denominator is
        at most 10⁹, so that tied votes are recognised exactly.
    rounds
        The last round, up to 100.
    learner
        Maps a stack of weighted frequency tables to a stack of finite loss tables.

    Raises
    ------
    ValueError
        If the cases of one round, times the size of ``joint``, would exceed four million.

    Examples
    --------
    >>> laws = enumerate_self_training([[0.35, 0.15], [0.2, 0.3]], n=2, m=2, weight=0.5)
    >>> [round(law.gen_error, 3) for law in laws]
    [0.333, 0.389]
    """
    table = _checked_joint(joint)
    n, m = integer_in_range("n", n, 1, 1000), integer_in_range("m", m, 1, 1000)
    rounds = integer_in_range("rounds", rounds, 0, 100)
    share = Fraction(real_in_range("weight", weight, 0, 1)).limit_denominator(10**9)
    population = table.ravel()

    def fit(counts: Integers, total: int) -> Floats:
        frequencies = counts.reshape(-1, *table.shape) / total
        losses = np.asarray(learner(frequencies), dtype=float)
        if losses.shape != frequencies.shape or not np.isfinite(losses).all():
            raise ValueError("learner must return one finite loss for each frequency it is given")
        return losses.reshape(counts.shape)

    samples, chance = _samples(population, n, table.size)
    sample = np.arange(len(samples))
    past = np.zeros_like(sample)
    losses = fit(samples, n)
    pseudo_frequencies = np.broadcast_to(population, samples.shape)
    laws: list[DiscreteRound] = []
    while True:
        first, history = distinct_rows(np.column_stack([past, losses]))
        laws.append(
            DiscreteRound(
                weight=float(share) if laws else 1.0,
                population=population,
                losses=losses[first],
                past=past[first],
                labelled=sum_rows(chance[:, None] * samples[sample] / n, history),
                pseudo_labelled=sum_rows(chance[:, None] * pseudo_frequencies, history),
            )
        )
        if len(laws) > rounds:
            return laws

        # Cases that share a labelled sample and a history have the same future.
        first, case = distinct_rows(np.column_stack([history, sample]))
        batches, batch_chance = _samples(table.sum(axis=1), m, len(first) * table.size)
        teacher = losses[first].reshape(-1, 1, *table.shape).argmin(axis=-1, keepdims=True)
        pseudo_counts = batches[..., None] * (teacher == np.arange(table.shape[1]))
        chance = np.outer(np.bincount(case, chance), batch_chance).ravel()
        possible = chance > NEGLIGIBLE
        kept = first.repeat(len(batches))[possible]
        pseudo_counts = pseudo_counts.reshape(-1, table.size)[possible]
        chance, sample, past = chance[possible], sample[kept], history[kept]
        pseudo_frequencies = pseudo_counts / m
        top, bottom = share.as_integer_ratio()
        losses = fit(top * m * samples[sample] + (bottom - top) * n * pseudo_counts, bottom * n * m)


def distinct_rows(rows: NDArray[np.float64] | Integers) -> tuple[Integers, Integers]:
    """Return the index of one copy of each distinct row, and each row's number among them."""
    _, first, group = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    return first, group


def sum_rows(rows: Floats, group: Integers) -> Floats:
    """Add together the rows that have the same group number."""
    return np.column_stack([np.bincount(group, column) for column in rows.T]).astype(float)


def _checked_joint(joint: ArrayLike) -> Floats:
    table = np.asarray(joint, dtype=float)
    if table.ndim != 2 or table.size > 64:
        raise ValueError(f"joint must be a table of at most 64 entries, not of shape {table.shape}")
    if not ((table >= 0).all() and abs(table.sum() - 1) < 1e-9):
        raise ValueError(f"joint must be non-negative and sum to 1, not {table.tolist()}")
    return np.asarray(table / table.sum())


def _samples(law: Floats, size: int, entries_each: int) -> tuple[Integers, Floats]:
    """List the counts that ``size`` draws from ``law`` can have, with their chances."""
    slots, bars = size + len(law) - 1, len(law) - 1
    if comb(slots, bars) * entries_each > MAX_TABLE_ENTRIES:
        raise ValueError(
            f"the enumeration needs more than {MAX_TABLE_ENTRIES:,} table entries in one round: "
            "reduce n, m, rounds or the size of joint"
        )
    dividers = np.array(list(combinations(range(slots), bars)), dtype=np.int64)
    counts = np.diff(dividers, prepend=-1, append=slots) - 1
    chance = np.exp(gammaln(size + 1) + (xlogy(counts, law) - gammaln(counts + 1)).sum(axis=1))
    return counts[chance > NEGLIGIBLE], chance[chance > NEGLIGIBLE]
