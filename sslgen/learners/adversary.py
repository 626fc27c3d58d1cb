"""The worst soft labels for a learner that is judged against its supervised self.

Both pessimistic learners solve max over θ of min over q of C(θ, q), the gain over the supervised
model when the unlabelled rows have soft labels q. C is linear in q and concave in suitable
coordinates for θ, so the two steps can be swapped: minimise the convex function max over θ of
C(θ, q), whose inner step has a closed form.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from sslgen.learners.base import Floats
from sslgen.validation import integer_in_range, real_in_range

Model = TypeVar("Model")


@dataclass(frozen=True)
class Reply(Generic[Model]):
    """The best model for some soft labels. Under labels q it gains ``fixed + sum(q * gains)``."""

    model: Model
    fixed: float
    gains: Floats


@dataclass(frozen=True)
class Outcome(Generic[Model]):
    """A model with the least that it gains under any labelling, which is never negative."""

    model: Model
    worst_case_gain: float
    iterations: int
    converged: bool


def play(
    reply_to: Callable[[Floats], Reply[Model]],
    supervised: Model,
    start: Floats,
    max_iter: int,
    tol: float,
) -> Outcome[Model]:
    """Search the classes × m soft labels by spectral projected gradient, from ``start``.

    Every reply's worst case is computed exactly, and only a reply that beats all earlier ones and
    the supervised model is kept. The result is therefore safe even if the search stops early.
    """
    max_iter = integer_in_range("max_iter", max_iter, 1, 10**9)
    enough = real_in_range("tol", tol, 0, 1) * start.shape[1]
    best, best_gain = supervised, 0.0
    if not start.size:
        return Outcome(best, best_gain, 1, converged=True)

    labels, reply, step = start, reply_to(start), 1.0
    recent: deque[float] = deque(maxlen=10)
    for iteration in range(1, max_iter + 1):
        worst_case = reply.fixed + float(reply.gains.min(axis=0).sum())
        if worst_case > best_gain:
            best, best_gain = reply.model, worst_case
        recent.append(_gain(reply, labels))
        # No model can guarantee more than the best reply to any one set of labels gains.
        if min(recent) - best_gain <= enough:
            return Outcome(best, best_gain, iteration, converged=True)

        move = project_columns_onto_simplex(labels - step * reply.gains) - labels
        for _ in range(40):
            following = reply_to(labels + move)
            if _gain(following, labels + move) <= max(recent) + 1e-4 * np.vdot(move, reply.gains):
                break
            move /= 2
        curvature = float(np.vdot(move, following.gains - reply.gains))
        step = min(float(np.vdot(move, move)) / curvature, 1e6) if curvature > 0 else 1e6
        labels, reply = labels + move, following
    return Outcome(best, best_gain, max_iter, converged=False)


def project_columns_onto_simplex(values: Floats) -> Floats:
    """Return the nearest matrix whose columns are probability vectors (Michelot's method)."""
    values = values - values.max(axis=0)
    level = (values.sum(axis=0) - 1) / len(values)
    for _ in range(len(values) - 1):
        above = values > level
        level = ((values * above).sum(axis=0) - 1) / above.sum(axis=0)
    return np.maximum(values - level, 0)  # type: ignore[no-any-return]


def _gain(reply: Reply[Model], labels: Floats) -> float:
    return reply.fixed + float(np.vdot(labels, reply.gains))
