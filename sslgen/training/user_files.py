"""Read a user's own images from a folder or an ``.npz`` file. Nothing is unpickled."""

import warnings
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from sslgen.training.images import ClassImages, Images, choose_classes

MAX_IMAGES = 1_000_000
MAX_BYTES = 16 * 2**30
MAX_SIDE = 512
LARGEST_SIDE_KEPT = 64
RESIZED_SIDE = 32

# Named, because some of Pillow's other readers start outside programs.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM", "AVIF")
_SYSTEM_NAMES = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "__pycache__", "@eadir"}
_TRAIN_NAMES = ("train", "training")
_TEST_NAMES = ("test", "testing", "val", "valid", "validation")
_ARRAY_NAMES = (
    ("train_images", "train_labels", "test_images", "test_labels"),
    ("x_train", "y_train", "x_test", "y_test"),
    ("images", "labels"),
    ("x", "y"),
)


def read_folder(folder: Path, classes: Sequence[str] | None) -> dict[str, ClassImages]:
    """Read ``folder/CLASS/``, or ``folder/train/CLASS/`` and ``folder/test/CLASS/``."""
    splits = _split_folders(folder)
    available = [path.name for path in _entries(splits[0]) if path.is_dir()]
    if len(available) < 2:
        raise ValueError(
            f"{splits[0]} must have one subfolder of images for each of at least two classes; "
            f"it has {len(available)}."
        )
    if not any(path.is_dir() for path in _entries(splits[-1])):
        raise ValueError(
            f"{splits[-1]} has no subfolders, so its images have no labels. Use {splits[0]} "
            "alone, and a test set will be held out from it."
        )
    names = choose_classes(classes, available, str(folder))
    for name in names:
        if classes is None and name.lower() in ("unlabelled", "unlabeled"):
            raise ValueError(
                f"{splits[0] / name} would be read as a class. A run hides labels itself, and "
                "needs them all to score its pseudo-labels. Name the classes to use."
            )
    groups = [_image_files(split / name) for split in splits for name in names]
    files = [file for group in groups for file in group]
    if len(files) > MAX_IMAGES:
        raise ValueError(f"{folder} has {len(files):,} images; the limit is {MAX_IMAGES:,}.")
    parts = np.split(_decode_all(files), np.cumsum([len(group) for group in groups])[:-1])
    tests = parts[len(names) :] or [parts[0][:0]] * len(names)
    return {name: ClassImages(parts[i], tests[i]) for i, name in enumerate(names)}


def _entries(folder: Path) -> list[Path]:
    names = sorted(path.name for path in folder.iterdir())
    return [folder / name for name in names if name[0] != "." and name.lower() not in _SYSTEM_NAMES]


def _split_folders(folder: Path) -> list[Path]:
    subfolders = {path.name.lower(): path for path in _entries(folder) if path.is_dir()}
    train = [subfolders[name] for name in _TRAIN_NAMES if name in subfolders]
    test = [subfolders[name] for name in _TEST_NAMES if name in subfolders]
    # "train" alone may well be a class, beside "bus" and "car".
    return train[:1] + test[:1] if train and (test or len(subfolders) == 1) else [folder]


def _image_files(folder: Path) -> list[Path]:
    """List a class's images, in subfolders too, and warn of other files."""
    suffixes = {
        suffix for suffix, kind in Image.registered_extensions().items() if kind in _FORMATS
    }
    files: list[Path] = []
    pending = [folder] if folder.is_dir() else []
    while pending:
        for path in _entries(pending.pop()):
            (pending if path.is_dir() else files).append(path)
    images = [file for file in files if file.suffix.lower() in suffixes]
    if not images:
        raise ValueError(
            f"There are no images ({', '.join(_FORMATS)}) in {folder}. Add some, or leave that "
            "class out."
        )
    if skipped := [file for file in files if file.suffix.lower() not in suffixes]:
        warnings.warn(
            f"Skipped {len(skipped):,} files in {folder} that are not in a known image format, "
            f"such as {skipped[0].name}.",
            stacklevel=2,
        )
    return images


def _decode_all(files: list[Path]) -> Images:
    images = [_decode(file) for file in files]
    if len({image.size for image in images}) > 1:
        images = [_resize(image) for image in images]
    pixels = np.stack([np.asarray(image) for image in images]).transpose(0, 3, 1, 2)
    return pixels[:, :1] if (pixels == pixels[:, :1]).all() else pixels


def _decode(file: Path) -> Image.Image:
    """Return an upright RGB image of at most ``LARGEST_SIDE_KEPT`` pixels a side."""
    try:
        with Image.open(file, formats=_FORMATS) as opened:
            is_large = max(opened.size) > LARGEST_SIDE_KEPT
            # Decoding a photograph at an eighth of its size is several times faster.
            opened.draft(None, (8 * RESIZED_SIDE, 8 * RESIZED_SIDE))
            image = ImageOps.exif_transpose(opened)
        if image.mode.startswith(("I", "F")):
            image = _from_sixteen_bits(image)
        image = _on_white(image) if image.has_transparency_data else image.convert("RGB")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise ValueError(
            f"Cannot read the image {file} ({error}). Replace or remove it."
        ) from error
    return _resize(image) if is_large else image


