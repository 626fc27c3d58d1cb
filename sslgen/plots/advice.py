"""Where pseudo-labelling helps, and how it compares with other learners."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.contour import QuadContourSet
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import ArrayLike
from scipy.special import ndtr

from sslgen.plots.style import Colour, diverging_map, draw_estimate, shades
from sslgen.simulation import Risk

_FACTORS = np.array([1 / 10, 1 / 3, 1 / 1.3, 1, 1.3, 3, 10])
_HATCH = "///"
_POOLED, _SOFT = shades(Colour.SEMI_SUPERVISED, 9)[1::7]
_LEARNER_STYLES = {
    "supervised": (Colour.SUPERVISED, "s"),
    "self-training": (Colour.SEMI_SUPERVISED, "o"),
    "pooled self-training": (_POOLED, "^"),
    "EM": (_SOFT, "v"),
    "oracle": (Colour.ORACLE, "D"),
}


def draw_help_map(
    axes: Axes, sigmas: ArrayLike, counts: ArrayLike, factor: ArrayLike, gen_change: ArrayLike
) -> QuadContourSet:
    """Shade the ``factor`` by which the avoidable error falls; hatch a positive ``gen_change``.

    Both arrays have a row for each number of labels and a column for each σ.
    """
    # Contours interpolate linearly, so all three axes are drawn in logarithms.
    x, y, levels = np.log10(sigmas), np.log10(counts), np.log10(_FACTORS)
    colours = diverging_map()(np.r_[np.linspace(0.1, 0.43, 4), np.linspace(0.57, 0.9, 4)])
    shading = axes.contourf(x, y, np.log10(factor), levels, colors=colours, extend="both")
    axes.contourf(x, y, gen_change, [0, np.inf], colors="none", hatches=[_HATCH])
    axes.contour(x, y, gen_change, [0], colors="black", linewidths=1)
    axes.set_xticks(np.log10([0.3, 0.5, 1, 2, 5]), ["0.3", "0.5", "1", "2", "5"])
    axes.set_yticks(np.log10([2, 10, 30, 100, 500]), ["2", "10", "30", "100", "500"])
    axes.set(xlabel=r"$\sigma$", ylabel="labelled examples $n$")
    axes.label_outer()
    return shading


def explain_help_map(figure: Figure, shading: QuadContourSet) -> None:
    """Add the colour bar and the key to the hatching."""
    bar = figure.colorbar(shading, ax=figure.axes, label="avoidable error rate")
    labels = [f"÷ {each:g}" if each > 1 else f"× {1 / each:g}" for each in _FACTORS]
    bar.set_ticks(list(np.log10(_FACTORS)), labels=labels)
    key = Patch(facecolor="white", edgecolor="black", hatch=_HATCH, label="gen-error rises")
    figure.legend(handles=[key], loc="outside upper right")


def draw_learners(
    left: Axes, right: Axes, sigmas: Sequence[float], outcomes: Sequence[Mapping[str, Risk]]
) -> None:
    """Draw each learner's avoidable error rate and its excess risk against σ."""
    least_error = ndtr(-1 / np.array(sigmas))
    for name, (colour, marker) in _LEARNER_STYLES.items():
        errors = [outcome[name].error_rate for outcome in outcomes]
        risks = [outcome[name].excess_risk for outcome in outcomes]
        for axes, estimates, floor in [(left, errors, least_error), (right, risks, 0)]:
            means, stderrs = np.array([(each.mean, each.stderr) for each in estimates]).T
            style = {"fmt": f"{marker}-", "linewidth": 1, "color": colour, "label": name}
            draw_estimate(axes, sigmas, means - floor, stderrs, **style)
    left.set(title="avoidable error rate", xlabel=r"$\sigma$", yscale="log")
    right.set(title="excess risk", xlabel=r"$\sigma$", yscale="log")
