"""Read CIFAR-10 and MNIST in their publishers' formats, and verify each class by content."""

import gzip
import hashlib
import math
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from sslgen.training.downloads import Source, fetch
from sslgen.training.images import ClassImages, Images, choose_classes, fingerprints

CIFAR10_SOURCE = Source(
    folder="cifar-10-batches-bin",
    address="https://www.cs.toronto.edu/~kriz/",
    checksums={
        "cifar-10-binary.tar.gz": (
            "sha256:c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd"
        )
    },
)
MNIST_SOURCE = Source(
    folder="mnist",
    address="https://ossci-datasets.s3.amazonaws.com/mnist/",
    checksums={
        "train-images-idx3-ubyte.gz": "md5:f68b3c2dcbeaaa9fbdd348bbdeb94873",
        "train-labels-idx1-ubyte.gz": "md5:d53e105ee54ea40749a09fcbcd1e9432",
        "t10k-images-idx3-ubyte.gz": "md5:9fb629c4189551a2d022fa330f9573f3",
        "t10k-labels-idx1-ubyte.gz": "md5:ec29112dd5afa0611ce80d1b7f02629c",
    },
)

# Each class's `class_digest`, in the order of the publisher's labels.
CIFAR10_DIGESTS = {
    "airplane": "e4993804dea39c522eb7de0983442e19",
    "automobile": "f737786091cdde2b4b86ffdb2fc7b554",
    "bird": "208c7a6cbf5141cd7f8f9489fd5179e8",
    "cat": "746df603540cf7c812f06488c399d116",
    "deer": "fddf6c4dd152b330c7e7e623db083e3e",
    "dog": "d5c9b923f24b0845d33b9d262d6bf39c",
    "frog": "12a6b4f2129dfa93dd775c0ec6d3329a",
    "horse": "d75098f21039ad92f49d8da269b35235",
    "ship": "986c3d2f2f337338157be585cb7d8865",
    "truck": "5144aae7aaeb95bfed867d6913acc15f",
}
MNIST_DIGESTS = {
    "0": "8a2a3826a6e1bf60e913240e447ae562",
    "1": "d9df7cdfe2ff78c83a2717fad9af874d",
    "2": "7fa298e8a9e413c4f8f338040eb7e6da",
    "3": "a854c2b1dbe97053397f8aac77f9e59c",
    "4": "dac999a45de9d330729d7491dc399560",
    "5": "1eff477428911f84417b6ca7207dbd5a",
    "6": "bd2e9c60b83c2a904b0288695109dfa4",
    "7": "b82176607d7beb06a9b322a1c3b4eb66",
    "8": "c37d36df03bdde17cb411a828062ce3f",
    "9": "e6116deb555946dea1a54ebfc38702e4",
}
CIFAR10_CLASSES = tuple(CIFAR10_DIGESTS)
DIGITS = tuple(MNIST_DIGESTS)

_CIFAR10_RECORD = np.dtype([("label", np.uint8), ("image", np.uint8, (3, 32, 32))])


def class_digest(images: ClassImages) -> str:
    """Return a digest of a class's training and test images that ignores their order."""
    train, test = (np.sort(fingerprints(part)).tobytes() for part in images)
    return hashlib.sha256(train + b"test" + test).hexdigest()[:32]


def read_cifar10(classes: Sequence[str] | None) -> dict[str, ClassImages]:
    """Read these classes from the binary version of CIFAR-10. Others may be absent."""
    names = choose_classes(classes, CIFAR10_CLASSES, "CIFAR-10")
    folder = fetch(CIFAR10_SOURCE)
    parts: dict[str, list[Images]] = {name: [] for name in names}
    for file in [*(f"data_batch_{number}.bin" for number in range(1, 6)), "test_batch.bin"]:
        content = _read(folder / file)
        if len(content) % _CIFAR10_RECORD.itemsize:
            raise _damaged(folder, f"{file} is truncated: it ends part-way through an image")
        records = np.frombuffer(content, _CIFAR10_RECORD)
        for name in names:
            parts[name].append(records["image"][records["label"] == CIFAR10_CLASSES.index(name)])
    by_class = {
        name: ClassImages(np.concatenate(batches[:-1]), batches[-1])
        for name, batches in parts.items()
    }
    return _verified(by_class, CIFAR10_DIGESTS, folder)


def read_mnist(classes: Sequence[str] | None) -> dict[str, ClassImages]:
    """Read these classes from MNIST's four gzipped IDX files."""
    names = choose_classes(classes, DIGITS, "MNIST")
    folder = fetch(MNIST_SOURCE)
    parts: dict[str, list[Images]] = {name: [] for name in names}
    for split in ("train", "t10k"):
        images = _read_idx(folder / f"{split}-images-idx3-ubyte.gz", dimensions=3)
        labels = _read_idx(folder / f"{split}-labels-idx1-ubyte.gz", dimensions=1)
        if len(images) != len(labels):
            raise _damaged(folder, f"{split} has {len(images):,} images but {len(labels):,} labels")
        for name in names:
            parts[name].append(images[labels == int(name), None])
    return _verified({name: ClassImages(*parts[name]) for name in names}, MNIST_DIGESTS, folder)


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        raise _damaged(file.parent, f"{file.name} is missing") from None


def _read_idx(file: Path, dimensions: int) -> Images:
    compressed = _read(file)
    try:
        content = gzip.decompress(compressed)
        shape = np.frombuffer(content, ">u4", count=dimensions, offset=4).tolist()
        start = 4 + 4 * dimensions
        return np.frombuffer(content, np.uint8, math.prod(shape), start).reshape(shape)
    except (EOFError, OverflowError, ValueError, gzip.BadGzipFile, zlib.error) as error:
        raise _damaged(file.parent, f"{file.name} is truncated or altered ({error})") from error


def _verified(
    by_class: dict[str, ClassImages], digests: Mapping[str, str], folder: Path
) -> dict[str, ClassImages]:
    for name, images in by_class.items():
        if not len(images.train):
            raise _damaged(folder, f"it holds no training images of class {name!r}")
        if class_digest(images) != digests[name]:
            raise _damaged(
                folder,
                f"its {len(images.train):,} training and {len(images.test):,} test images of "
                f"class {name!r} are not the publisher's: some are missing or altered",
            )
    return by_class


def _damaged(folder: Path, cause: str) -> ValueError:
    return ValueError(
        f"Cannot use {folder}: {cause}. Delete that folder to download it afresh, or point "
        "SSLGEN_DATA at a faithful copy."
    )
