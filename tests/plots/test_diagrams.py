import numpy as np

from sslgen import plots
from sslgen.plots.diagrams import draw_graph, draw_halves


def test_halves_are_equally_long_even_when_the_middle_is_no_corner():
    _, axes = plots.panels()
    draw_halves(axes, [(0, 0), (4, 0), (4, 3)])
    positive, negative = (line.get_xydata() for line in axes.lines)
    np.testing.assert_allclose(positive, [(0, 0), (4, 0), (4, 2)])
    np.testing.assert_allclose(negative, [(4, 2), (4, 3), (0, 0)])


def test_only_observed_nodes_are_shaded():
    _, axes = plots.panels()
    draw_graph(axes, {"X": (0, 0), "N_X": (0, 1)}, [("N_X", "X")], observed=["X"], title="")
    assert [disc.get_facecolor()[0] < 1 for disc in axes.patches[:2]] == [True, False]
