"""Evenly spread normal and χ² points, for integrals with too many dimensions for a product rule."""

from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaincinv, ndtr, ndtri

from sslgen.theory.maps import Array

POINTS = 32_749  # A prime, so that every coordinate visits every quantile once.
_MULTIPLIER = 4532  # From a search for the least weighted P₂ criterion in five dimensions.


@cache
def _normal_quantiles() -> Array:
    quantiles = ndtri((np.arange(POINTS) + 0.5) / POINTS)
    # Up and down again: a lattice rule is at its best on periodic integrands.
    return np.asarray(np.r_[quantiles[::2], quantiles[-2::-2]] / quantiles.std())


@lru_cache(maxsize=8)
def _chi_square_quantiles(degrees: int) -> Array:
    if degrees == 0:
        return np.zeros(POINTS)
    # The exact inverse at every point would cost as much as twenty rounds of the chain.
    grid = np.linspace(-4.5, 4.5, 1024)
    exact = 2 * gammaincinv(degrees / 2, ndtr(grid))
    return np.asarray(np.interp(_normal_quantiles(), grid, exact))


@lru_cache(maxsize=8)
def _ranks(axis: int) -> NDArray[np.int_]:
    """One coordinate of a Korobov lattice."""
    # Without an offset, point 0 would be the most extreme in every coordinate at once.
    offset = int(np.sqrt(2) * (axis + 1) ** 2 % 1 * POINTS)
    return (pow(_MULTIPLIER, axis, POINTS) * np.arange(POINTS) + offset) % POINTS


def normal_points(axes: Iterable[int]) -> Array:
    """Standard normal coordinates of the lattice, one row for each of ``axes``."""
    return np.stack([_normal_quantiles()[_ranks(axis)] for axis in axes])


def chi_square_points(axis: int, degrees: int) -> Array:
    """A χ² coordinate of the lattice. With no degrees of freedom it is zero."""
    return _chi_square_quantiles(degrees)[_ranks(axis)]
