"""Risk minimisation under a compatibility constraint: Theorem 6, on finite domains."""

from dataclasses import dataclass
from math import ceil, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sslgen.survey.counting import Floats, interval_labellings
from sslgen.validation import integer_in_range, real_in_range

__all__ = ["FiniteProblem", "SampleSizes", "finite_class_sizes", "intervals", "vc_sizes"]


MAX_DRAWS = 10**15
MAX_TABLE_ENTRIES = 20_000_000
_ENTRIES_PER_BATCH = 500_000


class SampleSizes(NamedTuple):
    """How many examples of each kind a guarantee asks for."""

    labelled: int
    unlabelled: int


def vc_sizes(
    dimension: int, compatible_dimension: int, epsilon: float, slack: float, delta: float
) -> SampleSizes:
    """The sample sizes of Theorem 6, with the survey's constants (Eq. 21).

    ``dimension`` is the larger of VC(H) and VC(χ(H)), ``compatible_dimension`` is
    VC(H(t + 2ε₂)), and ``slack`` is ε₂.

    Examples
    --------
    >>> vc_sizes(4, 2, epsilon=0.1, slack=0.05, delta=0.05)
    SampleSizes(labelled=18205, unlabelled=690217)
    """
    whole = integer_in_range("dimension", dimension, 0, 10**9)
    part = integer_in_range("compatible_dimension", compatible_dimension, 0, whole)
    _check_accuracy(epsilon, slack, delta)
    return SampleSizes(
        ceil(32 / epsilon**2 * (part + log(2 / delta))),
        ceil(64 / slack**2 * (2 * whole * log(1 / slack) + log(1 / delta))),
    )


def finite_class_sizes(
    rules: int, compatible_rules: int, epsilon: float, slack: float, delta: float
) -> SampleSizes:
    """Sample sizes that give Theorem 6's conclusion for a finite class, by Hoeffding's inequality.

    They are ``n = 2 ln(4 |H(t + 2ε₂)| / δ) / ε²`` and ``m = ln(4 |H| / δ) / (2ε₂²)``, rounded up.

    Examples
    --------
    >>> finite_class_sizes(2000, 20, epsilon=0.1, slack=0.05, delta=0.05)
    SampleSizes(labelled=1476, unlabelled=2397)
    """
    whole = integer_in_range("rules", rules, 1, 10**100)
    part = integer_in_range("compatible_rules", compatible_rules, 1, whole)
    _check_accuracy(epsilon, slack, delta)
    return SampleSizes(
        ceil(2 * log(4 * part / delta) / epsilon**2), ceil(log(4 * whole / delta) / (2 * slack**2))
    )


@dataclass(frozen=True)
class FiniteProblem:
    """A distribution on finitely many points, a finite class of rules, and a compatibility.

    Attributes
    ----------
    joint : ndarray of shape (points, 2)
        ``P(X = x, Y = y)`` for y = 0 and 1.
    predictions : ndarray of shape (rules, points)
        Each rule's prediction: 0, 1, or ½ for a pair of views that disagree. At most 20 million.
    incompatibility : ndarray of shape (rules, points)
        ``1 − χ(h, x)``.
    """

    joint: Floats
    predictions: Floats
    incompatibility: Floats

    def __post_init__(self) -> None:
        shape = self.predictions.shape
        if self.joint.shape != (*shape[1:], 2) or self.incompatibility.shape != shape:
            raise ValueError("joint must be points × 2, and the other two arrays rules × points")
        integer_in_range("rules × points", self.predictions.size, 1, MAX_TABLE_ENTRIES)
        if not (self.joint.min() >= 0 and abs(self.joint.sum() - 1) < 1e-9):
            raise ValueError("joint must hold probabilities that sum to 1")
        if not np.isin(self.predictions, (0, 0.5, 1)).all():
            raise ValueError("predictions must be 0, 1 or 0.5")
        if not np.all((self.incompatibility >= 0) & (self.incompatibility <= 1)):
            raise ValueError("incompatibility must lie between 0 and 1")

    @property
    def risks(self) -> Floats:
        """Each rule's error rate, R(h)."""
        return self._errors(self.joint)

    @property
    def unlabelled_losses(self) -> Floats:
        """Each rule's unsupervised loss (Eq. 20)."""
        return self.incompatibility @ self.joint.sum(axis=1)  # type: ignore[no-any-return]

    def learnt_risks(
        self,
        n: int,
        m: int,
        threshold: float,
        *,
        repeats: int,
        rng: np.random.Generator | int | None,
    ) -> Floats:
        """The risk of the constrained empirical minimiser in each of ``repeats`` fresh samples.

        A rule is admitted if its loss on the ``m`` unlabelled points is at most ``threshold``, so 1
        gives the supervised learner. Ties are broken at random. A run that admits no rule has
        risk 1. Samples are drawn as counts, so their size costs nothing. The limit on
        repeats × rules × points is 10¹².
        """
        n, m = integer_in_range("n", n, 0, MAX_DRAWS), integer_in_range("m", m, 1, MAX_DRAWS)
        threshold = real_in_range("threshold", threshold, 0, 1)
        repeats = integer_in_range("repeats", repeats, 1, 1_000_000)
        integer_in_range("repeats × rules × points", repeats * self.predictions.size, 1, 10**12)
        random, risks = np.random.default_rng(rng), self.risks
        batch = max(1, _ENTRIES_PER_BATCH // max(self.predictions.shape))
        learnt = np.empty(repeats)
        for runs in np.split(learnt, range(batch, repeats, batch)):
            labelled = random.multinomial(n, self.joint.ravel(), len(runs))
            unlabelled = random.multinomial(m, self.joint.sum(axis=1), len(runs))
            errors = self._errors(labelled.reshape(len(runs), -1, 2))
            # Error counts are multiples of ½, so this reorders ties and nothing else.
            errors += 0.25 * random.random(errors.shape)
            errors[unlabelled @ self.incompatibility.T > threshold * m] = np.inf
            runs[:] = np.where(np.isinf(errors.min(axis=1)), 1.0, risks[errors.argmin(axis=1)])
        return learnt

    def _errors(self, counts: NDArray[np.number]) -> Floats:
        zeros, ones = counts[..., 0], counts[..., 1]
        return (zeros - ones) @ self.predictions.T + ones.sum(axis=-1, keepdims=True)  # type: ignore[no-any-return]


def intervals(joint: Floats) -> FiniteProblem:
    """The class of intervals on points in a row, under the low-density assumption.

    A rule predicts 1 on one run of consecutive points. It is incompatible with the two points on
    either side of each place where its prediction changes. There may be up to 300 points.

    Examples
    --------
    >>> intervals(np.full((4, 2), 1 / 8)).unlabelled_losses[:4]
    array([0.5, 0.5, 0.5, 0. ])
    """
    inside = interval_labellings(integer_in_range("the number of points", len(joint), 2, 300))
    changes = np.pad(np.diff(inside, axis=1), ((0, 0), (1, 1)))
    beside = changes[:, :-1] | changes[:, 1:]
    return FiniteProblem(np.asarray(joint, float), inside.astype(float), beside.astype(float))


def _check_accuracy(epsilon: float, slack: float, delta: float) -> None:
    real_in_range("epsilon", epsilon, 1e-6, 1)
    real_in_range("slack", slack, 1e-6, 1)
    real_in_range("delta", delta, 1e-100, 1)
