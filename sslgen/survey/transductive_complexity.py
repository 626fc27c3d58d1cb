"""The complexities in the transductive bounds of Mey & Loog, §6.1.3 and §6.1.4."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from sslgen.survey.counting import Floats, all_labellings, binomial_log_pmf
from sslgen.validation import integer_in_range, real_in_range

__all__ = ["cluster_rademacher", "kernel_complexity", "kernel_complexity_bound"]


def cluster_rademacher(sizes: Sequence[int], n: int) -> float:
    """Return the transductive Rademacher complexity of the rules that give each cluster one sign.

    It is (1/n + 1/m) E sup Σ sᵢh(xᵢ), where each sᵢ is +1 or −1 with chance nm/N² apiece and is
    otherwise 0. N is the sum of the cluster ``sizes``, up to ten million, and m = N − n.

    Examples
    --------
    Clusters of one point allow every labelling:

    >>> round(cluster_rademacher([1] * 10, n=4), 9)
    2.0
    """
    sizes = [integer_in_range("each size", size, 1, 10**7) for size in sizes]
    points = integer_in_range("the sum of sizes", sum(sizes), 2, 10**7)
    n = integer_in_range("n", n, 1, points - 1)
    m = points - n
    active = 2 * n * m / points**2
    total = 0.0
    for size, copies in zip(*np.unique(sizes, return_counts=True), strict=True):
        steps = np.arange(1, size + 1)
        log_chance = binomial_log_pmf(size, active)[1:]
        # The mean distance of a fair ±1 walk from its start is the same after 2j − 1 and 2j steps.
        pairs = (steps + 1) // 2
        log_distance = np.log(2 / np.sqrt(np.pi)) + gammaln(pairs + 0.5) - gammaln(pairs)
        total += copies * np.exp(log_chance + log_distance).sum()
    return float((1 / n + 1 / m) * total)


def kernel_complexity(kernels: ArrayLike, trace: float) -> float:
    """Return comp = E max sᵀKs over the non-negative combinations K with at most this trace.

    ``kernels`` stacks up to 1,000 positive semi-definite matrices on N ≤ 20 points. The maximum is
    at a multiple of one of them, and the mean is over all sign vectors s.

    Examples
    --------
    >>> kernel_complexity([np.eye(4)], trace=3.0)
    3.0
    """
    stack, _ = _unit_trace(kernels, most_points=20)
    trace = real_in_range("trace", trace, 0, 1e100)
    points = stack.shape[1]
    # s and −s give the same value, so the last sign is fixed.
    signs = 1.0 - 2 * all_labellings(points)[: 2 ** (points - 1)]
    best = np.zeros(len(signs))
    for kernel in stack:
        best = np.maximum(best, np.einsum("si,si->s", signs @ kernel, signs))
    return trace * float(best.mean())


def kernel_complexity_bound(kernels: ArrayLike, trace: float) -> float:
    """Return c·min(k, N·max λⱼ/tr Kⱼ), which bounds :func:`kernel_complexity`.

    Here c is ``trace``, and λⱼ is the largest eigenvalue of the jth of k kernels on N ≤ 10,000
    points. The survey prints n in place of N = 2n.
    """
    stack, largest_eigenvalue = _unit_trace(kernels, most_points=10_000)
    count, points, _ = stack.shape
    return real_in_range("trace", trace, 0, 1e100) * float(min(count, points * largest_eigenvalue))


def _unit_trace(kernels: ArrayLike, most_points: int) -> tuple[Floats, float]:
    """Check the kernels, scale each to trace 1, and find the largest eigenvalue among them."""
    stack = np.asarray(kernels, dtype=float)
    if stack.ndim != 3 or stack.shape[1] != stack.shape[2]:
        raise ValueError(f"kernels must be a stack of square matrices, not of shape {stack.shape}")
    integer_in_range("the number of kernels", len(stack), 1, 1000)
    integer_in_range("the number of points", stack.shape[1], 1, most_points)
    traces = np.trace(stack, axis1=1, axis2=2)
    if np.isfinite(stack).all() and (traces > 0).all():
        stack = stack / traces[:, None, None]
        eigenvalues = np.linalg.eigvalsh(stack)
        if np.allclose(stack, stack.mT, atol=1e-12) and eigenvalues.min() > -1e-6:
            return stack, float(eigenvalues.max())
    raise ValueError("each kernel must be finite, symmetric, positive semi-definite and not zero")
