"""Whether a linear rule can beat the supervised one under every labelling (Section 2.1.4)."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import root
from scipy.special import expit

from sslgen.survey.counting import Floats
from sslgen.validation import real_in_range

__all__ = ["MarginProblem"]

Curve = Callable[[Floats], Floats]
MAX_ENUMERATED = 20

# Each loss as a function of the margin, and its derivative.
_LOSSES: dict[str, tuple[Curve, Curve]] = {
    "logistic": (lambda margin: np.logaddexp(0, -margin), lambda margin: -expit(-margin)),
    "squared": (lambda margin: (1 - margin) ** 2, lambda margin: 2 * (margin - 1)),
}


class MarginProblem:
    r"""Linear rules through the origin, judged by their loss on all the points.

    The loss of weights :math:`w` is :math:`\sum_i \phi(y_i\, w \cdot x_i) + \lambda \|w\|^2`. A
    rule's *gain* is the supervised rule's loss minus its own.

    Parameters
    ----------
    labelled, labels, unlabelled
        Feature rows, their labels -1 or +1, and the feature rows with no label.
    loss
        The logistic loss decreases in the margin. The squared loss does not.
    penalty
        λ, which makes the supervised rule unique.

    Attributes
    ----------
    supervised : ndarray
        The weights of least loss on the labelled points.

    Examples
    --------
    >>> problem = MarginProblem([[1.0]], [1], [[4.0]], loss="squared")
    >>> bool(problem.guaranteed_gain([0.4]) > 0)
    True
    """

    def __init__(
        self,
        labelled: ArrayLike,
        labels: ArrayLike,
        unlabelled: ArrayLike,
        *,
        loss: Literal["logistic", "squared"],
        penalty: float = 0.1,
    ) -> None:
        if loss not in _LOSSES:
            raise ValueError(f"loss must be one of {list(_LOSSES)}, not {loss!r}")
        points, signs = np.asarray(labelled, dtype=np.float64), np.asarray(labels)
        self._unlabelled = np.asarray(unlabelled, dtype=np.float64)
        if points.ndim != 2 or self._unlabelled.shape[1:] != points.shape[1:]:
            raise ValueError("labelled and unlabelled must be tables with the same columns")
        if not (np.isfinite(points).all() and np.isfinite(self._unlabelled).all()):
            raise ValueError("labelled and unlabelled must be finite")
        if signs.shape != points.shape[:1] or not np.isin(signs, (-1, 1)).all():
            raise ValueError("labels must hold -1 or +1 for each labelled row")
        self._signed = signs[:, None] * points
        self._penalty = real_in_range("penalty", penalty, 1e-6, 1e6)
        self._loss, slope = _LOSSES[loss]

        def gradient(weights: Floats) -> Floats:
            fit = slope(self._signed @ weights) @ self._signed
            return np.asarray(fit + 2 * self._penalty * weights)

        solution = root(gradient, np.zeros(points.shape[1]), method="lm", tol=1e-14)
        if not solution.success:
            raise ValueError("the supervised rule was not found: raise penalty or rescale the data")
        self.supervised: Floats = solution.x

    def guaranteed_gain(self, weights: ArrayLike) -> Floats:
        """The gain under the worst labelling, for each rule along the last axis of ``weights``."""
        labelled_gain, if_negative, if_positive = self._gains(weights)
        return np.asarray(labelled_gain + np.minimum(if_negative, if_positive).sum(axis=-1))

    def gain_by_labelling(self, weights: ArrayLike) -> Floats:
        """One rule's gain under every labelling of at most 20 unlabelled points.

        Bit ``j`` of an entry's index is set where point ``j`` is positive.
        """
        if len(self._unlabelled) > MAX_ENUMERATED or np.ndim(weights) != 1:
            raise ValueError(
                f"enumeration takes one rule and at most {MAX_ENUMERATED} unlabelled points; "
                "guaranteed_gain has neither limit"
            )
        gains, if_negative, if_positive = self._gains(weights)
        gains = np.atleast_1d(gains)
        for negative, positive in zip(if_negative, if_positive, strict=True):
            gains = np.concatenate([gains + negative, gains + positive])
        return gains

    def _gains(self, weights: ArrayLike) -> tuple[Floats, ...]:
        rules = np.asarray(weights, dtype=np.float64)
        if rules.shape[-1:] != self.supervised.shape or not np.isfinite(rules).all():
            raise ValueError(f"weights must hold {len(self.supervised)} finite numbers a rule")
        pairs = zip(self._losses(self.supervised), self._losses(rules), strict=True)
        return tuple(before - after for before, after in pairs)

    def _losses(self, rules: Floats) -> tuple[Floats, Floats, Floats]:
        fitted = self._loss(rules @ self._signed.T).sum(axis=-1)
        scores = rules @ self._unlabelled.T
        penalty = self._penalty * (rules**2).sum(axis=-1)
        return fitted + penalty, self._loss(-scores), self._loss(scores)
