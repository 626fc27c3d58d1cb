"""Schematic drawings: directed graphs, and curves whose halves are the two classes."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrowPatch
from numpy.typing import ArrayLike

from sslgen.plots.style import Colour

_RADIUS = 0.24


def draw_graph(
    axes: Axes,
    nodes: Mapping[str, tuple[float, float]],
    arrows: Iterable[tuple[str, str]],
    *,
    observed: Collection[str],
    title: str,
) -> None:
    """Draw a graphical model. Names are TeX, nodes lie about 1 apart, and observed is grey."""
    discs = {}
    for name, centre in nodes.items():
        fill = "#DDDDDD" if name in observed else "white"
        discs[name] = axes.add_patch(Circle(centre, _RADIUS, facecolor=fill, edgecolor="black"))
        axes.text(*centre, f"${name}$", ha="center", va="center", fontsize=12)
    for start, end in arrows:
        arrow = FancyArrowPatch(nodes[start], nodes[end], arrowstyle="-|>", mutation_scale=14)
        arrow.set(patchA=discs[start], patchB=discs[end], color="black")
        axes.add_patch(arrow)
    _plain(axes, title)


def draw_halves(axes: Axes, polygon: ArrayLike, *, title: str = "") -> None:
    """Draw a closed polygon, the first half of its length positive and the second negative."""
    corners = np.asarray(polygon, dtype=np.float64)
    closed = np.vstack([corners, corners[:1]])
    position = np.append(0, np.cumsum(np.linalg.norm(np.diff(closed, axis=0), axis=1)))
    half = position[-1] / 2
    for part, colour, style, label in [
        (np.minimum(position, half), Colour.POSITIVE, "-", "half labelled +1"),
        (np.maximum(position, half), Colour.NEGATIVE, "--", "half labelled −1"),
    ]:
        x, y = (np.interp(np.unique(part), position, column) for column in closed.T)
        axes.plot(x, y, style, color=colour, label=label)
    _plain(axes, title)


def _plain(axes: Axes, title: str) -> None:
    axes.autoscale_view()
    axes.set(aspect="equal", title=title)
    axes.set_axis_off()
