"""Empirical risk minimisation among the rules that suit the unlabelled rows (§4.1)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from sslgen.learners.base import Floats, Sample, ScoringClassifier
from sslgen.learners.geometry import Units
from sslgen.validation import integer_in_range, real_in_range

MAX_HYPOTHESES = 100_000
MAX_EVALUATIONS = 2_000_000_000
_SCORES_PER_BATCH = 200_000
_PRINCIPAL_AXES = 10
_OFFSETS = 32


@dataclass(frozen=True)
class _HalfSpaces:
    """Both sides of planes across each feature and the leading principal axes, at even spacing."""

    units: Units
    axes: Floats
    offsets: Floats

    def __call__(self, X: Floats) -> Floats:
        scores = (_project(self.units(X), self.axes)[:, :, None] - self.offsets).reshape(len(X), -1)
        return np.hstack([scores, -scores])


class CompatibleRiskMinimiser(ScoringClassifier):
    """The rule with the fewest labelled errors among those compatible with the data (Theorem 6).

    It enumerates a finite class of rules ``h``, each of which predicts the second class where its
    score is positive. The unlabelled loss of a rule is ``1 − mean_u χ(h, u)`` (Eq. 20). Of the
    rules whose unlabelled loss is at most ``threshold`` it takes one with the fewest errors, and
    among those the most compatible. With no unlabelled rows it is plain risk minimisation.

    Limits: two classes, 100,000 rules, and 2 billion scores (rules × rows); it refuses more. The
    default class has 64 rules for each feature and for each of up to ten principal axes.

    Parameters
    ----------
    hypotheses : callable or None, default=None
        ``hypotheses(X)`` returns a rows × rules matrix of scores. ``None`` takes half-spaces across
        each feature and principal axis, scored in standard deviations from the boundary.
    compatibility : callable or None, default=None
        ``compatibility(scores)`` returns χ, from 0 to 1, for each entry of such a matrix. ``None``
        is the low-density assumption: χ is 1 where the score is at least ``margin`` in size.
    threshold : float, default=1.0
        The largest unlabelled loss allowed, ``t + ε₂`` in Theorem 6. At 1 no rule is excluded and
        compatibility only breaks ties, which is the tightest constraint that costs no errors.
    margin : float, default=0.25
        Half the width of the band around the boundary that the default χ wants empty.

    Attributes
    ----------
    choice_ : int
        The column of the chosen rule.
    labelled_losses_, unlabelled_losses_ : ndarray of shape (rules,)
        Each rule's error rate on the labelled rows, and its unlabelled loss.

    Examples
    --------
    >>> X = np.concatenate([np.linspace(0, 4, 80), np.linspace(6, 7, 20)])[:, None]
    >>> y = np.full(100, -1)
    >>> y[[0, 80]] = 0, 1
    >>> CompatibleRiskMinimiser().fit(X, y).predict([[4.0], [6.0]]).tolist()
    [0, 1]
    """

    _binary_only = True

    def __init__(
        self,
        hypotheses: Callable[[Floats], Floats] | None = None,
        *,
        compatibility: Callable[[Floats], Floats] | None = None,
        threshold: float = 1.0,
        margin: float = 0.25,
    ) -> None:
        self.hypotheses = hypotheses
        self.compatibility = compatibility
        self.threshold = threshold
        self.margin = margin

    def _fit(self, sample: Sample) -> None:
        threshold = real_in_range("threshold", self.threshold, 0, 1)
        margin = real_in_range("margin", self.margin, 0, np.inf)
        self.hypotheses_ = self.hypotheses or _half_spaces(sample.X)
        self.n_hypotheses_ = _checked_count(np.shape(self.hypotheses_(sample.X[:1]))[-1], sample.X)
        errors, losses = np.zeros((2, self.n_hypotheses_))
        for batch, scores in self._batches(sample.labelled):
            errors += np.count_nonzero((scores > 0) != sample.y[batch, None], axis=0)
        for _, scores in self._batches(sample.unlabelled):
            losses += self._incompatibility(scores, margin)
        self.labelled_losses_ = errors / len(sample.y)
        self.unlabelled_losses_ = losses = losses / max(len(sample.unlabelled), 1)
        if losses.min() > threshold:
            raise ValueError(
                f"No rule has an unlabelled loss within threshold={threshold:g}; "
                f"the least is {losses.min():.4g}"
            )
        self.choice_ = int(np.lexsort((losses, errors, losses > threshold))[0])

    def _incompatibility(self, scores: Floats, margin: float) -> Floats:
        if self.compatibility is None:
            return np.count_nonzero(np.abs(scores) < margin, axis=0)  # type: ignore[no-any-return]
        chi = np.asarray(self.compatibility(scores), dtype=float)
        if chi.shape != scores.shape or not np.all((chi >= 0) & (chi <= 1)):
            raise ValueError("compatibility must return one number from 0 to 1 for each score")
        return np.sum(1 - chi, axis=0)  # type: ignore[no-any-return]

    def _batches(self, X: Floats) -> Iterator[tuple[slice, Floats]]:
        size = _SCORES_PER_BATCH // self.n_hypotheses_
        for start in range(0, len(X), size):
            batch = slice(start, start + size)
            scores = np.asarray(self.hypotheses_(X[batch]), dtype=float)
            if scores.shape != (len(X[batch]), self.n_hypotheses_) or np.isnan(scores).any():
                raise ValueError("hypotheses must return a rows × rules matrix with no NaN")
            yield batch, scores

    def _scores(self, X: Floats) -> Floats:
        scores = np.zeros((len(X), 2))
        for batch, every_rule in self._batches(X):
            scores[batch, 1] = every_rule[:, self.choice_]
        return scores


def _checked_count(rules: int, X: Floats) -> int:
    integer_in_range("the number of rules", rules, 1, MAX_HYPOTHESES)
    integer_in_range("rules × rows", rules * len(X), 1, MAX_EVALUATIONS)
    return rules


def _half_spaces(X: Floats) -> _HalfSpaces:
    d = X.shape[1]
    leading = min(d, _PRINCIPAL_AXES)
    _checked_count(2 * _OFFSETS * (d + leading), X)
    units = Units.of(X, standardise=True)
    rows = units(X)
    variances, axes = eigh(rows.T @ rows / len(X), subset_by_index=(d - leading, d - 1))
    spread = variances > 1e-9
    axes = axes[:, spread] / np.sqrt(variances[spread])
    # Outliers would otherwise stretch the grid until it stepped over the bulk of the data.
    low, high = np.quantile(_project(rows, axes), [0.01, 0.99], axis=0)
    return _HalfSpaces(units, axes, np.linspace(low, high, _OFFSETS + 2, axis=1)[:, 1:-1])


def _project(rows: Floats, axes: Floats) -> Floats:
    """Coordinates along the principal axes, longest first, and then along the features."""
    return np.hstack([rows @ axes[:, ::-1], rows])
