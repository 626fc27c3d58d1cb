"""The book's figures: one house style, and one colour for each quantity."""

from sslgen.plots.style import Colour, diverging_map, draw_estimate, panels, shades

__all__ = ["Colour", "diverging_map", "draw_estimate", "panels", "shades"]
