"""Folders and arrays as people really keep them."""

import shutil
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from sslgen.training import user_files
from sslgen.training.datasets import load_dataset

IMAGES = np.random.default_rng(0).integers(0, 256, (20, 8, 8, 3), dtype=np.uint8)
LABELS = np.arange(20) % 2


def write_folder(folder, images=IMAGES, labels=LABELS):
    for number, (image, label) in enumerate(zip(images, labels, strict=True)):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / str(label) / f"{number}.png")
    return folder


def from_arrays(folder, classes=None, **arrays):
    np.savez(folder / "data.npz", **arrays)
    return load_dataset(folder / "data.npz", classes)


def as_set(images):
    return {image.tobytes() for image in images}


def test_a_folder_keeps_pixels_and_labels(tmp_path):
    data = load_dataset(write_folder(tmp_path))
    assert (len(data.train_labels), len(data.test_labels)) == (16, 4)
    images = np.concatenate([data.train_images, data.test_images]).transpose(0, 2, 3, 1)
    labels = np.concatenate([data.train_labels, data.test_labels])
    assert as_set(images[labels == 1]) == as_set(IMAGES[1::2])


def test_names_nesting_and_system_files_do_not_matter(tmp_path):
    digest = load_dataset(write_folder(tmp_path)).digest
    (tmp_path / "0" / "2019").mkdir()
    (tmp_path / "0" / "0.png").rename(tmp_path / "0" / "2019" / "Café (1).PNG")
    for stray in (".DS_Store", "0/Thumbs.db", "0/._2.png", "1/desktop.ini", "README.txt"):
        (tmp_path / stray).write_text("stray")
    for stray in ("__MACOSX", ".ipynb_checkpoints"):
        (tmp_path / stray).mkdir()
    with warnings.catch_warnings(action="error"):
        assert load_dataset(tmp_path).digest == digest
    (tmp_path / "1" / "photo.heic").write_text("unreadable")
    with pytest.warns(UserWarning, match=r"Skipped 1 .*photo\.heic"):
        assert load_dataset(tmp_path).digest == digest


@pytest.mark.parametrize(
    ("name", "image", "colour"),
    [
        ("grey.png", Image.new("L", (50, 20), 100), (100, 100, 100)),
        ("deep.png", Image.new("I;16", (9, 9), 100 * 257), (100, 100, 100)),
        ("clear.png", Image.new("RGBA", (70, 90), (0, 0, 0, 0)), (255, 255, 255)),
        ("half.png", Image.new("LA", (9, 9), (0, 128)), (127, 127, 127)),
        ("palette.gif", Image.new("RGB", (9, 9), (255, 0, 0)).quantize(), (255, 0, 0)),
        ("print.tif", Image.new("CMYK", (9, 9), (255, 0, 0, 0)), (0, 255, 255)),
        ("PHOTO.JPG", Image.new("RGB", (1200, 900), (10, 200, 90)), (10, 200, 90)),
    ],
)
def test_mixed_sizes_and_modes_keep_their_colour(tmp_path, name, image, colour):
    image.save(write_folder(tmp_path) / "0" / name)
    images = user_files.read_folder(tmp_path, None)["0"].train
    assert images.shape == (11, 3, 32, 32)
    np.testing.assert_allclose(images[-1].reshape(3, -1).T, np.tile(colour, (1024, 1)), atol=2)


def test_a_photograph_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(IMAGES[0])).save(write_folder(tmp_path) / "0" / "z.png", exif=exif)
    upright = user_files.read_folder(tmp_path, None)["0"].train[-1]
    np.testing.assert_array_equal(upright.transpose(1, 2, 0), IMAGES[0])


def test_grey_images_get_one_channel(tmp_path):
    assert load_dataset(write_folder(tmp_path, IMAGES[..., 0])).test_images.shape == (4, 1, 8, 8)


def test_a_given_test_set_is_kept_and_its_images_leave_training(tmp_path):
    write_folder(tmp_path / "Train")
    write_folder(tmp_path / "val", IMAGES[:6], 1 - LABELS[:6])
    with pytest.warns(UserWarning, match="Dropped 6 repeated"):
        data = load_dataset(tmp_path)
    assert as_set(data.test_images.transpose(0, 2, 3, 1)) == as_set(IMAGES[:6])
    assert as_set(data.train_images.transpose(0, 2, 3, 1)) == as_set(IMAGES[6:])


def test_a_test_folder_without_labels_is_explained(tmp_path):
    write_folder(tmp_path / "train")
    (tmp_path / "test").mkdir()
    Image.fromarray(IMAGES[0]).save(tmp_path / "test" / "1.png")
    with pytest.raises(ValueError, match=r"no labels\. Use .*train alone"):
        load_dataset(tmp_path)


