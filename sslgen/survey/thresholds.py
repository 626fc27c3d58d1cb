"""Thresholds on a line, where Conjectures 1 and 2 are true (Section 2.1.6).

Points are measured by the probability to their left, so features are uniform on the unit interval.
Only a learner that knows the marginal can use those positions; any learner can use their order.
"""

from dataclasses import dataclass

import numpy as np

from sslgen.survey.counting import Floats
from sslgen.validation import integer_in_range, real_in_range

__all__ = ["PairedErrors", "noiseless_errors", "noisy_excess_risks"]

Seed = int | np.random.Generator
MAX_POINTS = 10_000_000


@dataclass(frozen=True)
class PairedErrors:
    """The errors of two learners, one entry a repeat, on the same samples."""

    supervised: Floats
    semi_supervised: Floats


def noiseless_errors(labelled: int, *, repeats: int, rng: Seed) -> PairedErrors:
    """Errors in finding a threshold at the median from exact labels.

    The supervised rule cuts at the last negative point. The semi-supervised rule halves the
    probability between that point and the first positive one. ``labelled`` times ``repeats`` may
    be at most 10 million.

    Examples
    --------
    >>> errors = noiseless_errors(30, repeats=1000, rng=0)
    >>> bool(errors.semi_supervised.mean() < errors.supervised.mean())
    True
    """
    points = np.random.default_rng(rng).random(_shape(labelled, repeats))
    last_negative = points.max(axis=1, where=points < 0.5, initial=0)
    first_positive = points.min(axis=1, where=points >= 0.5, initial=1)
    return PairedErrors(0.5 - last_negative, np.abs((last_negative + first_positive) / 2 - 0.5))


def noisy_excess_risks(labelled: int, margin: float, *, repeats: int, rng: Seed) -> PairedErrors:
    """Excess risks in finding a uniformly drawn threshold from noisy labels.

    Each label is right with probability ``1/2 + margin``. The supervised rule makes the fewest
    training errors. The semi-supervised rule knows the marginal and the margin, and cuts at the
    posterior median, so no learner has a lower mean. ``labelled`` times ``repeats`` may be at most
    10 million.
    """
    margin = real_in_range("margin", margin, 0, 0.499)
    shape = _shape(labelled, repeats)
    generator = np.random.default_rng(rng)
    threshold = generator.random((shape[0], 1))
    points = np.sort(generator.random(shape), axis=1)
    positive = (points >= threshold) == (generator.random(shape) < 0.5 + margin)

    # Gap j follows j points; a cut there fits this many more labels than a cut in gap 0.
    fit = np.pad(np.cumsum(1 - 2 * positive, axis=1), ((0, 0), (1, 0)))
    starts = np.pad(points, ((0, 0), (1, 0)))
    best_fit = np.take_along_axis(starts, fit.argmax(axis=1, keepdims=True), axis=1)

    log_odds = np.log((0.5 + margin) / (0.5 - margin))
    density = np.exp(log_odds * (fit - fit.max(axis=1, keepdims=True)))
    widths = np.diff(starts, axis=1, append=1)
    mass = np.cumsum(density * widths, axis=1)
    half = mass[:, -1:] / 2
    gap = np.argmax(mass >= half, axis=1, keepdims=True)
    start, width, reached, height = (
        np.take_along_axis(values, gap, axis=1) for values in (starts, widths, mass, density)
    )
    median = start + width - (reached - half) / height
    return PairedErrors(*(2 * margin * np.abs(cut - threshold)[:, 0] for cut in (best_fit, median)))


def _shape(labelled: int, repeats: int) -> tuple[int, int]:
    labelled = integer_in_range("labelled", labelled, 1, MAX_POINTS)
    return integer_in_range("repeats", repeats, 1, MAX_POINTS // labelled), labelled
