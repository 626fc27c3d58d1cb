"""How many labels a learner needs: the currency of the survey's Section 2."""

import math
from bisect import bisect_left
from collections.abc import Callable

from sslgen.validation import real_in_range

__all__ = ["labels_needed", "occam_labels"]

MAX_LABELS = 2**17


def labels_needed(failure: Callable[[int], float], delta: float) -> int:
    """The least number of labels ``n ≥ 1`` with ``failure(n) ≤ delta``, up to 131,072.

    ``failure(n)`` is the probability that a learner misses its accuracy target. It must not grow
    with ``n``.

    Examples
    --------
    >>> labels_needed(lambda n: 0.9**n, delta=0.05)
    29
    """
    delta = real_in_range("delta", delta, 1e-12, 1)

    def is_enough(labels: int) -> bool:
        # Exact sums often equal delta, and rounding must not decide those cases.
        return failure(labels) <= delta * (1 + 1e-10)

    upper = 1
    while not is_enough(upper):
        if upper == MAX_LABELS:
            raise ValueError(
                f"{MAX_LABELS:,} labels, the most searched, still fail more often than "
                f"delta={delta:g}; raise delta or the error allowed"
            )
        upper *= 2
    return bisect_left(range(upper), True, lo=upper // 2 + 1, key=is_enough)


def occam_labels(hypotheses: float, epsilon: float, delta: float) -> int:
    r"""Labels that suffice for any consistent learner on a finite class that holds the target.

    This is :math:`\lceil (\ln |H| + \ln(1/\delta))/\epsilon \rceil`, where ``hypotheses`` is the
    size of the class.

    Examples
    --------
    >>> occam_labels(2**100, epsilon=0.1, delta=0.1)
    717
    """
    hypotheses = real_in_range("hypotheses", hypotheses, 1, 1e308)
    epsilon = real_in_range("epsilon", epsilon, 1e-12, 1)
    delta = real_in_range("delta", delta, 1e-12, 1)
    return math.ceil((math.log(hypotheses) - math.log(delta)) / epsilon)
