"""The hypothesis at the centre of those that fit the labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sslgen.learners.base import Codes, Floats, Sample, SemiSupervisedClassifier
from sslgen.survey.version_space import MAX_HYPOTHESES, centre
from sslgen.validation import integer_in_range

Hypothesis = Callable[[Floats], ArrayLike]
MAX_ENUMERATED = 500_000
MAX_PREDICTIONS = 2 * 10**8


@dataclass(frozen=True)
class Stump:
    """The rule that picks the second class on one side of a threshold on one feature."""

    feature: int
    threshold: float
    above: bool

    def __call__(self, X: Floats) -> NDArray[np.bool_]:
        return np.equal(X[:, self.feature] > self.threshold, self.above)


class VersionSpaceCentre(SemiSupervisedClassifier):
    """Of the hypotheses that fit the labels, the one that disagrees least with the rest (§3.2).

    It minimises the largest share of unlabelled rows on which it disagrees with another hypothesis
    that fits (Eq. 17 of Mey and Loog). If the truth is in the class, its error rate on those rows
    is at most ``radius_``. If no hypothesis fits, those with the fewest errors stand in, and there
    is no guarantee. With no unlabelled rows it takes the first with the fewest errors.

    Limits: two classes. It enumerates, and refuses more than 500,000 hypotheses, more than 5,000
    that fit the labels, or more than 2·10⁸ predictions of those on the unlabelled rows.

    Parameters
    ----------
    hypotheses : sequence of callables or None
        Each maps a matrix of rows to booleans, true for the second of the sorted classes. None
        means thresholds on single features, facing either way.
    n_thresholds : int
        The number of quantiles of each feature between which the default thresholds lie. The
        extremes of each labelled class are added, so a threshold that fits is never missed.

    Attributes
    ----------
    hypothesis_ : callable
        The centre.
    training_error_ : float
        Its error rate on the labelled rows.
    radius_, diameter_ : float
        The centre's largest disagreement, and the largest between any two that fit.

    Examples
    --------
    The threshold halves the unlabelled rows, not the distance between the labels.

    >>> X = [[0.0], [100.0], [1.0], [2.0], [3.0], [4.0]]
    >>> VersionSpaceCentre().fit(X, [0, 1, -1, -1, -1, -1]).hypothesis_
    Stump(feature=0, threshold=2.5, above=True)
    """

    _binary_only = True

    def __init__(
        self, *, hypotheses: Sequence[Hypothesis] | None = None, n_thresholds: int = 32
    ) -> None:
        self.hypotheses = hypotheses
        self.n_thresholds = n_thresholds

    def _fit(self, sample: Sample) -> None:
        hypotheses = self._stumps(sample) if self.hypotheses is None else self.hypotheses
        integer_in_range("The number of hypotheses", len(hypotheses), 1, MAX_ENUMERATED)
        errors = np.array(
            [np.count_nonzero(_apply(rule, sample.labelled) != sample.y) for rule in hypotheses]
        )
        fitting = [hypotheses[int(index)] for index in np.flatnonzero(errors == errors.min())]
        self.training_error_ = float(errors.min() / len(sample.y))
        m = len(sample.unlabelled)
        if not m:
            self.hypothesis_, self.radius_, self.diameter_ = fitting[0], 0.0, 0.0
            return

        most = min(MAX_HYPOTHESES, MAX_PREDICTIONS // m)
        if len(fitting) > most:
            raise ValueError(
                f"{len(fitting):,} hypotheses fit the labels, and with {m:,} unlabelled rows at "
                f"most {most:,} can be compared. Label more rows, or use fewer hypotheses"
            )
        middle = centre([_apply(rule, sample.unlabelled) for rule in fitting], np.ones(m))
        self.hypothesis_ = fitting[middle.index]
        self.radius_, self.diameter_ = middle.radius, middle.diameter

    def _stumps(self, sample: Sample) -> Sequence[Hypothesis]:
        count = integer_in_range("n_thresholds", self.n_thresholds, 2, MAX_ENUMERATED)
        if 2 * (count + 3) * self.n_features_in_ > MAX_ENUMERATED:
            raise ValueError(
                f"{count:,} thresholds on {self.n_features_in_:,} features make more than "
                f"{MAX_ENUMERATED:,} hypotheses. Lower n_thresholds, or use fewer features"
            )
        landmarks = [np.quantile(sample.X, np.linspace(0, 1, count), axis=0, method="nearest")]
        for code in (0, 1):
            landmarks.append(np.quantile(sample.labelled[sample.y == code], [0, 1], axis=0))
        stumps = [Stump(0, -np.inf, above) for above in (True, False)]
        for feature, column in enumerate(np.vstack(landmarks).T):
            values = np.unique(column)
            for threshold in (values[1:] + values[:-1]) / 2:
                stumps += [Stump(feature, float(threshold), above) for above in (True, False)]
        return stumps

    def _predict(self, X: Floats) -> Codes:
        return _apply(self.hypothesis_, X).astype(np.intp)


def _apply(rule: Hypothesis, X: Floats) -> NDArray[np.bool_]:
    votes = np.asarray(rule(X))
    if votes.dtype != bool or votes.shape != (len(X),):
        raise ValueError(
            f"A hypothesis must return one boolean per row, not {votes.dtype} {votes.shape}"
        )
    return votes
