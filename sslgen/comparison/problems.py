"""Two-class problems that keep or break the usual assumptions.

Each function draws ``size`` rows and their labels, 0 or 1, and so can be given to
:func:`~sslgen.comparison.draw_splits`.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from sslgen.validation import integer_in_range

__all__ = ["bands", "crossed_bands", "gaussians", "independent_mechanism", "moons", "spheres"]

Data = tuple[NDArray[np.float64], NDArray[np.int64]]
MOST_VALUES = 10**8


def gaussians(size: int, rng: np.random.Generator, dimension: int = 2) -> Data:
    """The label causes the features: unit Gaussians whose means are 3 apart on the first axis."""
    labels, points = _labels_and_noise(size, dimension, rng)
    points[:, 0] += 3 * labels - 1.5
    return points, labels


def independent_mechanism(size: int, rng: np.random.Generator) -> Data:
    """The features cause the label: :func:`gaussians`, with the boundary turned at random.

    The features have the same law as there, and the label's logistic curve is as steep. Each call
    draws a new direction.
    """
    points, _ = gaussians(size, rng)
    angle = rng.uniform(0, 2 * np.pi)
    chance = expit(3 * points @ [np.cos(angle), np.sin(angle)])
    return points, (rng.random(len(points)) < chance).astype(np.int64)


def moons(size: int, rng: np.random.Generator) -> Data:
    """Two interlocking half circles, one a class. The classes are clusters, but not Gaussian."""
    labels, noise = _labels_and_noise(size, 2, rng)
    angles = rng.uniform(0, np.pi, len(labels))
    upper = np.column_stack([np.cos(angles) - 0.5, np.sin(angles) - 0.25])
    return (1 - 2 * labels[:, None]) * upper + 0.08 * noise, labels


def bands(size: int, rng: np.random.Generator) -> Data:
    """Two horizontal bands, one a class, with a wide gap between them."""
    labels, noise = _labels_and_noise(size, 2, rng)
    return np.column_stack([noise[:, 0], 2 * labels - 1 + 0.15 * noise[:, 1]]), labels


def crossed_bands(size: int, rng: np.random.Generator) -> Data:
    """The same :func:`bands`, labelled by left and right. The gap runs across the true boundary."""
    points, _ = bands(size, rng)
    return points, (points[:, 0] > 0).astype(np.int64)


def spheres(size: int, rng: np.random.Generator, dimension: int = 2) -> Data:
    """Concentric spheres of radius 1 and 2, one a class."""
    labels, directions = _labels_and_noise(size, dimension, rng)
    return directions * ((1 + labels) / np.linalg.norm(directions, axis=1))[:, None], labels


def _labels_and_noise(
    size: int, dimension: int, rng: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    dimension = integer_in_range("dimension", dimension, 1, MOST_VALUES)
    size = integer_in_range("size", size, 1, MOST_VALUES // dimension)
    return rng.integers(2, size=size), rng.normal(size=(size, dimension))
