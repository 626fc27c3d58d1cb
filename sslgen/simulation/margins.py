"""Sums over the teacher's margins, which is where the reduced simulator spends its time."""

import numpy as np
from numpy.typing import NDArray

from sslgen.simulation.results import Array

BLOCK = 2**17
"""Normals held at a time by one thread: enough to hide Python's overhead, and still in cache."""


def fill_with_normals(rng: np.random.Generator, out: NDArray[np.float32]) -> None:
    """Fill an array of even size by the Box–Muller transform, which NumPy runs on vector units.

    The radius comes from 32 bits, and single precision keeps all of them where the uniform is
    small. So the tails are right out to 6.7 standard deviations, beyond which lies a mass of 1e-11.
    """
    pairs = len(out) // 2
    radius, angle = out[:pairs], out[pairs:]
    bits = rng.bit_generator.random_raw(pairs).view(np.uint32)
    radius[:] = bits[:pairs]
    angle[:] = bits[pairs:].view(np.int32)
    radius += 0.5
    radius *= 2.0**-32
    np.log(radius, out=radius)
    radius *= -2
    np.sqrt(radius, out=radius)
    angle *= np.pi * 2.0**-31
    cosine = np.cos(angle, out=bits[:pairs].view(np.float32))
    np.sin(angle, out=angle)
    angle *= radius
    radius *= cosine


def margin_means(rng: np.random.Generator, signal: Array, m: int) -> tuple[Array, Array, Array]:
    """Return the means of abs(w), of sgn(w) and of w − signal over m draws of w ~ N(signal, 1).

    ``signal`` has one entry for each run, and so has each result.
    """
    # Draw for abs(signal) and reflect. Then abs(w) = 2 max(z, −a) + a − z for w = a + z, so single
    # precision holds only the noise z, and a large signal costs no digits.
    size, sign = np.abs(signal), np.copysign(1.0, signal)
    floor = -size.astype(np.float32)[:, None]
    noise, clipped, wrong = np.zeros((3, len(signal)))
    columns = min(m, BLOCK)
    rows = BLOCK // columns
    # Fresh memory for each block would cost as much in page faults as the normals do.
    buffer = np.empty(BLOCK, dtype=np.float32)
    for first_run in range(0, len(signal), rows):
        runs = slice(first_run, first_run + rows)
        level = floor[runs]
        for first_draw in range(0, m, columns):
            count = len(level) * min(columns, m - first_draw)
            fill_with_normals(rng, buffer[: count + count % 2])
            z = buffer[:count].reshape(len(level), -1)
            noise[runs] += np.einsum("ij->i", z)
            wrong[runs] += np.bitwise_count(np.packbits(z < level, axis=1)).sum(axis=1)
            clipped[runs] += np.einsum("ij->i", np.maximum(z, level, out=z))
    return size + (2 * clipped - noise) / m, sign * (1 - 2 * wrong / m), sign * noise / m
