"""The self-training of He, Yan and Tan as an estimator, so that it can run on any data."""

import numpy as np
from sklearn.utils import check_random_state

from sslgen.learners.base import Floats, Sample, ScoringClassifier
from sslgen.validation import integer_in_range


class MeanSelfTraining(ScoringClassifier):
    """Classify by the sign of θ·x, where θ is the mean of label × feature (Eqs. 4–6).

    Each round pseudo-labels a fresh batch of unlabelled rows, and takes its mean for the new θ.
    The boundary passes through the origin, so centre the features first.

    Limits: two classes. Time is linear in the rows.

    Parameters
    ----------
    rounds : int
        The number of equal batches. It is lowered if there are fewer unlabelled rows.
    random_state : int, RandomState or None
        Deals the unlabelled rows into batches.

    Attributes
    ----------
    coef_ : ndarray
        θ, which points to the second class.

    Examples
    --------
    >>> MeanSelfTraining(rounds=1).fit([[-1.0], [1.0], [-2.0], [4.0]], [0, 1, -1, -1]).coef_
    array([3.])
    """

    _binary_only = True

    def __init__(
        self, *, rounds: int = 2, random_state: int | np.random.RandomState | None = None
    ) -> None:
        self.rounds = rounds
        self.random_state = random_state

    def _fit(self, sample: Sample) -> None:
        rounds = min(integer_in_range("rounds", self.rounds, 0, 10**6), len(sample.unlabelled))
        shuffled = check_random_state(self.random_state).permutation(sample.unlabelled)
        self.coef_ = (2 * sample.y - 1) @ sample.labelled / len(sample.labelled)
        for first in range(rounds):
            batch = shuffled[first::rounds]
            self.coef_ = np.where(batch @ self.coef_ > 0, 1, -1) @ batch / len(batch)

    def _scores(self, X: Floats) -> Floats:
        return np.outer(X @ self.coef_, [-0.5, 0.5])
