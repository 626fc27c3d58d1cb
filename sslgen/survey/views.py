"""Two views of one example: the quantities of the survey's Theorem 7, for finite tables.

A table holds ``P(X¹ = a, X² = b, Y = y)`` in its last three axes, with y = 0 or 1. Any axes before
those list several tables.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr

from sslgen.survey.compatibility import FiniteProblem
from sslgen.survey.counting import Floats, all_labellings
from sslgen.validation import integer_in_range

__all__ = ["bayes_errors", "lookup_pairs", "private_information"]


MAX_VALUES = 16
_TABLE = (-3, -2, -1)


def private_information(table: ArrayLike) -> Floats:
    """``I(Y; X² | X¹)`` and ``I(Y; X¹ | X²)`` in nats, along the first axis (Eqs. 22 and 23).

    The larger of the two is the least ε_info that the table allows.

    Examples
    --------
    If Y is the parity of two fair bits, each view knows a whole bit that the other lacks.

    >>> parity = np.eye(2)[[[0, 1], [1, 0]]] / 4
    >>> private_information(parity).round(4)
    array([0.6931, 0.6931])
    """
    both, first, second = (
        entr(seen).sum(axis=_TABLE) - entr(seen.sum(axis=-1, keepdims=True)).sum(axis=_TABLE)
        for seen in _as_seen(table)
    )
    return np.asarray(np.maximum([first - both, second - both], 0))


def bayes_errors(table: ArrayLike) -> Floats:
    """The least error rate from both views, the first, and the second, along the first axis."""
    return np.stack([seen.min(axis=-1).sum(axis=(-2, -1)) for seen in _as_seen(table)])


def lookup_pairs(table: ArrayLike) -> FiniteProblem:
    """Every pair of rules, one on each view, with disagreement as the incompatibility.

    The risk of a pair is the mean of its two error rates, the left side of Eq. 25. Each view's
    class holds its Bayes rule, so ε_bayes is zero. The views may have 16 values between them.
    """
    joint = _as_seen(table)[0]
    if joint.ndim != 3:
        raise ValueError(f"table must be a single table, not an array of shape {joint.shape}")
    a, b = joint.shape[:2]
    integer_in_range("the number of values in the two views", a + b, 2, MAX_VALUES)
    bits = all_labellings(a + b).astype(float)
    first, second = bits[:, :a, None], bits[:, None, a:]
    mean, disagreement = (first + second) / 2, np.abs(first - second)
    return FiniteProblem(
        joint.reshape(-1, 2), mean.reshape(-1, a * b), disagreement.reshape(-1, a * b)
    )


def _as_seen(table: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """The table, and what is left of it for a learner that sees only the first or second view."""
    joint = np.asarray(table, dtype=float)
    if joint.ndim < 3 or joint.shape[-1] != 2:
        raise ValueError(f"table must have shape (..., values, values, 2), not {joint.shape}")
    if not (np.all(joint >= 0) and np.allclose(joint.sum(axis=_TABLE), 1, rtol=1e-9, atol=0)):
        raise ValueError("each table must hold probabilities that sum to 1")
    return joint, joint.sum(axis=-2, keepdims=True), joint.sum(axis=-3, keepdims=True)
