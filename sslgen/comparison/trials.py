"""Hide labels, fit a learner with and without the unlabelled rows, and score both on new rows."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_X_y

from sslgen.validation import integer_in_range

Floats = NDArray[np.float64]
Labels = NDArray[np.intp]
Data = tuple[ArrayLike, ArrayLike]
MOST_ROWS = 10**7


@dataclass(frozen=True)
class Split:
    """Training rows, of which the first ``labelled`` show their label, and separate test rows.

    Classes are numbered from zero, in sorted order. ``truth`` holds every training label.
    """

    X: Floats
    truth: Labels
    labelled: int
    X_test: Floats
    y_test: Labels

    @property
    def y(self) -> Labels:
        """The labels that a learner may see, with -1 for each hidden one."""
        return np.where(np.arange(len(self.truth)) < self.labelled, self.truth, -1)


def draw_splits(
    problem: Data | Callable[[int, np.random.Generator], Data],
    *,
    per_class: int,
    unlabelled: int,
    test: int,
    splits: int,
    rng: int | np.random.Generator,
    preprocess: BaseEstimator | None = None,
) -> list[Split]:
    """Divide a problem at random into labelled, unlabelled and test rows, several times.

    Parameters
    ----------
    problem
        A fully labelled data set ``(X, y)``, or a function ``problem(size, rng)`` that draws a
        fresh one for each split.
    per_class, unlabelled, test
        The labelled rows of each class, the unlabelled rows and the test rows.
    splits, rng
        The number of splits, and their seed. All splits together hold at most 10 million rows.
    preprocess
        A transformer. It is fitted afresh to each split's training features, and so sees
        neither labels nor test rows.
    """
    per_class = integer_in_range("per_class", per_class, 1, MOST_ROWS)
    unlabelled = integer_in_range("unlabelled", unlabelled, 0, MOST_ROWS)
    test = integer_in_range("test", test, 1, MOST_ROWS)
    splits = integer_in_range("splits", splits, 1, MOST_ROWS // (per_class + unlabelled + test))
    # Spare rows make it all but certain that each class of a drawn problem has enough.
    size = unlabelled + test + 10 * per_class + 200

    def draw(generator: np.random.Generator) -> Split:
        X, y = check_X_y(*(problem(size, generator) if callable(problem) else problem))
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) > 2 and -1 in classes.tolist():
            raise ValueError("problem must be fully labelled, but -1 marks some of its rows")
        order = generator.permutation(len(X))
        tested, hidden, pool = np.split(order, [test, test + unlabelled])
        shown = np.concatenate([pool[codes[pool] == k][:per_class] for k in range(len(classes))])
        if len(shown) < per_class * len(classes):
            raise ValueError(
                f"after {test} test and {unlabelled} unlabelled rows, the {len(pool)} rows left do "
                f"not hold {per_class} of each class; ask for fewer rows"
            )
        train = np.concatenate([shown, hidden])
        X_train, X_test = X[train], X[tested]
        if preprocess is not None:
            transformer = clone(preprocess).fit(X_train)
            X_train, X_test = transformer.transform(X_train), transformer.transform(X_test)
        return Split(X_train, codes[train], len(shown), X_test, codes[tested])

    return [draw(generator) for generator in np.random.default_rng(rng).spawn(splits)]


@dataclass(frozen=True)
class Outcome:
    """Test error rates, one a split, and the two fitted models behind each.

    ``unconverged`` counts the fits that gave a ``ConvergenceWarning``. They are scored all the
    same.
    """

    supervised: Floats
    semi_supervised: Floats
    models: list[tuple[Any, Any]]
    unconverged: int

    @property
    def gain(self) -> float:
        """The mean fall in the error rate. It is negative where unlabelled data does harm."""
        return float(np.mean(self.supervised - self.semi_supervised))

    @property
    def stderr(self) -> float:
        """The standard error of the gain, from the paired differences."""
        differences = self.supervised - self.semi_supervised
        return float(np.std(differences, ddof=1) / np.sqrt(len(differences)))


def compare(
    learner: BaseEstimator, splits: Iterable[Split], *, supervised: BaseEstimator | None = None
) -> Outcome:
    """Score a semi-supervised classifier against its counterpart, on two splits or more.

    The counterpart sees only the labelled rows. It is ``learner`` itself unless ``supervised`` is
    given.

    Examples
    --------
    >>> from sslgen.comparison import problems
    >>> from sslgen.learners import EMLinearDiscriminant
    >>> splits = draw_splits(
    ...     problems.gaussians, per_class=3, unlabelled=200, test=500, splits=20, rng=0
    ... )
    >>> compare(EMLinearDiscriminant(), splits).gain > 0
    True
    """
    splits = list(splits)
    if len(splits) < 2:
        raise ValueError(f"a standard error needs at least 2 splits, not {len(splits)}")
    counterpart = learner if supervised is None else supervised
    models, errors, unconverged = [], [], 0
    for split in splits:
        shown = slice(split.labelled)
        before, before_stopped = _fit(counterpart, split.X[shown], split.truth[shown])
        after, after_stopped = _fit(learner, split.X, split.y)
        unconverged += before_stopped + after_stopped
        models.append((before, after))
        errors.append([np.mean(fit.predict(split.X_test) != split.y_test) for fit in models[-1]])
    before_errors, after_errors = np.transpose(errors)
    return Outcome(before_errors, after_errors, models, unconverged)


def _fit(estimator: BaseEstimator, X: Floats, y: Labels) -> tuple[Any, bool]:
    """The fitted clone, and whether it stopped short. Other warnings reach the caller."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        model = clone(estimator).fit(X, y)
    others = [note for note in caught if not issubclass(note.category, ConvergenceWarning)]
    for note in others:
        warnings.warn(note.message, stacklevel=3)
    return model, len(others) < len(caught)
