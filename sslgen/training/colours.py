"""The colour statistics behind Table 1 of He, Yan and Tan (2022), and a test of their use."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sslgen.files import atomic_write
from sslgen.training.benchmark_files import CIFAR10_CLASSES
from sslgen.training.datasets import Dataset
from sslgen.training.records import RecordError
from sslgen.validation import integer_in_range

FILE_NAME = "cifar10-colours.csv"
_HEADINGS = ["class", *(f"{kind}_{channel}" for kind in ("mean", "std") for channel in "rgb")]


class ClassColour(NamedTuple):
    """The mean and standard deviation of each channel over a class's pixels, scaled to [0, 1]."""

    mean: NDArray[np.float64]
    std: NDArray[np.float64]


def measure_colours(data: Dataset) -> dict[str, ClassColour]:
    """Measure each class's colour on the test images, as the paper's Table 1 does."""
    colours = {}
    for label, name in enumerate(data.classes):
        pixels = data.test_images[data.test_labels == label] / 255
        colours[name] = ClassColour(pixels.mean(axis=(0, 2, 3)), pixels.std(axis=(0, 2, 3)))
    return colours


def write_colours(folder: str | Path, colours: Mapping[str, ClassColour]) -> None:
    """Save CIFAR-10's colours beside the records in ``folder``."""
    rows = [[name, *(f"{x:.10f}" for x in np.ravel(colour))] for name, colour in colours.items()]
    with atomic_write(Path(folder) / FILE_NAME) as file:
        file.write("".join(",".join(row) + "\n" for row in [_HEADINGS, *rows]).encode())


def read_colours(folder: str | Path) -> dict[str, ClassColour]:
    """Read what :func:`write_colours` saved."""
    path = Path(folder) / FILE_NAME
    try:
        headings, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
        if headings != _HEADINGS:
            raise ValueError(f"its headings are not {','.join(_HEADINGS)}")
        colours = {name: ClassColour(*np.array(row, float).reshape(2, 3)) for name, *row in rows}
        if tuple(colours) != CIFAR10_CLASSES or not np.isfinite(list(colours.values())).all():
            raise ValueError("it needs six numbers for each of the ten classes")
        return colours
    except ValueError as error:
        raise RecordError(f"{path} is damaged ({error}). Restore it, or write it again.") from error


def pair_correlation(
    first: Mapping[tuple[str, str], float],
    second: Mapping[tuple[str, str], float],
    *,
    permutations: int = 9999,
    rng: np.random.Generator | int | None = None,
) -> tuple[float, float]:
    """Spearman's correlation between two measures of every pair of classes, and its p-value.

    Pairs that share a class are not independent, so the two-sided p-value comes from permuting
    the classes rather than the pairs (Mantel's test).
    """
    from scipy.stats import rankdata

    permutations = integer_in_range("permutations", permutations, 1, 10**6)
    names = sorted({name for pair in first for name in pair})
    count = len(names) * (len(names) - 1) // 2
    distinct = {frozenset(pair) for pair in first if pair[0] != pair[1]}
    if first.keys() != second.keys() or not 3 <= count == len(distinct) == len(first):
        raise ValueError("both measures must cover each pair of three or more classes once")
    rows, columns = np.array([[names.index(name) for name in pair] for pair in first]).T
    x, y = (rankdata([each[pair] for pair in first]) - (count + 1) / 2 for each in (first, second))
    if not (x.any() and y.any()):
        return 0.0, 1.0
    square = np.zeros((len(names), len(names)))
    square[rows, columns] = square[columns, rows] = x
    generator = np.random.default_rng(rng)
    orders = (generator.permutation(len(names)) for _ in range(permutations))
    as_large = sum(abs(square[order[rows], order[columns]] @ y) >= abs(x @ y) for order in orders)
    return float(x @ y / np.sqrt((x @ x) * (y @ y))), float(1 + as_large) / (1 + permutations)
