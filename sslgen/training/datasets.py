"""Labelled images from any source, in an order that depends on their content alone."""

import hashlib
import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sslgen.training import benchmark_files, user_files
from sslgen.training.images import ClassImages, Images, choose_classes, fingerprints

NAMED_DATASETS = ("cifar10", "mnist", "digits")
TEST_SHARE = 0.2


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Training and test images, each in canonical order, with the classes mixed.

    Attributes
    ----------
    train_images, test_images
        ``uint8`` arrays of shape N×C×H×W.
    train_labels, test_labels
        ``int64`` indices into ``classes``.
    classes
        The class names.
    digest
        A SHA-256 of the images and their labels. Every faithful copy has the same one.
    """

    train_images: Images
    train_labels: NDArray[np.int64]
    test_images: Images
    test_labels: NDArray[np.int64]
    classes: tuple[str, ...]
    digest: str

    def __repr__(self) -> str:
        shape = "×".join(map(str, self.train_images.shape[1:]))
        return (
            f"<Dataset: {len(self.train_labels):,} training and {len(self.test_labels):,} test "
            f"images of {shape} in {len(self.classes)} classes>"
        )


def load_dataset(name: str | os.PathLike[str], classes: Sequence[str] | None = None) -> Dataset:
    """Load a benchmark data set, or your own images.

    CIFAR-10 and MNIST are read from the folder that ``SSLGEN_DATA`` names, or else from the
    user's cache, and are downloaded if they are not there. Each class is verified by content.

    Data with no test set of its own gives up a fifth of each class, after repeated images are
    removed. In your own data, a training image that equals a test image is dropped with a warning.

    Parameters
    ----------
    name
        ``"cifar10"``, ``"mnist"``, ``"digits"`` (bundled with scikit-learn), or the path of an
        ``.npz`` file or of a folder with one subfolder of images per class.
    classes
        The classes to keep, in the order of their labels. The default is all of them.

    Examples
    --------
    >>> load_dataset("digits", ["3", "8"])
    <Dataset: 285 training and 72 test images of 1×8×8 in 2 classes>
    """
    if name == "cifar10":
        return _assemble(benchmark_files.read_cifar10(classes))
    if name == "mnist":
        return _assemble(benchmark_files.read_mnist(classes))
    if name == "digits":
        return _assemble(_separate(_read_digits(classes)))
    path = Path(name).expanduser()
    if path.is_dir():
        return _assemble(_separate(user_files.read_folder(path, classes)))
    if path.is_file():
        return _assemble(_separate(user_files.read_npz(path, classes)))
    raise FileNotFoundError(
        f"There is no data set, folder or file called {os.fspath(name)!r}. Give cifar10, mnist, "
        "digits, a folder with one subfolder of images per class, or an .npz file."
    )


def _read_digits(classes: Sequence[str] | None) -> dict[str, ClassImages]:
    from sklearn.datasets import load_digits

    digits = load_digits()
    images = np.rint(digits.images[:, None] * (255 / 16)).astype(np.uint8)
    return {
        name: ClassImages(images[digits.target == int(name)], images[:0])
        for name in choose_classes(classes, benchmark_files.DIGITS, "digits")
    }


def _separate(by_class: dict[str, ClassImages]) -> dict[str, ClassImages]:
    """Hold out a test set if there is none, and keep every test image out of training."""
    count = sum(len(train) + len(test) for train, test in by_class.values())
    if not any(len(test) for _, test in by_class.values()):
        by_class = {name: _hold_out(train) for name, (train, _) in by_class.items()}
    held_out = {key for _, test in by_class.values() for key in fingerprints(test)}
    by_class = {
        name: ClassImages(train[[key not in held_out for key in fingerprints(train)]], test)
        for name, (train, test) in by_class.items()
    }
    for name, (train, test) in by_class.items():
        if not len(train) or not len(test):
            raise ValueError(
                f"Class {name!r} has {len(train)} training and {len(test)} test images once "
                "repeated images are removed. It needs at least one of each: add images, or "
                "leave the class out."
            )
    if dropped := count - sum(len(train) + len(test) for train, test in by_class.values()):
        warnings.warn(
            f"Dropped {dropped:,} repeated images, so that no test image is trained on.",
            stacklevel=3,
        )
    return by_class


def _hold_out(images: Images) -> ClassImages:
    _, distinct = np.unique(fingerprints(images), return_index=True)
    test_count = max(1, round(TEST_SHARE * len(distinct)))
    # The last in canonical order, which is as good as a random choice and needs no seed.
    return ClassImages(images[distinct[:-test_count]], images[distinct[-test_count:]])


def _assemble(by_class: dict[str, ClassImages]) -> Dataset:
    digest = hashlib.sha256()

    def in_order(parts: list[Images]) -> tuple[Images, NDArray[np.int64]]:
        images = np.concatenate(parts)
        labels = np.repeat(np.arange(len(parts), dtype=np.int64), [len(part) for part in parts])
        keys = fingerprints(images)
        order = np.argsort(keys, kind="stable")
        digest.update(repr(images.shape).encode())
        digest.update(keys[order].tobytes() + labels[order].astype("<i8").tobytes())
        return images[order], labels[order]

    train = in_order([images.train for images in by_class.values()])
    test = in_order([images.test for images in by_class.values()])
    return Dataset(*train, *test, tuple(by_class), digest.hexdigest())
