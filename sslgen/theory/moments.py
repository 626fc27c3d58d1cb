"""The two moments of θ_t from which the gen-error and the population loss both follow."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sslgen.setting import Setting
from sslgen.theory.maps import Array, dot, pseudo_labelled_mean
from sslgen.theory.start import Starts


class Moments(NamedTuple):
    """E[‖θ_t‖² − θ_tᵀμ]/σ² and E[θ_tᵀμ] for t = 0, 1, …, before the penalty shrinks θ_t."""

    gen_error: Array
    overlap: Array


class Round(NamedTuple):
    """A unit teacher at every node, and the means that it gives to ŶX and to the next θ."""

    teacher: Array
    pseudo_mean: Array
    student: Array

    @classmethod
    def taught_by(cls, teacher: Array, starts: Starts, setting: Setting) -> "Round":
        mean, weight = pseudo_labelled_mean(teacher, setting.sigma), setting.labelled_weight
        return cls(teacher, mean, weight * starts.theta + (1 - weight) * mean if weight else mean)


def average(setting: Setting, starts: Starts, rounds: Iterable[Round]) -> Moments:
    """The moments at t = 0 and after each of ``rounds``, which are exact given the teachers."""
    even, odd = starts.even_weight, starts.odd_weight
    # A pseudo-label only flips a sign, so E‖ŶX‖² = E‖X‖² under any teacher.
    power = 1 + setting.d * setting.sigma**2
    rows: list[tuple[ArrayLike, ArrayLike]] = [(setting.d / setting.n, 1.0)]
    for _, mean, student in rounds:
        variance = (1 - setting.labelled_weight) ** 2 * (power - even @ dot(mean, mean)) / setting.m
        squared_norm, overlap = even @ dot(student, student) + variance, odd @ student[0]
        rows.append(((squared_norm - overlap) / setting.sigma**2, overlap))
    return Moments(*np.array(rows).T)
