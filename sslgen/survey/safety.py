"""Safe transductive learning (§6.2 of Mey and Loog): gains over a baseline, in the worst case."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import Bounds, LinearConstraint, milp

from sslgen.survey.counting import Labellings, all_labellings
from sslgen.validation import integer_in_range, real_in_range

__all__ = ["accuracy_gains", "all_labellings", "safest_labelling"]

MAX_GAINS = 10**8


def accuracy_gains(outputs: ArrayLike, truths: ArrayLike, baseline: ArrayLike) -> NDArray[np.int64]:
    """Return J = gain − loss (Eqs. 44–45) for every output and every possible truth.

    J is the number of points that the output labels correctly, less the baseline's number.

    Parameters
    ----------
    outputs, truths : array_like
        One labelling per row, as booleans or as 0 and 1. They may make 10⁸ pairs.
    baseline : array_like
        The supervised labelling.

    Returns
    -------
    ndarray of shape (outputs, truths)

    Examples
    --------
    >>> accuracy_gains([[1, 0], [0, 1]], [[1, 0], [0, 1]], baseline=[1, 1])
    array([[ 1, -1],
           [-1,  1]])
    """
    changed, wrong = _departures(outputs, baseline), _departures(truths, baseline)
    integer_in_range("outputs × truths", len(changed) * len(wrong), 1, MAX_GAINS)
    return (changed @ (2.0 * wrong.T - 1)).astype(np.int64)


def safest_labelling(
    candidates: ArrayLike, baseline: ArrayLike, risk_aversion: float = 1.0
) -> Labellings:
    """Solve Eq. 46, corrected: maximise the worst gain over all labellings, not only candidates.

    The objective is the least, over the candidates taken as the truth, of gain − λ·loss. Points on
    which the candidates vote alike are interchangeable, so the integer program has one variable
    per pattern of votes, however many points there are. The solver stops within 1% of the best
    objective or after 200 branches. Beyond 256 patterns it rounds the linear relaxation, which
    moves at most one point per candidate. Either way the result is checked, and is never worse than
    the baseline under any candidate.

    Parameters
    ----------
    candidates : array_like
        One labelling per row, as booleans or as 0 and 1.
    baseline : array_like
        The supervised labelling. It is returned unless another is better under every candidate.
    risk_aversion : float
        λ, at least 1.

    Examples
    --------
    >>> safest_labelling([[0, 0, 1], [0, 1, 0]], baseline=[1, 1, 1]).astype(int)
    array([0, 1, 1])
    """
    risk_aversion = real_in_range("risk_aversion", risk_aversion, 1, 1e3)
    wrong = _departures(candidates, baseline)
    labelling = np.array(baseline, dtype=bool)
    if not wrong.any(axis=1).all():
        return labelling

    order = np.lexsort(wrong)
    is_first = np.r_[True, np.diff(wrong[:, order], axis=1).any(axis=0)]
    firsts = np.flatnonzero(is_first)
    sizes = np.diff(firsts, append=len(order))
    payoffs = np.where(wrong[:, order[firsts]], 1, -risk_aversion)
    # The variables are the number of points to change in each pattern, then the worst gain.
    solution = milp(
        np.r_[np.zeros(len(sizes)), -1],
        constraints=LinearConstraint(np.c_[payoffs, -np.ones(len(payoffs))], lb=0),
        integrality=np.r_[np.full(len(sizes), len(sizes) <= 256), False],
        bounds=Bounds(0, np.r_[sizes, np.inf]),
        options={"mip_rel_gap": 0.01, "node_limit": 200},
    )
    changes = np.rint(solution.x[:-1])
    if (payoffs @ changes).min() > 0:
        labelling[order] ^= np.arange(len(order)) < np.repeat(firsts + changes, sizes)
    return labelling


def _departures(labellings: ArrayLike, baseline: ArrayLike) -> Labellings:
    """Return where each labelling differs from the baseline."""
    rows, reference = np.asarray(labellings), np.asarray(baseline)
    if rows.ndim != 2 or not len(rows) or rows.shape[1:] != reference.shape:
        raise ValueError(
            "Labellings must be the rows of a matrix, each as long as the baseline; the shapes "
            f"are {rows.shape} and {reference.shape}"
        )
    if not (np.isin(rows, (0, 1)).all() and np.isin(reference, (0, 1)).all()):
        raise ValueError("Labellings must hold booleans, or 0 and 1")
    return rows != reference  # type: ignore[no-any-return]
