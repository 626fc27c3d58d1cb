"""What both the noiseless iteration and the finite-m chain record about each round."""

from typing import NamedTuple

from sslgen.setting import Setting
from sslgen.theory.maps import Array


class Moments(NamedTuple):
    """E‖θ_t‖² and E[θ_tᵀμ] for t = 0, 1, …, before the penalty shrinks θ_t."""

    squared_norm: Array
    overlap: Array

    def gen_error(self, setting: Setting) -> Array:
        return setting.shrinkage * (self.squared_norm - self.overlap) / setting.sigma**2


def start_moments(setting: Setting) -> tuple[float, float]:
    return 1 + setting.d * setting.sigma**2 / setting.n, 1.0


def sampling_variance(setting: Setting, squared_mean: float) -> float:
    """The variance, summed over coordinates, that m pseudo-labelled points give to θ_t.

    A pseudo-label only flips a sign, so E‖ŶX‖² = E‖X‖² = 1 + dσ² under any teacher.
    """
    spread = 1 + setting.d * setting.sigma**2 - squared_mean
    return (1 - setting.labelled_weight) ** 2 * spread / setting.m
