"""The house style. Colour names the quantity; line style names the route to it.

Theory is a solid line, a formula as printed is dashed, and simulation is points with error bars.
The colours are Okabe and Ito's, which colour-blind readers can tell apart.
"""

from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap, to_hex
from matplotlib.container import ErrorbarContainer
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from numpy.typing import ArrayLike

WIDTH_INCHES = 6.6
_BLUE, _ORANGE, _GREEN, _RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
_PURPLE, _SKY, _GREY = "#CC79A7", "#56B4E9", "#555555"


class Colour:
    """The colour of each quantity, learner and class, throughout the book."""

    GEN_ERROR = _BLUE
    TRAINING_LOSS = _ORANGE
    POPULATION_LOSS = _RED
    ERROR_RATE = _PURPLE
    CORRELATION = _GREEN
    BOUND = _SKY
    AS_PRINTED = "#000000"
    REFERENCE = "#888888"

    SUPERVISED = _GREY
    SEMI_SUPERVISED = _BLUE
    ORACLE = _GREEN
    HARMED = _RED

    POSITIVE = _ORANGE
    NEGATIVE = _BLUE
    UNLABELLED = "#BBBBBB"


_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.prop_cycle": cycler(color=[_BLUE, _ORANGE, _GREEN, _RED, _PURPLE, _SKY, _GREY]),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "font.size": 10,
    "grid.color": "#ECECEC",
    "image.cmap": "cividis",
    "legend.fontsize": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.7,
    "lines.markersize": 4,
}


def panels(
    columns: int = 1, rows: int = 1, *, height: float | None = None, **options: Any
) -> tuple[Figure, Any]:
    """A figure as wide as the page, and its axes. ``options`` go to ``Figure.subplots``."""
    mpl.rcParams.update(_STYLE)
    height = height or (3.3 if rows == 1 else 2.5 * rows)
    figure = Figure(figsize=(WIDTH_INCHES, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def draw_estimate(
    axes: Axes, x: ArrayLike, mean: ArrayLike, stderr: ArrayLike, **options: Any
) -> ErrorbarContainer:
    """Draw Monte Carlo means as open points, with bars of two standard errors."""
    style: dict[str, Any] = {"fmt": "o", "markerfacecolor": "white", "elinewidth": 1, **options}
    return axes.errorbar(x, mean, 2 * np.asarray(stderr), **style)


def shades(colour: str, count: int) -> list[str]:
    """Light to dark shades of one quantity's colour, for an ordered family of curves."""
    ramp = LinearSegmentedColormap.from_list("shades", ["white", colour, "black"])
    return [to_hex(ramp(step)) for step in np.linspace(0.8, 0.22, count)[::-1]]


def diverging_map() -> Colormap:
    """Red where unlabelled data harms (low values), blue where it helps (high values)."""
    return LinearSegmentedColormap.from_list("gain", [Colour.HARMED, "white", _BLUE])
