"""A finished figure as an image, and as the numbers that it shows."""

import base64
import csv
import io
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection, PathCollection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

DOTS_PER_INCH = 170


def png(figure: Figure) -> str:
    """The figure as a PNG in base 64."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=DOTS_PER_INCH, pil_kwargs={"compress_level": 4})
    return base64.b64encode(buffer.getvalue()).decode()


def plotted_data(frames: Mapping[str, Figure]) -> str:
    """CSV with one row for each plotted point, or nothing for a diagram without data.

    The rows of an error bar are its two ends, and those of a band or contour are its outline.
    """
    rows = [
        [frame, axes.get_title("left") or number, name, *(_cell(value) for value in point)]
        for frame, figure in frames.items()
        for number, axes in enumerate(figure.axes, start=1)
        if axes.get_label() != "<colorbar>"
        for name, artist in _series(axes)
        for point in _points(artist, axes)
    ]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [["frame", "panel", "series", "x", "y", "value"], *rows]
    )
    return text.getvalue() if rows else ""


def _cell(value: float) -> str:
    return "" if np.isnan(value) else f"{value:.8g}"


def _series(axes: Axes) -> Iterator[tuple[str, Artist]]:
    grouped = {part: group for group in axes.containers for part in group.get_children()}
    bars = [patch for patch in axes.patches if patch in grouped]
    for number, artist in enumerate([*axes.lines, *axes.collections, *axes.images, *bars], 1):
        label = str(grouped.get(artist, artist).get_label() or "_")
        name = f"series {number}" if label.startswith("_") else label
        is_error_bar = artist in grouped and isinstance(artist, Collection)
        yield (f"{name} (error bar)" if is_error_bar else name), artist


def _points(artist: Artist, axes: Axes) -> Any:
    """Rows of x, y and the value shown by colour."""
    values: Any = np.nan
    if isinstance(artist, Line2D):
        # A rule across the whole panel has a data coordinate in one direction only.
        in_data = artist.get_transform().contains_branch_seperately(axes.transData)
        xy = np.where(in_data, artist.get_xydata(), np.nan)
    elif isinstance(artist, Rectangle):
        xy = artist.get_corners()[[0, 2]]
    elif isinstance(artist, QuadMesh):
        corners = np.asarray(artist.get_coordinates())
        xy, values = (corners[:-1, :-1] + corners[1:, 1:]) / 2, artist.get_array()
    elif isinstance(artist, AxesImage):
        values = np.asarray(artist.get_array())
        if values.ndim != 2:
            return []
        xy = np.moveaxis(np.indices(values.shape)[::-1], 0, -1)
    elif isinstance(artist, PathCollection):
        xy = np.asarray(artist.get_offsets())
    else:
        assert isinstance(artist, Collection)
        xy = np.concatenate([np.empty((0, 2)), *(path.vertices for path in artist.get_paths())])
    xy = xy.reshape(-1, 2)
    return np.column_stack([xy, np.broadcast_to(np.ravel(values), len(xy))])
