"""Checking a user's own network and tensors, and naming the run after their contents."""

import copy
import hashlib
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, nn

from sslgen.training.datasets import Dataset
from sslgen.training.images import MAX_CLASSES
from sslgen.training.settings import RunSettings


def _array(values: Tensor | ArrayLike) -> NDArray[Any]:
    if isinstance(values, Tensor):
        values = (values.float() if values.is_floating_point() else values).numpy(force=True)
    return np.asarray(values)


def _examples(
    part: str, given_images: Tensor | ArrayLike, given_labels: Tensor | ArrayLike
) -> tuple[NDArray[Any], NDArray[np.int64]]:
    images, labels = _array(given_images), _array(given_labels)
    if images.ndim != 4 or not images.size:
        raise ValueError(f"{part}_images must have shape N×C×H×W, not {images.shape}")
    if images.dtype != np.uint8 and images.dtype.kind != "f":
        raise ValueError(f"{part}_images must be uint8 or floating-point, not {images.dtype}")
    images = np.require(images, np.uint8 if images.dtype == np.uint8 else np.float32, ["C", "W"])
    if not np.isfinite([images.min(), images.max()]).all():
        raise ValueError(f"{part}_images must be finite, but hold NaN or infinity")
    if labels.shape != images.shape[:1]:
        raise ValueError(
            f"{part}_labels must hold one label for each of the {len(images):,} images, "
            f"but has shape {labels.shape}"
        )
    if labels.dtype.kind not in "iub" or labels.min() < 0:
        raise ValueError(f"{part}_labels must be integers that count the classes from 0")
    return images, labels.astype(np.int64)


@torch.no_grad()
def _count_outputs(model: nn.Module, images: NDArray[Any]) -> int:
    """Try the model here, where a misfit is an exception and not a failed GPU assertion."""
    if not isinstance(model, nn.Module):
        raise ValueError(f"model must be a torch.nn.Module, not {model!r}")
    if any(map(nn.parameter.is_lazy, model.parameters())):
        raise ValueError("The model has lazy layers. Call it on one batch first, to size them.")
    probe = copy.deepcopy(model).to("cpu", torch.float32).eval()
    logits = probe(torch.zeros(2, *images.shape[1:]))
    if not isinstance(logits, Tensor) or logits.ndim != 2 or not 2 <= len(logits[0]) <= MAX_CLASSES:
        found = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
        raise ValueError(
            f"model must return one logit for each of 2 to {MAX_CLASSES:,} classes, "
            f"but for 2 images it returned {found}"
        )
    return logits.shape[1]


def _digest(heading: str, arrays: list[NDArray[Any]]) -> str:
    digest = hashlib.sha256(heading.encode())
    for array in arrays:
        digest.update(f"{array.dtype} {array.shape}".encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def prepare(
    model: nn.Module, settings: RunSettings, *arrays: Tensor | ArrayLike
) -> tuple[RunSettings, Dataset]:
    """The settings and data of a run on training images and labels, then test images and labels."""
    train_images, train_labels = _examples("train", *arrays[:2])
    test_images, test_labels = _examples("test", *arrays[2:])
    kinds = [f"{images.dtype} {images.shape[1:]}" for images in (train_images, test_images)]
    if kinds[0] != kinds[1]:
        raise ValueError(f"Training and test images must be alike, not {kinds[0]} and {kinds[1]}")
    outputs = _count_outputs(model, train_images)
    if (largest := max(train_labels.max(), test_labels.max())) >= outputs:
        raise ValueError(f"The labels go up to {largest}, but the model has only {outputs} outputs")
    classes = settings.classes or tuple(map(str, range(outputs)))
    if len(classes) != outputs:
        raise ValueError(f"The settings name {len(classes)} classes for {outputs} outputs")
    digest = _digest("", [train_images, train_labels, test_images, test_labels])
    trainable = [parameter.requires_grad for parameter in model.parameters()]
    weights = [_array(tensor) for tensor in (*model.parameters(), *model.buffers())]
    name = "own-" + _digest(f"{digest} {model} {trainable}", weights)[:12]
    data = Dataset(train_images, train_labels, test_images, test_labels, classes, digest)
    return replace(settings, dataset=name, network="custom"), data
