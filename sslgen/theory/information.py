"""Theorems 2.A, 2.B and 5 of He, Yan & Tan, evaluated on an enumerated round. Units are nats."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import xlogy

from sslgen.theory.discrete import DiscreteRound, Floats, Integers, distinct_rows, sum_rows

_HALVINGS = 12


@dataclass(frozen=True)
class CrossEntropyTerms:
    """The expectations of the three terms of Theorem 2.B (Eq. 3).

    Attributes
    ----------
    labelled
        Δh: how much better θₜ fits a labelled training example than a fresh one.
    shift
        Δh′: how much better it fits a fresh pseudo-labelled example than a fresh true one.
    overfit
        The term with a tilde: how much better it fits a pseudo-labelled training example than a
        fresh pseudo-labelled one.
    """

    labelled: float
    shift: float
    overfit: float

    def gen_error(self, weight: float) -> float:
        """Return the right side of Eq. 3, with w = ``weight``."""
        return weight * self.labelled + (1 - weight) * (self.shift + self.overfit)


@dataclass(frozen=True)
class Disintegration:
    """Definition 1 for one training example Z, with an entry for each past (θ₀, …, θₜ₋₁).

    Attributes
    ----------
    probability
        The chance of the past.
    information
        The mutual information between θₜ and Z, given the past.
    divergence
        The KL divergence of the law of Z given the past, from the population's law.
    """

    probability: Floats
    information: Floats
    divergence: Floats


def cross_entropy_terms(law: DiscreteRound) -> CrossEntropyTerms:
    """Return the terms of Theorem 2.B, each from its own pair of conditional laws.

    They are differences of cross-entropies when the learner's loss is a negative log-likelihood.
    """
    _, parameter = distinct_rows(law.losses)
    labelled_given_parameter = _conditional(law.labelled, parameter)[parameter]
    pseudo_given_past = _conditional(law.pseudo_labelled, law.past)[law.past]
    pseudo_given_history = _conditional(law.pseudo_labelled, np.arange(len(law.past)))

    def difference(first: Floats, second: Floats) -> float:
        return float(law.probability @ ((first - second) * law.losses).sum(axis=1))

    return CrossEntropyTerms(
        labelled=difference(law.population, labelled_given_parameter),
        shift=difference(law.population, pseudo_given_past),
        overfit=difference(pseudo_given_past, pseudo_given_history),
    )


def disintegrate(law: DiscreteRound) -> tuple[Disintegration, Disintegration]:
    """Return Definition 1's quantities for a labelled and for a pseudo-labelled example.

    A divergence is infinite if pseudo-labelling makes a pair that the population never has.
    """
    _, past = np.unique(law.past, return_inverse=True)
    probability = np.bincount(past, law.probability).astype(float)

    def for_example(joint: Floats) -> Disintegration:
        given_past = _conditional(joint, past)
        given_history = _conditional(joint, np.arange(len(past)))
        entropy_left = np.bincount(past, law.probability * _entropy(given_history)) / probability
        entropy = _entropy(given_past)
        cross_entropy = -xlogy(given_past, law.population).sum(axis=1)
        return Disintegration(
            probability,
            information=np.maximum(entropy - entropy_left, 0),
            divergence=np.maximum(cross_entropy - entropy, 0),
        )

    return for_example(law.labelled), for_example(law.pseudo_labelled)


def sub_gaussian_bound(law: DiscreteRound, *, printed: bool = False) -> float:
    """Return Theorem 2.A's bound on the size of the gen-error, corrected for reused labels.

    It is w·E√(2R²(I + D)) + (1 − w)·E√(2R²(I′ + D′)). By Hoeffding's lemma, R is half the widest
    range of losses that a parameter of this round has. With ``printed=True`` the labelled
    example's D is left out, as in the paper, and the result need not be a bound if w > 0 and t ≥ 1.

    Examples
    --------
    >>> from sslgen.theory import enumerate_self_training
    >>> law = enumerate_self_training([[0.35, 0.15], [0.2, 0.3]], n=2, m=2, weight=0.5)[1]
    >>> round(sub_gaussian_bound(law, printed=True), 3), round(sub_gaussian_bound(law), 3)
    (0.278, 0.482)
    """
    radius = np.ptp(law.losses, axis=1).max() / 2
    if radius == 0:
        return 0.0
    return _average(law, lambda nats: radius * np.sqrt(2 * nats), printed)


def cumulant_bounds(law: DiscreteRound, *, printed: bool = False) -> tuple[float, float]:
    """Return Theorem 5's lower and upper limits on the gen-error, corrected for reused labels.

    Each ψ is the least that the theorem allows: the largest cumulant generating function among
    this round's parameters. The infimum over λ in its inverse dual is taken on a grid, which
    widens the limits by at most 0.7% plus a millionth of the range of the loss. ``printed`` is
    as in :func:`sub_gaussian_bound`.
    """
    occurs = law.population > 0
    population = law.population[occurs]
    losses = law.losses[distinct_rows(law.losses)[0]][:, occurs]
    centred = losses - (losses @ population)[:, None]
    return (
        -_average(law, _inverse_dual(centred, population), printed),
        _average(law, _inverse_dual(-centred, population), printed),
    )


def _inverse_dual(centred: Floats, population: Floats) -> Callable[[Floats], Floats]:
    """Return y ↦ inf (y + ψ(λ))/λ, with ψ the largest cumulant generating function of a row."""
    top = centred.max(axis=1)
    below_top = (centred - top[:, None]).T
    slopes = np.logspace(-6, 6, 2**_HALVINGS) / (np.ptp(centred) or 1)

    @cache
    def psi(slope: float) -> float:
        return float((slope * top + np.log(population @ np.exp(slope * below_top))).max())

    def objective(nats: Floats, index: Integers) -> Floats:
        visited, position = np.unique(index, return_inverse=True)
        values = np.array([psi(slope) for slope in slopes[visited]])
        return np.asarray((nats + values[position]) / slopes[index])

    def inverse(nats: Floats) -> Floats:
        # ψ is convex, so the objective falls and then rises, and bisection finds the turn.
        best = np.zeros(len(nats), dtype=np.int64)
        for step in 2 ** np.arange(_HALVINGS)[::-1]:
            best += step * (objective(nats, best + step) < objective(nats, best + step - 1))
        return objective(nats, best)

    return inverse


def _average(law: DiscreteRound, price: Callable[[Floats], Floats], printed: bool) -> float:
    """Weigh the two kinds of example as Eq. 1 does, given the gap that a number of nats allows."""
    labelled, pseudo = disintegrate(law)
    parts = [
        (law.weight, labelled.information + (0 if printed else labelled.divergence)),
        (1 - law.weight, pseudo.information + pseudo.divergence),
    ]
    return float(sum(share * labelled.probability @ price(nats) for share, nats in parts if share))


def _conditional(joint: Floats, group: Integers) -> Floats:
    totals = sum_rows(joint, group)
    return np.asarray(totals / totals.sum(axis=1, keepdims=True))


def _entropy(laws: Floats) -> Floats:
    return np.asarray(-xlogy(laws, laws).sum(axis=1))
