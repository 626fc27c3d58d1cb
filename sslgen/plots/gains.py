"""A grid of gains from unlabelled data, coloured only where the evidence is decisive."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import SymLogNorm
from numpy.typing import ArrayLike

from sslgen.plots.style import diverging_map


def draw_gains(
    axes: Axes,
    gains: ArrayLike,
    stderrs: ArrayLike,
    decisive: ArrayLike,
    *,
    rows: Sequence[str],
    columns: Sequence[str],
) -> None:
    """Write each gain and its standard error, in percentage points, in a rows × columns grid."""
    points, errors, bold = 100 * np.asarray(gains), 100 * np.asarray(stderrs), np.asarray(decisive)
    # The scale runs well past any gain, so that black text stays readable on every cell.
    scale = SymLogNorm(linthresh=1, vmin=-1000, vmax=1000)
    axes.imshow(np.where(bold, points, np.nan), cmap=diverging_map(), norm=scale, aspect="auto")
    for (row, column), gain in np.ndenumerate(points):
        text = f"{gain:+z.1f}±{errors[row, column]:.1f}".replace("-", "−")
        weight = "bold" if bold[row, column] else "normal"
        axes.text(
            column, row, text, ha="center", va="center", size=7.5, weight=weight, in_layout=False
        )
    axes.set_xticks(range(len(columns)), columns, size=8.5)
    axes.set_yticks(range(len(rows)), rows, size=8.5)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    axes.grid(visible=False)
