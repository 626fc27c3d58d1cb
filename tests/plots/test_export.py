import csv

import numpy as np

from sslgen import plots
from sslgen.plots import export


def rows(figure):
    return list(csv.DictReader(export.plotted_data({"": figure}).splitlines()))


def points(figure, series):
    return [(row["x"], row["y"]) for row in rows(figure) if row["series"] == series]


def test_the_csv_holds_what_was_plotted():
    figure, axes = plots.panels()
    axes.plot([0, 1], [2, 3], label="theory")
    plots.draw_estimate(axes, [5], [7], [0.25], label="simulation")
    axes.axhline(9, label="limit")
    axes.scatter([4], [6], label="point")
    assert points(figure, "theory") == [("0", "2"), ("1", "3")]
    assert points(figure, "simulation") == [("5", "7")]
    assert points(figure, "simulation (error bar)") == [("5", "6.5"), ("5", "7.5")]
    assert points(figure, "limit") == [("", "9"), ("", "9")]
    assert points(figure, "point") == [("4", "6")]


def test_a_map_gives_its_values_and_its_colour_bar_gives_none():
    figure, axes = plots.panels()
    figure.colorbar(axes.pcolormesh([0, 1], [10, 20], np.array([[1, 2], [3, 4]])))
    cells = [(row["x"], row["y"], row["value"]) for row in rows(figure)]
    assert cells == [("0", "10", "1"), ("1", "10", "2"), ("0", "20", "3"), ("1", "20", "4")]
