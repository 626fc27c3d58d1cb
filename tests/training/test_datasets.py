"""The benchmark readers, on miniature copies in the publishers' formats."""

import gzip
import struct

import numpy as np
import pytest

from sslgen.training import benchmark_files
from sslgen.training.benchmark_files import CIFAR10_CLASSES, class_digest
from sslgen.training.datasets import load_dataset
from sslgen.training.images import ClassImages

RNG = np.random.default_rng(0)
COLOUR = RNG.integers(0, 256, (10, 7, 3, 32, 32), dtype=np.uint8)
GREY = RNG.integers(0, 256, (10, 7, 1, 28, 28), dtype=np.uint8)


def write_cifar(root, seed=0, labels=range(10)):
    folder = root / "cifar-10-batches-bin"
    folder.mkdir(exist_ok=True)
    rng = np.random.default_rng(seed)
    train = [bytes([c]) + image.tobytes() for c in labels for image in COLOUR[c, :5]]
    test = [bytes([c]) + image.tobytes() for c in labels for image in COLOUR[c, 5:]]
    rng.shuffle(train)
    rng.shuffle(test)
    for number in range(5):
        (folder / f"data_batch_{number + 1}.bin").write_bytes(b"".join(train[number::5]))
    (folder / "test_batch.bin").write_bytes(b"".join(test))


def write_mnist(root):
    (root / "mnist").mkdir()
    for split, images in (("train", GREY[:, :5]), ("t10k", GREY[:, 5:])):
        labels = np.repeat(np.arange(10, dtype=np.uint8), images.shape[1])
        files = {
            "images-idx3": struct.pack(">4I", 2051, len(labels), 28, 28) + images.tobytes(),
            "labels-idx1": struct.pack(">2I", 2049, len(labels)) + labels.tobytes(),
        }
        for kind, content in files.items():
            (root / "mnist" / f"{split}-{kind}-ubyte.gz").write_bytes(gzip.compress(content))


@pytest.fixture(autouse=True)
def miniatures(tmp_path, monkeypatch):
    monkeypatch.setenv("SSLGEN_DATA", str(tmp_path))
    write_cifar(tmp_path)
    write_mnist(tmp_path)
    pins = {"CIFAR10_DIGESTS": COLOUR, "MNIST_DIGESTS": GREY}
    for constant, images in pins.items():
        names = getattr(benchmark_files, constant)
        digests = [class_digest(ClassImages(each[:5], each[5:])) for each in images]
        monkeypatch.setattr(benchmark_files, constant, dict(zip(names, digests, strict=True)))


def as_set(images):
    return {image.tobytes() for image in images}


@pytest.mark.parametrize(
    ("name", "classes", "truth"),
    [("cifar10", ["ship", "horse"], COLOUR[[8, 7]]), ("mnist", None, GREY)],
)
def test_every_image_keeps_its_class_and_split(name, classes, truth):
    data = load_dataset(name, classes)
    assert data.train_images.shape == (5 * len(truth), *truth.shape[2:])
    assert (data.train_images.dtype, data.train_labels.dtype) == (np.uint8, np.int64)
    for label, images in enumerate(truth):
        assert as_set(data.train_images[data.train_labels == label]) == as_set(images[:5])
        assert as_set(data.test_images[data.test_labels == label]) == as_set(images[5:])


def test_a_reordered_copy_of_only_the_needed_classes_gives_the_same_data(tmp_path):
    whole = load_dataset("cifar10", ["cat", "dog"])
    write_cifar(tmp_path, seed=1, labels=[3, 5])
    part = load_dataset("cifar10", ["cat", "dog"])
    for field, value in vars(whole).items():
        np.testing.assert_array_equal(getattr(part, field), value)
    assert load_dataset("cifar10", ["dog", "cat"]).digest != whole.digest
    with pytest.raises(ValueError, match="no training images of class 'ship'"):
        load_dataset("cifar10", ["cat", "ship"])


def flip_last_bit(content):
    return content[:-1] + bytes([content[-1] ^ 1])


def inside_gzip(change):
    return lambda content: gzip.compress(change(gzip.decompress(content)))


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("data_batch_2.bin", None, "data_batch_2.bin is missing"),
        ("data_batch_2.bin", lambda content: content[:-5], "data_batch_2.bin is truncated"),
        ("data_batch_2.bin", lambda content: content[:-3073], "missing or altered"),
        ("test_batch.bin", flip_last_bit, "missing or altered"),
        ("t10k-labels-idx1-ubyte.gz", None, "labels-idx1-ubyte.gz is missing"),
        ("t10k-images-idx3-ubyte.gz", lambda content: content[:-50], "truncated or altered"),
        ("t10k-images-idx3-ubyte.gz", lambda _: b"<html>", "truncated or altered"),
        ("t10k-images-idx3-ubyte.gz", inside_gzip(lambda c: c[:-1]), "truncated or altered"),
        ("t10k-images-idx3-ubyte.gz", inside_gzip(flip_last_bit), "class '9'.*altered"),
        ("t10k-labels-idx1-ubyte.gz", inside_gzip(flip_last_bit), "class '8'.*altered"),
    ],
)
def test_a_damaged_cache_names_the_cause_and_the_remedy(tmp_path, file, damage, cause):
    (path,) = tmp_path.glob(f"*/{file}")
    if damage:
        path.write_bytes(damage(path.read_bytes()))
    else:
        path.unlink()
    with pytest.raises(ValueError, match=f"{cause}.*Delete that folder"):
        load_dataset("cifar10" if file.endswith(".bin") else "mnist")


@pytest.mark.parametrize(
    ("classes", "message"),
    [
        (["cat", "dgo"], f"no class 'dgo'. Choose from: {', '.join(CIFAR10_CLASSES)}"),
        (["cat"], "from 2 to"),
        (["cat", "cat"], "named twice"),
        ("cat", "list of names"),
    ],
)
def test_bad_classes_are_refused(classes, message):
    with pytest.raises(ValueError, match=message):
        load_dataset("cifar10", classes)


def test_an_unknown_data_set_lists_the_choices():
    with pytest.raises(FileNotFoundError, match=r"'cifar100'.*cifar10, mnist"):
        load_dataset("cifar100")


def test_digits_are_split_four_to_one_over_the_whole_range():
    data = load_dataset("digits")
    assert len(data.train_labels) + len(data.test_labels) == 1797
    np.testing.assert_allclose(
        np.bincount(data.train_labels), 4 * np.bincount(data.test_labels), atol=3
    )
    assert (data.train_images.min(), data.train_images.max()) == (0, 255)