def test_train_can_be_a_class(tmp_path):
    folder = write_folder(tmp_path, labels=["bus", "train"] * 10)
    assert load_dataset(folder).classes == ("bus", "train")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: (folder / "0/0.png").write_bytes(b"\x89PNG"), r"0\.png.*remove it"),
        (lambda folder: (folder / "empty").mkdir(), "no images.*empty"),
        (lambda folder: (folder / "unlabeled").mkdir(), "would be read as a class"),
        (lambda folder: shutil.rmtree(folder / "0"), "at least two classes; it has 1"),
        (lambda folder: write_folder(folder, 255 - IMAGES[:1], ["rare"]), "'rare' has 0 training"),
    ],
)
def test_a_bad_folder_is_explained(tmp_path, spoil, message):
    spoil(write_folder(tmp_path))
    with pytest.raises(ValueError, match=message):
        load_dataset(tmp_path)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 1)), max_size=12))
def test_repeated_images_never_cross_the_split(tmp_path_factory, copies):
    rows, labels = np.array([*enumerate(LABELS), *copies]).T
    with warnings.catch_warnings(action="ignore"):
        data = from_arrays(tmp_path_factory.mktemp("copies"), x=IMAGES[rows], y=labels)
    assert not as_set(data.train_images) & as_set(data.test_images)
    assert len(as_set(data.train_images) | as_set(data.test_images)) == 20


@pytest.mark.parametrize(
    "arrays",
    [
        {"images": IMAGES, "labels": LABELS},
        {"X": IMAGES[::-1].transpose(0, 3, 1, 2), "y": LABELS[::-1]},
        {"x": (IMAGES / 255).astype(np.float32), "y": LABELS[:, None].astype(float)},
        {"x": (IMAGES / 255).astype(np.float16), "y": LABELS.astype(bool)},
        {"x": IMAGES.astype(np.int64), "y": np.array(["cat", "dog"])[LABELS]},
        {"x": np.asfortranarray(IMAGES.astype(float)), "y": np.array([b"a", b"b"])[LABELS]},
        {"x": IMAGES, "y": 2 * LABELS - 1},
        {"x": IMAGES, "y": LABELS + 9},
    ],
)
def test_arrays_in_any_usual_form_match_the_folder(tmp_path, arrays):
    assert from_arrays(tmp_path, **arrays).digest == load_dataset(write_folder(tmp_path)).digest


def test_arrays_with_their_own_test_set(tmp_path):
    grey = IMAGES[..., 0]
    data = from_arrays(
        tmp_path, [1, 0], x_train=grey[6:], y_train=LABELS[6:], x_test=grey[:6], y_test=LABELS[:6]
    )
    assert data.classes == ("1", "0")
    assert as_set(data.test_images[data.test_labels == 0]) == as_set(grey[1:6:2])


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"arr_0": IMAGES}, r"holds the arrays \(arr_0\).*\(images, labels\)"),
        ({"x": IMAGES, "y": np.arange(21)}, "20 images need 20 labels"),
        ({"x": IMAGES, "y": np.eye(2)[LABELS]}, "one-hot"),
        ({"x": IMAGES, "y": LABELS / 2}, "whole numbers"),
        ({"x": IMAGES, "y": np.where(LABELS, np.nan, 0)}, "none missing"),
        ({"x": IMAGES, "y": np.arange(20) % 3 - 1}, "often means unlabelled"),
        ({"x": IMAGES, "y": LABELS.astype(object)}, "Object arrays cannot be loaded"),
        ({"x": IMAGES.reshape(20, -1), "y": LABELS}, "N×H×W"),
        ({"x": IMAGES[:, :2], "y": LABELS}, "4 to 512 pixels"),
        ({"x": IMAGES / 127.5 - 1, "y": LABELS}, "from 0 to 1 or from 0 to 255"),
        ({"x": IMAGES * np.nan, "y": LABELS}, "from 0 to 1 or from 0 to 255"),
        (
            {"x_train": IMAGES, "y_train": LABELS, "x_test": IMAGES / 255, "y_test": LABELS},
            "different scales",
        ),
    ],
)
def test_bad_arrays_are_explained(tmp_path, arrays, message):
    with pytest.raises(ValueError, match=message):
        from_arrays(tmp_path, **arrays)


def test_truncated_and_oversized_files_are_refused(tmp_path, monkeypatch):
    file = tmp_path / "data.npz"
    np.savez(file, x=IMAGES, y=LABELS)
    monkeypatch.setattr(user_files, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="more than the limit"):
        load_dataset(file)
    file.write_bytes(file.read_bytes()[:500])
    with pytest.raises(ValueError, match=r"Cannot read .* as an \.npz"):
        load_dataset(file)
