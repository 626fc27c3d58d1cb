"""The entry points for training. Each loads torch when it is called, and not before."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from sslgen.validation import integer_in_range

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from torch import Tensor, nn

    from sslgen.training.datasets import Dataset
    from sslgen.training.records import Record
    from sslgen.training.settings import RunSettings

DEFAULT_SHARING = 6
MAX_SHARING = 16
MAX_THREADS = 1024


def check_device(device: str) -> None:
    """Raise ``ValueError``, with the cause and the remedy, unless ``device`` can be trained on."""
    from sslgen.training.devices import resolve

    resolve(device)


def train(
    settings: RunSettings,
    data: Dataset,
    *,
    device: str = "cpu",
    folder: str | Path | None = None,
    threads: int = 1,
    fast: bool = True,
) -> Record:
    """Self-train one ResNet, and return its record.

    Parameters
    ----------
    settings
        What to run.
    data
        The images, as ``load_dataset(settings.dataset, settings.classes)`` gives them.
    device
        ``"cpu"``, ``"cuda"`` or ``"cuda:N"``.
    folder
        If given, each round is saved there, an interrupted run resumes from there, and the
        record is written there.
    threads
        CPU threads. Rounding depends on their number, so it does not follow the machine's.
    fast
        Use bfloat16 where the hardware has it, and on a GPU compile and capture each step.
        If false, every step is eager and in float32.

    Examples
    --------
    >>> from sslgen.training.datasets import load_dataset
    >>> from sslgen.training import RunSettings
    >>> settings = RunSettings(
    ...     dataset="digits", classes=("0", "1"), network="resnet6", width=8, augment=False,
    ...     labelled=40, per_round=100, rounds=2, epochs=(30, 2),
    ... )
    >>> record = train(settings, load_dataset("digits", settings.classes))
    >>> record.rounds[-1].test_accuracy > 0.9
    True
    """
    jobs = [(settings, data)]
    [record] = train_many(jobs, device=device, folder=folder, threads=threads, fast=fast)
    return record


def train_many(
    jobs: Iterable[tuple[RunSettings, Dataset]],
    *,
    device: str = "cpu",
    folder: str | Path | None = None,
    threads: int = 1,
    fast: bool = True,
    sharing: int = DEFAULT_SHARING,
) -> Iterator[Record]:
    """Train several runs, and hand back each record as its run finishes.

    On a GPU, ``sharing`` runs are in flight at once, each on a stream of its own. On the CPU they
    go one at a time. A job is taken from ``jobs`` only when there is a place for it. The other
    parameters are those of :func:`train`.
    """
    from sslgen.training.devices import resolve
    from sslgen.training.execution import execute, whole_run

    threads = integer_in_range("threads", threads, 1, MAX_THREADS)
    sharing = integer_in_range("sharing", sharing, 1, MAX_SHARING)
    where = resolve(device)
    runs = (whole_run(settings, data, where, folder, fast) for settings, data in jobs)
    return execute(runs, where, threads, sharing)


def train_module(
    model: nn.Module,
    train_images: Tensor | ArrayLike,
    train_labels: Tensor | ArrayLike,
    test_images: Tensor | ArrayLike,
    test_labels: Tensor | ArrayLike,
    settings: RunSettings,
    *,
    device: str = "cpu",
    folder: str | Path | None = None,
    threads: int = 1,
    fast: bool = True,
) -> Record:
    """Self-train your own network on your own tensors, and return the record.

    ``model`` maps a batch of images to one logit for each class. It stays on its device, and at
    the end holds the weights that the last completed round reported.

    Images are N×C×H×W. ``uint8`` pixels are scaled to [0, 1], and floats are taken as they are.
    Labels count from 0. The run picks ``settings.labelled`` training images at random and hides
    the other labels, which only score the pseudo-labels.

    In the record, ``network`` is ``"custom"`` and ``dataset`` is a hash of the tensors and the
    untrained model, so that different experiments can share a folder. The other parameters are
    those of :func:`train`.

    Examples
    --------
    >>> import torch
    >>> from sslgen.training import RunSettings
    >>> y = torch.arange(400) % 2
    >>> x = torch.randn(400, 1, 4, 4) + 2.0 * y.view(-1, 1, 1, 1) - 1
    >>> model = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(16, 2))
    >>> settings = RunSettings(labelled=20, per_round=100, rounds=3, epochs=(20, 2), augment=False)
    >>> record = train_module(model, x[:300], y[:300], x[300:], y[300:], settings)
    >>> record.rounds[-1].test_accuracy > 0.9
    True
    """
    import torch

    from sslgen.training.devices import resolve
    from sslgen.training.execution import execute, whole_run
    from sslgen.training.own_models import prepare

    threads = integer_in_range("threads", threads, 1, MAX_THREADS)
    where = resolve(device)
    with torch.random.fork_rng(devices=range(torch.cuda.device_count() * (where.type == "cuda"))):
        arrays = (train_images, train_labels, test_images, test_labels)
        settings, data = prepare(model, settings, *arrays)
        run = whole_run(settings, data, where, folder, fast, model)
        [record] = execute(iter([run]), where, threads, sharing=1)
    return record
