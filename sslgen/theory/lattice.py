"""Evenly spread normal and χ² points, for integrals with too many dimensions for a product rule."""

from functools import cache

import numpy as np
from scipy.special import gammaincinv, ndtr, ndtri

from sslgen.theory.maps import Array

POINTS = 32_749  # A prime, so that every coordinate visits every quantile once.
_MULTIPLIER = 4532  # From a search for the least weighted P₂ criterion in five dimensions.


@cache
def _normal_quantiles() -> Array:
    quantiles = ndtri((np.arange(POINTS) + 0.5) / POINTS)
    # Up and down again: a lattice rule is at its best on periodic integrands.
    return np.r_[quantiles[::2], quantiles[-2::-2]] / quantiles.std()


def normal_points(dimensions: int, first: int = 0) -> Array:
    """Standard normal coordinates ``first``, ``first + 1``, … of a Korobov lattice, one per row."""
    axes = np.arange(first, first + dimensions)
    strides = np.array([pow(_MULTIPLIER, int(axis), POINTS) for axis in axes])
    # Without offsets, point 0 would be the most extreme in every coordinate at once.
    offsets = (np.sqrt(2) * (axes + 1) ** 2 % 1 * POINTS).astype(int)
    return _normal_quantiles()[(strides[:, None] * np.arange(POINTS) + offsets[:, None]) % POINTS]


def chi_square_from_normal(normal: Array, degrees: int) -> Array:
    """Map standard normal points to χ² points with the same ranks."""
    if degrees == 0:
        return np.zeros_like(normal)
    # The exact inverse at every point would cost as much as twenty rounds of the chain.
    grid = np.linspace(-4.5, 4.5, 1024)
    return np.interp(normal, grid, 2 * gammaincinv(degrees / 2, ndtr(grid)))
