"""What every reader of images shares: fingerprints, and the choice of classes."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Images = NDArray[np.uint8]

MAX_CLASSES = 1000


class ClassImages(NamedTuple):
    """One class's images, N×C×H×W. ``test`` is empty if the source has no test set."""

    train: Images
    test: Images


def fingerprints(images: Images) -> NDArray[np.bytes_]:
    """Return the SHA-256 of each image's pixels. Sorting by them gives the canonical order."""
    hashes = [hashlib.sha256(image.data).digest() for image in np.ascontiguousarray(images)]
    return np.array(hashes, dtype="S32")


def choose_classes(
    wanted: Sequence[str] | None, available: Sequence[str], source: str
) -> tuple[str, ...]:
    """Return the wanted class names, or all of them, after checking that they make a task."""
    if isinstance(wanted, str):
        raise ValueError(f"classes must be a list of names, not the single string {wanted!r}")
    chosen = tuple(available if wanted is None else map(str, wanted))
    if not 2 <= len(chosen) <= MAX_CLASSES:
        raise ValueError(
            f"Training needs from 2 to {MAX_CLASSES:,} classes, not {len(chosen):,}, from {source}."
        )
    for name in chosen:
        if name not in available:
            listing = ", ".join(available[:20]) + (", …" if len(available) > 20 else "")
            raise ValueError(f"{source} has no class {name!r}. Choose from: {listing}.")
        if chosen.count(name) > 1:
            raise ValueError(f"Class {name!r} is named twice. Name each class once.")
    return chosen
