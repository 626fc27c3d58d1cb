"""Drawings that the chapters on the Gaussian mixture share."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

from sslgen.plots.style import Colour, draw_estimate, shades
from sslgen.setting import Setting
from sslgen.simulation import Estimate

Array = NDArray[np.float64]


def describe(setting: Setting, omit: str = "") -> str:
    """The setting in Markdown for a caption, without the field ``omit`` that a figure varies."""
    parts = {
        "sigma": rf"$\sigma={setting.sigma:g}$",
        "d": f"$d={setting.d}$",
        "n": f"$n={setting.n}$",
        "m": f"$m={setting.m}$",
        "l2": rf"$\lambda={setting.l2:g}$" if setting.l2 else "",
        "reuse_labelled": "labels reused" if setting.reuse_labelled else "",
    }
    return ", ".join(text for name, text in parts.items() if text and name != omit)


def label_rounds(axes: Axes, ylabel: str) -> None:
    """Label a panel whose horizontal axis is the round."""
    axes.set(xlabel="round $t$", ylabel=ylabel)
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))


def draw_gen_error(
    axes: Axes,
    theory: Array,
    printed: Array | None = None,
    simulated: Estimate | None = None,
    x: ArrayLike | None = None,
) -> None:
    """Draw the gen-error by each route, against ``x`` or else against the round."""
    axes.set(ylabel="gen-error")
    if x is None:
        x = np.arange(len(theory))
        label_rounds(axes, "gen-error")
    axes.plot(x, theory, color=Colour.GEN_ERROR, label="theory")
    if printed is not None:
        label = "$o(1)$ dropped"
        axes.plot(x, printed, "--", color=Colour.AS_PRINTED, linewidth=1.1, label=label)
    if simulated is not None:
        mean, stderr = simulated.mean, simulated.stderr
        draw_estimate(axes, x, mean, stderr, color=Colour.GEN_ERROR, label="simulation")


def draw_iterates(axes: Axes, x: Array, iterates: Sequence[Array]) -> None:
    """Draw a correlation map applied 1, 2, … times, over the identity."""
    axes.plot(x, x, ":", color=Colour.REFERENCE, label="$t=0$")
    colours = shades(Colour.CORRELATION, len(iterates))
    for t, (curve, colour) in enumerate(zip(iterates, colours, strict=True), start=1):
        axes.plot(x, curve, color=colour, label=f"$t={t}$")
    axes.set(xlabel="starting correlation $x$", ylabel="correlation after $t$ rounds")


def draw_classes(axes: Axes, points: Array, labels: Array, reach: float) -> None:
    """Scatter points of the plane by their labels of ±1, in a window of half-width ``reach``."""
    for label, colour, marker in [(1, Colour.POSITIVE, "o"), (-1, Colour.NEGATIVE, "v")]:
        chosen = points[labels == label].T
        axes.plot(*chosen, marker, color=colour, markersize=3, alpha=0.55, markeredgewidth=0)
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    axes.set(xlabel=r"feature along $\mu$", ylabel=r"feature across $\mu$")
    axes.grid(False)


def draw_boundary(axes: Axes, theta: Array, style: str, colour: str, label: str) -> None:
    """Draw the line on which sgn(θᵀx) changes, across the whole window."""
    end = np.array([-theta[1], theta[0]]) / np.linalg.norm(theta) * 2 * axes.get_xlim()[1]
    axes.plot(*np.outer(end, [-1, 1]), style, color=colour, linewidth=1.3, label=label)


def draw_vector(axes: Axes, tip: Array, name: str, colour: str = "black") -> None:
    """Draw an arrow from the origin, named just past its tip."""
    arrow = {"arrowstyle": "-|>", "color": colour, "linewidth": 1.6, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", tuple(tip), (0, 0), arrowprops=arrow)
    backing = {"boxstyle": "round,pad=0.1", "facecolor": "white", "linewidth": 0, "alpha": 0.85}
    axes.annotate(
        name,
        tuple(tip),
        tuple(10 * tip / np.linalg.norm(tip)),
        textcoords="offset points",
        ha="center",
        va="center",
        color=colour,
        bbox=backing,
    )
