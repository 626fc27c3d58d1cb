"""Half circles: a small class on a known embedding, an unbounded one otherwise (Section 2.2.3)."""

from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sslgen.survey.counting import Floats, Labellings
from sslgen.validation import integer_in_range

__all__ = [
    "arc_labellings",
    "half_circle_labellings",
    "half_labels",
    "is_simple",
    "shattering_curve",
    "vc_dimension",
]

MAX_POINTS = 16
MAX_VERTICES = 2100


def half_circle_labellings(angles: ArrayLike) -> Labellings:
    """Every labelling, one a row, that half circles give up to 1,000 points at these angles."""
    points = np.asarray(angles, dtype=np.float64)
    if points.ndim != 1 or not 1 <= len(points) <= 1000 or not np.isfinite(points).all():
        raise ValueError("angles must be 1 to 1,000 finite numbers")
    # The labelling changes only when the dividing diameter passes a point.
    changes = np.sort(points % np.pi)
    widths = np.diff(changes, append=changes[0] + np.pi)
    diameters = (changes + widths / 2)[widths > 1e-12]
    halves = np.sin(points - diameters[:, None]) > 0
    return np.asarray(np.unique(np.vstack([halves, ~halves]), axis=0))


def arc_labellings(points: int) -> Labellings:
    """Every labelling, one a row, that arcs of any length give up to 100 points of a circle."""
    points = integer_in_range("points", points, 1, 100)
    start, length, place = np.ogrid[:points, : points + 1, :points]
    return np.asarray(np.unique(((place - start) % points < length).reshape(-1, points), axis=0))


def vc_dimension(labellings: ArrayLike) -> int:
    """The size of the largest set of columns on which the rows show every pattern.

    ``labellings`` is a table of booleans with at most 16 columns.

    Examples
    --------
    >>> vc_dimension(half_circle_labellings([0, 1, 2, 3, 4])), vc_dimension(arc_labellings(5))
    (2, 3)
    """
    table = np.asarray(labellings)
    if table.dtype != bool or table.ndim != 2 or not len(table) or table.shape[1] > MAX_POINTS:
        raise ValueError(f"labellings must be rows of at most {MAX_POINTS} booleans")
    bits = 1 << np.arange(table.shape[1])
    codes = np.unique(table @ bits)

    def shatters(size: int) -> bool:
        masks = map(sum, combinations(bits.tolist(), size))
        return any(len(np.unique(codes & mask)) == 2**size for mask in masks)

    # Subsets of a shattered set are shattered, so the first size that fails ends the search.
    size = 0
    while 2 ** (size + 1) <= len(codes) and shatters(size + 1):
        size += 1
    return size


def shattering_curve(labels: ArrayLike) -> Floats:
    """A simple polygon whose first half holds the positive points, and its second half the rest.

    Point ``i`` lies at ``(i, 0)``, and ``labels`` has a -1 or +1 for each of up to 1,000 points.
    The lower side is the upper side moved down by one, so they are equally long and never meet.

    Examples
    --------
    >>> half_labels(shattering_curve([1, -1, -1]), [[0, 0], [1, 0], [2, 0]])
    array([ 1, -1, -1])
    """
    signs = np.asarray(labels)
    if signs.ndim != 1 or not 1 <= len(signs) <= 1000 or not np.isin(signs, (-1, 1)).all():
        raise ValueError("labels must be 1 to 1,000 values, each -1 or +1")
    upper = np.column_stack([np.arange(len(signs)), signs < 0]).astype(np.float64)
    tips = upper[[0, -1]] + [[-0.5, -0.5], [0.5, -0.5]]
    return np.vstack([tips[0], upper, tips[1], upper[::-1] - [0, 1]])


def half_labels(polygon: ArrayLike, points: ArrayLike) -> NDArray[np.int_]:
    """-1 for points on the second half of a closed polygon's length, and +1 everywhere else."""
    starts, sides = _sides(polygon)
    offsets = _complex_points("points", points)[:, None] - starts
    along = np.clip((offsets / sides).real, 0, 1)
    lengths = np.abs(sides)
    position = np.cumsum(lengths) - (1 - along) * lengths
    on_side = np.abs(offsets - along * sides) < 1e-9 * lengths.sum()
    return np.where((on_side & (position > lengths.sum() / 2)).any(axis=1), -1, 1)


def is_simple(polygon: ArrayLike) -> bool:
    """Whether a closed polygon neither crosses nor touches itself."""
    starts, sides = _sides(polygon)
    # Row i holds every side's ends in the frame where side i runs along the real axis from 0.
    first = (starts - starts[:, None]) * sides[:, None].conj()
    last = np.roll(first, -1, axis=1)
    straddles = first.imag * last.imag <= 0
    overlaps = (np.maximum(first.real, last.real) >= 0) & (
        np.minimum(first.real, last.real) <= (sides * sides.conj()).real[:, None]
    )
    meets = straddles & straddles.T & overlaps & overlaps.T
    apart = np.triu(meets, 2)
    apart[0, -1] = False
    turns = sides * np.roll(sides, 1).conj()
    return not (apart.any() or np.any((turns.imag == 0) & (turns.real < 0)))


def _sides(polygon: ArrayLike) -> tuple[NDArray[np.complex128], NDArray[np.complex128]]:
    starts = _complex_points("polygon", polygon)
    sides = np.roll(starts, -1) - starts
    if len(starts) < 3 or not sides.all():
        raise ValueError("polygon needs three vertices or more, none repeated in a row")
    return starts, sides


def _complex_points(name: str, points: ArrayLike) -> NDArray[np.complex128]:
    table = np.asarray(points, dtype=np.float64)
    if table.shape[1:] != (2,) or len(table) > MAX_VERTICES or not np.isfinite(table).all():
        raise ValueError(f"{name} must be at most {MAX_VERTICES:,} rows of two finite numbers")
    return np.asarray(table[:, 0] + 1j * table[:, 1])
