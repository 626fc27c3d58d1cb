"""Regression on a closed curve, with and without knowing the curve (Section 2.1.5)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from sslgen.survey.counting import Floats
from sslgen.survey.thresholds import PairedErrors
from sslgen.validation import integer_in_range, real_in_range

__all__ = ["neighbour_errors"]

_TEST_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)


def neighbour_errors(
    radii: ArrayLike,
    labelled: int,
    *,
    noise: float = 0.5,
    repeats: int,
    rng: int | np.random.Generator,
) -> PairedErrors:
    r"""Squared errors of nearest-neighbour regression, by straight and by arc distance.

    The curve has coordinates :math:`r_j \cos jt` and :math:`r_j \sin jt` for each of the ``radii``
    :math:`r_1, r_2, \dots`, and :math:`t` is uniform. The target is :math:`\sin t`. Both learners
    average the :math:`\lceil n^{4/5}/2 \rceil` nearest responses; the semi-supervised one measures
    nearness along the curve. The noise, of standard deviation ``noise``, is averaged out exactly.

    The limits are 100 radii, 100,000 labels and 10,000 repeats, and 10¹⁰ for their product.

    Examples
    --------
    >>> errors = neighbour_errors([1.0], 200, repeats=5, rng=0)
    >>> np.allclose(errors.supervised, errors.semi_supervised)
    True
    """
    sizes = np.asarray(radii, dtype=np.float64)
    if sizes.ndim != 1 or not 1 <= len(sizes) <= 100 or not np.all((sizes > 0) & (sizes < 1e6)):
        raise ValueError("radii must be 1 to 100 positive numbers below a million")
    labelled = integer_in_range("labelled", labelled, 1, 100_000)
    repeats = integer_in_range("repeats", repeats, 1, 10_000)
    integer_in_range("radii × labelled × repeats", len(sizes) * labelled * repeats, 1, 10**10)
    neighbours = math.ceil(labelled**0.8 / 2)
    variance = real_in_range("noise", noise, 0, 1e6) ** 2 / neighbours

    def error(angles: Floats, curve: Floats) -> float:
        # Every point has the same norm, so the nearest have the largest inner products.
        closeness = _embed(_TEST_ANGLES, curve) @ _embed(angles, curve).T
        nearest = np.argpartition(closeness, -neighbours, axis=1)[:, -neighbours:]
        bias = np.sin(angles)[nearest].mean(axis=1) - np.sin(_TEST_ANGLES)
        return float(np.mean(bias**2) + variance)

    generator = np.random.default_rng(rng)
    samples = (generator.uniform(0, 2 * np.pi, labelled) for _ in range(repeats))
    # The curve has constant speed, so a plain circle ranks neighbours as arc length does.
    errors = np.array([[error(angles, sizes), error(angles, np.ones(1))] for angles in samples])
    return PairedErrors(*errors.T)


def _embed(angles: Floats, radii: Floats) -> Floats:
    phases = np.outer(angles, np.arange(1, len(radii) + 1))
    return np.hstack([radii * np.cos(phases), radii * np.sin(phases)])
