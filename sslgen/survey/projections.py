"""Learning which bit of a string is the label (Theorems 1 and 3).

The bits are independent. The target is a fair bit, so any other bit errs half the time. The other
bits are *decoys*. They come in blocks of one rate, so that even 2^1000 can be summed exactly.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtrc, roots_legendre, xlog1py, xlogy

from sslgen.survey.counting import Floats, binomial_log_pmf, count_within
from sslgen.validation import integer_in_range, real_in_range

__all__ = ["Decoys", "slowly_decaying"]

MAX_BLOCKS = 1000
MAX_LABELS = 4096
_NODES, _WEIGHTS = roots_legendre(24)


@dataclass(frozen=True, eq=False, init=False)
class Decoys:
    """``counts[j]`` bits that equal one with probability ``rates[j]``, in up to 1,000 blocks.

    Examples
    --------
    One fair decoy matches one label half the time, and is then chosen half the time.

    >>> round(Decoys(rates=[0.5], counts=[1]).failure(1), 6)
    0.25
    """

    rates: Floats
    counts: Floats

    def __init__(self, rates: ArrayLike, counts: ArrayLike) -> None:
        rates, counts = np.array(rates, dtype=np.float64), np.array(counts, dtype=np.float64)
        if rates.ndim != 1 or rates.shape != counts.shape or len(rates) > MAX_BLOCKS:
            raise ValueError(f"rates and counts must be equally long, at most {MAX_BLOCKS:,}")
        if not np.all((rates >= 0) & (rates <= 0.5)):
            raise ValueError("rates must lie from 0 to 0.5")
        if not np.all((counts >= 0) & (counts <= 1e304) & (counts == np.floor(counts))):
            raise ValueError("counts must be whole numbers from 0 to 1e304")
        object.__setattr__(self, "rates", rates)
        object.__setattr__(self, "counts", counts)

    def pruned(self, epsilon: float) -> "Decoys":
        """The decoys left to a learner that knows the rates, and drops those up to ``epsilon``."""
        kept = self.rates > real_in_range("epsilon", epsilon, 0, 0.5)
        return Decoys(self.rates[kept], self.counts[kept])

    def failure(self, labelled: int) -> float:
        r"""The least probability of choosing a decoy, for a learner that does not know the order.

        If :math:`B` decoys match all the labels, they and the target look alike, so the best
        learner is right with probability :math:`E[1/(1+B)] = \int_0^1 E[t^B]\,dt`. ``labelled``
        may be at most 4,096. The result is good to about 1e-9.
        """
        labelled = integer_in_range("labelled", labelled, 0, MAX_LABELS)
        ones = np.arange(labelled + 1)
        chance = np.exp(binomial_log_pmf(labelled, 0.5))
        ones, chance = ones[chance > 1e-18, None], chance[chance > 1e-18]
        match = np.exp(xlogy(ones, self.rates) + xlog1py(labelled - ones, -self.rates))
        # With s = 1 - t the integrand is at most exp(-s E[B]), so stop where that is negligible.
        reach = 30 / np.maximum(match @ self.counts, 30)
        success = sum(
            weight / 2 * np.exp(np.log1p(-match * (reach * (node + 1) / 2)[:, None]) @ self.counts)
            for node, weight in zip(_NODES, _WEIGHTS, strict=True)
        )
        return float(np.clip(chance @ (1 - reach * success), 0, 1))

    def expected_survivors(self, unlabelled: int, cutoff: float) -> float:
        """The mean number of decoys that are one in more than ``cutoff`` of a finite sample."""
        unlabelled = integer_in_range("unlabelled", unlabelled, 1, 10**7)
        allowed = count_within(real_in_range("cutoff", cutoff, 0, 1), unlabelled)
        return float(self.counts @ bdtrc(allowed, unlabelled, self.rates))


def slowly_decaying(doublings: int) -> Decoys:
    """The decoys of Theorem 3: block ``j = 1, …, doublings`` has ``2**j`` bits of rate ``1/(j+2)``.

    With the target, the string has ``2**(doublings + 1) - 1`` bits.
    """
    blocks = np.arange(1, integer_in_range("doublings", doublings, 0, MAX_BLOCKS) + 1)
    return Decoys(1 / (blocks + 2), 2.0**blocks)
