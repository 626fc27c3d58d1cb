"""Theorem 3 and Corollary 10: every teacher after θ₀ is replaced by its conditional mean."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from sslgen.setting import Setting
from sslgen.theory.maps import Array, dot, unit
from sslgen.theory.moments import Round
from sslgen.theory.start import Starts, start_quadrature


def paths(setting: Setting) -> tuple[Starts, Iterator[Round]]:
    """Quadrature nodes for θ₀, and rounds 1, 2, … from each."""
    starts = start_quadrature(setting, keep_length=setting.reuse_labelled)
    return starts, _iterate(setting, starts)


def _iterate(setting: Setting, starts: Starts) -> Iterator[Round]:
    theta = starts.theta
    while True:
        lesson = Round.taught_by(unit(theta), starts, setting)
        yield lesson
        theta = lesson.student


def printed_gen_error(setting: Setting, rounds: int) -> Array:
    """Eq. 58 without its o(1). With no labels reused it is Eq. 13."""
    starts, lessons = paths(setting)
    even, odd = starts.even_weight, starts.odd_weight
    m, n = setting.m, setting.n if setting.reuse_labelled else 0
    curve = [setting.d / setting.n]
    for _, mean, _ in islice(lessons, rounds):
        numerator = m * (m - 1) * (even @ dot(mean, mean)) - m * (m - n) * (odd @ mean[0]) - n * m
        curve.append(numerator / ((n + m) * setting.sigma) ** 2)
    return np.multiply(curve, setting.shrinkage)
