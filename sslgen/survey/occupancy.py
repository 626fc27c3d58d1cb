"""Learning an arbitrary labelling of equally likely cells (Theorems 2 and 4).

A cell is a point of a finite domain, or a curve that is known to carry one label. A learner is
right on the cells that it has seen. It *fails* if it is wrong on more than a share ε of all cells.
"""

import numpy as np
from scipy.special import bdtrc

from sslgen.survey.counting import Floats, count_within
from sslgen.validation import integer_in_range, real_in_range

__all__ = ["best_failure", "consistent_failure", "unseen_cells"]

MAX_CELLS = 2000
MAX_LABELS = 2**17


def unseen_cells(cells: int, labelled: int) -> Floats:
    """The probability that 0, 1, …, ``cells`` cells hold no labelled point.

    The limits are 2,000 cells and 131,072 labels.

    Examples
    --------
    >>> unseen_cells(2, labelled=3)
    array([0.75, 0.25, 0.  ])
    """
    cells = integer_in_range("cells", cells, 1, MAX_CELLS)
    labelled = integer_in_range("labelled", labelled, 0, MAX_LABELS)
    finds_new = np.arange(cells + 1) / cells
    law = np.zeros(cells + 1)
    law[-1] = 1
    for _ in range(labelled):
        moved = law * finds_new
        law -= moved
        law[:-1] += moved[1:]
        # Subnormal numbers are a hundred times slower, and never decay to zero.
        law[law < 1e-290] = 0
    return law


def consistent_failure(cells: int, labelled: int, epsilon: float) -> float:
    """The worst failure probability of a learner that only promises to fit its labels.

    The worst such learner is wrong on every unseen cell.
    """
    return float(unseen_cells(cells, labelled)[_errors_allowed(cells, epsilon) + 1 :].sum())


def best_failure(cells: int, labelled: int, epsilon: float) -> float:
    """The least worst-case failure probability of any learner, even one that knows the marginal.

    Against a labelling drawn by coin tosses, every learner errs on a Binomial(unseen, 1/2) number
    of cells. Tossing coins itself, a learner does the same against every labelling.

    Examples
    --------
    >>> round(best_failure(100, labelled=60, epsilon=0.1), 6)
    0.999997
    """
    law = unseen_cells(cells, labelled)
    allowed = _errors_allowed(cells, epsilon)
    unseen = np.arange(allowed + 1, len(law))
    return float(law[unseen] @ bdtrc(allowed, unseen, 0.5))


def _errors_allowed(cells: int, epsilon: float) -> int:
    return count_within(real_in_range("epsilon", epsilon, 0, 1), cells)
