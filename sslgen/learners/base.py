"""What every learner shares: input checks, the marks for unlabelled rows, and scoring."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from sslgen.learners.labels import encode_classes, read_classes, read_targets

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
RandomState = int | np.random.RandomState | None


@dataclass(frozen=True)
class Sample:
    """Checked training data. ``y`` has one entry per labelled row: a class index or a target."""

    X: Floats
    is_labelled: NDArray[np.bool_]
    y: NDArray[Any]

    @cached_property
    def labelled(self) -> Floats:
        """The n labelled rows."""
        return self.X[self.is_labelled]

    @cached_property
    def unlabelled(self) -> Floats:
        """The m unlabelled rows; m may be zero."""
        return self.X[~self.is_labelled]

    @cached_property
    def one_hot(self) -> Floats:
        """The class indices as an n × classes indicator matrix."""
        return np.asarray(self.y[:, None] == np.arange(self.y.max() + 1), dtype=float)


class Learner(BaseEstimator, ABC):  # type: ignore[misc]
    """The steps of fitting that classifiers and regressors share."""

    @abstractmethod
    def _fit(self, sample: Sample) -> None:
        """Check the constructor's arguments and set the fitted attributes."""

    @abstractmethod
    def _predict(self, X: Floats) -> NDArray[Any]:
        """Return class indices or targets for checked rows."""

    def _transduce(self, sample: Sample) -> NDArray[Any]:
        """Return class indices or targets for the unlabelled training rows (at least one)."""
        return self._predict(sample.unlabelled)

    def _training_rows(self, X: ArrayLike, y: ArrayLike | None) -> Floats:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        rows: Floats = validate_data(self, X, dtype=np.float64)
        check_consistent_length(rows, np.asarray(y))
        return rows

    def _new_rows(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "transduction_")
        rows: Floats = validate_data(self, X, dtype=np.float64, reset=False)
        return rows

    def _fit_transduce(self, sample: Sample) -> NDArray[Any]:
        self._fit(sample)
        filled = np.empty(len(sample.X), dtype=sample.y.dtype)
        filled[sample.is_labelled] = sample.y
        if len(sample.unlabelled):
            filled[~sample.is_labelled] = self._transduce(sample)
        return filled

    def _warn_not_converged(self, advice: str = "raise max_iter") -> None:
        warnings.warn(
            f"{type(self).__name__} has not converged; {advice}", ConvergenceWarning, stacklevel=2
        )


class SemiSupervisedClassifier(ClassifierMixin, Learner):  # type: ignore[misc]
    """A classifier for which ``-1`` marks an unlabelled row."""

    _binary_only: ClassVar[bool] = False

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to labelled and unlabelled rows together; ``-1`` in ``y`` marks the unlabelled."""
        rows = self._training_rows(X, y)
        is_labelled, classes, codes = encode_classes(y)
        if self._binary_only and len(classes) > 2:
            raise ValueError(
                f"Only binary classification is supported. {type(self).__name__} was given "
                f"{len(classes)} classes"
            )
        self.classes_ = classes
        self.transduction_ = classes[self._fit_transduce(Sample(rows, is_labelled, codes))]
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class of each row."""
        codes = self._predict(self._new_rows(X))
        return self.classes_[codes]  # type: ignore[no-any-return]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy on the labelled rows; the others are ignored."""
        is_labelled, labels = read_classes(y)
        if not is_labelled.any():
            raise ValueError("Every row is unlabelled (-1), so there is nothing to score")
        return _score(accuracy_score, labels, self.predict(X), is_labelled, sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = not self._binary_only
        return tags


class ProbabilisticClassifier(SemiSupervisedClassifier):
    """A classifier that predicts its most probable class."""

    @abstractmethod
    def _predict_proba(self, X: Floats) -> Floats:
        """Return a rows × classes matrix of probabilities for checked rows."""

    def _predict(self, X: Floats) -> Codes:
        return self._predict_proba(X).argmax(axis=1)  # type: ignore[no-any-return]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the probability of each class, in the order of ``classes_``."""
        return self._predict_proba(self._new_rows(X))


class ScoringClassifier(SemiSupervisedClassifier):
    """A classifier that predicts the class with the highest score."""

    @abstractmethod
    def _scores(self, X: Floats) -> Floats:
        """Return a rows × classes matrix of scores for checked rows."""

    def _predict(self, X: Floats) -> Codes:
        return self._scores(X).argmax(axis=1)  # type: ignore[no-any-return]

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return each class's score or, with two classes, the second score minus the first."""
        scores = self._scores(self._new_rows(X))
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores


class SemiSupervisedRegressor(RegressorMixin, Learner):  # type: ignore[misc]
    """A regressor for which NaN marks an unlabelled row."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to labelled and unlabelled rows together; NaN in ``y`` marks the unlabelled."""
        rows = self._training_rows(X, y)
        self.transduction_ = self._fit_transduce(Sample(rows, *read_targets(y)))
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return the estimated target of each row."""
        return self._predict(self._new_rows(X))

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return R² on the labelled rows; the others are ignored."""
        is_labelled, targets = read_targets(y)
        return _score(r2_score, targets, self.predict(X), is_labelled, sample_weight)


def _score(
    metric: Any,
    truth: NDArray[Any],
    predicted: NDArray[Any],
    is_labelled: NDArray[np.bool_],
    sample_weight: ArrayLike | None,
) -> float:
    check_consistent_length(predicted, is_labelled, sample_weight)
    weights = None if sample_weight is None else np.asarray(sample_weight)[is_labelled]
    return float(metric(truth, predicted[is_labelled], sample_weight=weights))
