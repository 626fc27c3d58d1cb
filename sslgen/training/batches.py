"""Which images a run sees, in what order, and how they are augmented.

Every random choice is made by NumPy on the host. A run therefore sees the same batches on any
device, and a checkpoint needs no generator state.
"""

from enum import IntEnum

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from sslgen.training.devices import upload
from sslgen.training.settings import RunSettings

PADDING = 4
Indices = NDArray[np.int64]


class Purpose(IntEnum):
    """Each has a random stream of its own, so that changing a switch changes nothing else."""

    SPLIT = 0
    NETWORK = 1
    SUBSET = 2
    ORDER = 3
    AUGMENTATION = 4
    MEASUREMENT = 5


def stream(settings: RunSettings, purpose: Purpose, round_number: int = 0) -> np.random.Generator:
    """The generator for one purpose in one round."""
    return np.random.default_rng([settings.seed, purpose, round_number])


def split(settings: RunSettings, count: int) -> tuple[Indices, Indices]:
    """Divide ``count`` training images at random into the labelled set and the pool."""
    unlabelled = 0 if settings.rounds == 1 else settings.pool or settings.per_round
    if settings.labelled + unlabelled > count:
        source = "pool" if settings.pool else "per_round"
        raise ValueError(
            f"The run needs {settings.labelled:,} labelled and {unlabelled:,} unlabelled images, "
            f"but the data has only {count:,} training images. Lower labelled or {source}."
        )
    order = stream(settings, Purpose.SPLIT).permutation(count)
    return order[: settings.labelled], order[settings.labelled :][: settings.pool]


def _passes(rng: np.random.Generator, count: int, steps: int, size: int) -> Indices:
    """Shuffled passes over ``count`` images, one after another, cut into full batches."""
    passes = [rng.permutation(count) for _ in range(-(-steps * size // count))]
    return np.concatenate(passes)[: steps * size].reshape(steps, size)


def epoch_rows(rng: np.random.Generator, settings: RunSettings, unlabelled: int) -> Indices:
    """One epoch, steps × batch size, as rows of the labelled images followed by the unlabelled.

    The last batch is filled from a fresh pass, so that every step has the same shape.
    """
    if not unlabelled:
        size = min(settings.first_batch_size, settings.labelled)
        return _passes(rng, settings.labelled, -(-settings.labelled // size), size)
    half = settings.batch_size // 2
    steps = -(-unlabelled // half)
    labelled = _passes(rng, settings.labelled, steps, half)
    return np.hstack([labelled, settings.labelled + _passes(rng, unlabelled, steps, half)])


class Crops:
    """Every padded crop of some images and of their mirror images, as one view of memory."""

    def __init__(self, images: Tensor) -> None:
        self._count, _, height, width = images.shape
        padded = functional.pad(torch.cat([images, images.flip(3)]), [PADDING] * 4)
        self._windows = padded.unfold(2, height, 1).unfold(3, width, 1)

    def draw(self, rng: np.random.Generator, rows: Indices) -> Tensor:
        """A random crop and flip of the image at each of ``rows``, in a single gather."""
        flipped = rows + self._count * rng.integers(2, size=rows.shape)
        corners = rng.integers(2 * PADDING + 1, size=(2, *rows.shape))
        row, top, left = upload(np.stack([flipped, *corners]), self._windows.device)
        return self._windows[row, :, top, left]
