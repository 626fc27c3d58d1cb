from sslgen import plots
from sslgen.plots.gains import draw_gains


def test_every_gain_is_written_and_only_decisive_ones_coloured():
    _, axes = plots.panels()
    draw_gains(
        axes, [[-0.05, -1e-5]], [[0.01, 0.02]], [[True, False]], rows=["a"], columns=["b", "c"]
    )
    assert [text.get_text() for text in axes.texts] == ["−5.0±1.0", "+0.0±2.0"]
    assert axes.images[0].get_array().mask.tolist() == [[False, True]]
