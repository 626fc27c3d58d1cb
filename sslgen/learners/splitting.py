"""Cross-validation for partly labelled data."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import BaseCrossValidator, KFold, StratifiedKFold
from sklearn.utils.validation import check_consistent_length

from sslgen.learners.labels import encode_classes, read_targets
from sslgen.validation import integer_in_range


class LabelledKFold(BaseCrossValidator):  # type: ignore[misc]
    """K-fold cross-validation over the labelled rows; every training set has all the unlabelled.

    Parameters
    ----------
    n_splits : int
        The number of folds.
    regression : bool
        If false, ``-1`` marks an unlabelled row and folds are stratified by class. If true, NaN
        marks an unlabelled row.
    shuffle : bool
        Whether to shuffle the labelled rows before splitting them.
    random_state : int or None
        The seed of the shuffle.

    Examples
    --------
    >>> y = [0, 0, 1, 1, -1, -1]
    >>> for train, test in LabelledKFold(2).split(np.zeros((6, 1)), y):
    ...     print(train, test)
    [1 3 4 5] [0 2]
    [0 2 4 5] [1 3]
    """

    def __init__(
        self,
        n_splits: int = 5,
        *,
        regression: bool = False,
        shuffle: bool = False,
        random_state: int | None = None,
    ) -> None:
        self.n_splits = integer_in_range("n_splits", n_splits, 2, 10**9)
        self.regression = regression
        self.shuffle = shuffle
        self.random_state = random_state

    def split(
        self, X: ArrayLike, y: ArrayLike, groups: object = None
    ) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        """Yield the training and test indices of each fold."""
        if groups is not None:
            raise ValueError("LabelledKFold cannot keep groups together; groups must be None")
        check_consistent_length(X, y)
        if self.regression:
            is_labelled, folds = read_targets(y)[0], KFold
            strata = np.zeros(is_labelled.sum(), dtype=np.intp)
        else:
            (is_labelled, _, strata), folds = encode_classes(y), StratifiedKFold
        splitter = folds(self.n_splits, shuffle=self.shuffle, random_state=self.random_state)
        labelled = np.flatnonzero(is_labelled)
        for _, test in splitter.split(labelled, strata):
            yield np.delete(np.arange(len(is_labelled)), labelled[test]), labelled[test]

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        """Return the number of folds."""
        return self.n_splits