def _from_sixteen_bits(image: Image.Image) -> Image.Image:
    # Pillow's own conversion clips at 255 instead of scaling.
    pixels = np.asarray(image)
    if pixels.dtype.kind == "f" or pixels.min() < 0 or pixels.max() >= 2**16:
        raise ValueError("only 8-bit and 16-bit pixels have a known range")
    return Image.fromarray((pixels >> 8).astype(np.uint8))


def _on_white(image: Image.Image) -> Image.Image:
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")


def _resize(image: Image.Image) -> Image.Image:
    return ImageOps.fit(image, (RESIZED_SIDE, RESIZED_SIDE))


def read_npz(file: Path, classes: Sequence[str] | None) -> dict[str, ClassImages]:
    """Read arrays of images and labels, with or without a test set of their own."""
    arrays = _read_arrays(file)
    try:
        images = _as_pixels([_channels_first(array) for array in arrays[::2]])
        labels = [
            _as_labels(array, len(part)) for array, part in zip(arrays[1::2], images, strict=True)
        ]
    except ValueError as error:
        raise ValueError(f"Cannot use {file}: {error}.") from error
    distinct, codes = np.unique(np.concatenate(labels), return_inverse=True)
    available = [str(label) for label in distinct]
    if "-1" in available and available != ["-1", "1"] and classes is None:
        raise ValueError(
            f"{file} has the label -1, which often means unlabelled. A run hides labels itself, "
            "and needs them all to score its pseudo-labels. Name the classes to use."
        )
    train_codes, test_codes = np.split(codes, [len(labels[0])])
    tests = images[1] if len(images) == 2 else images[0][:0]
    return {
        name: ClassImages(
            images[0][train_codes == available.index(name)],
            tests[test_codes == available.index(name)],
        )
        for name in choose_classes(classes, available, str(file))
    }


def _read_arrays(file: Path) -> list[NDArray[Any]]:
    try:
        with file.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as archive:
            assert archive.zip is not None
            if sum(member.file_size for member in archive.zip.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES >> 30} GiB")
            keys = {key.lower(): key for key in archive.files}
            for names in _ARRAY_NAMES:
                if keys.keys() >= set(names):
                    return [archive[keys[name]] for name in names]
    except (EOFError, MemoryError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(
            f"Cannot read {file} as an .npz file: {error}. Save it again with numpy.savez, from "
            "arrays of numbers or strings."
        ) from error
    raise ValueError(
        f"{file} holds the arrays ({', '.join(keys.values())}). It needs one of these sets: "
        + "; ".join(f"({', '.join(names)})" for names in _ARRAY_NAMES)
        + "."
    )


def _channels_first(images: NDArray[Any]) -> NDArray[Any]:
    shape = images.shape
    if images.ndim == 3:
        images = images[:, None]
    elif images.ndim == 4 and shape[3] in (1, 3) and shape[1] not in (1, 3):
        images = images.transpose(0, 3, 1, 2)
    if images.ndim != 4 or images.shape[1] not in (1, 3):
        raise ValueError(
            f"images must be N×H×W, N×H×W×C or N×C×H×W, with 1 or 3 channels, not {shape}"
        )
    if not 1 <= len(images) <= MAX_IMAGES or not all(4 <= s <= MAX_SIDE for s in images.shape[2:]):
        raise ValueError(
            f"there must be from 1 to {MAX_IMAGES:,} images, of 4 to {MAX_SIDE} pixels a side, "
            f"not {shape}"
        )
    return images


def _as_pixels(parts: list[NDArray[Any]]) -> list[Images]:
    if len({part.shape[1:] for part in parts}) > 1:
        raise ValueError("the training and test images differ in shape")
    scales = set()
    for part in parts:
        if part.dtype.kind not in "buif":
            raise ValueError(f"images must be numbers, not {part.dtype}")
        low, high = part.min(), part.max()
        if not 0 <= low <= high <= 255:
            raise ValueError(
                f"pixels must run from 0 to 1 or from 0 to 255, not from {low} to {high}; "
                "rescale them"
            )
        # Resampling can push a pixel of an image scaled to [0, 1] slightly past 1.
        scales.add(255 if high < 2 else 1)
    if len(scales) > 1:
        raise ValueError("the training and test pixels are on different scales")
    scale = scales.pop()
    return [
        part
        if part.dtype == np.uint8 and scale == 1
        else np.rint(part * np.float32(scale)).clip(max=255).astype(np.uint8)
        for part in parts
    ]


def _as_labels(labels: NDArray[Any], count: int) -> NDArray[Any]:
    if labels.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"{count:,} images need {count:,} labels, not an array of shape {labels.shape} "
            "(for one-hot rows, save labels.argmax(axis=1))"
        )
    labels = labels.ravel()
    if labels.dtype.kind in "SU":
        return labels.astype(str)
    if labels.dtype.kind not in "buif" or not np.isfinite(labels).all() or (labels % 1).any():
        raise ValueError("labels must be whole numbers or strings, with none missing")
    return labels.astype(np.int64)
