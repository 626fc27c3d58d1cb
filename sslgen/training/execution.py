"""A whole run, from data to record, and several runs taking turns on one device."""

import copy
import hashlib
import platform
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import torch
from torch import nn

from sslgen import __version__
from sslgen.training import checkpoints
from sslgen.training.batches import Purpose, split, stream
from sslgen.training.datasets import Dataset
from sslgen.training.devices import (
    Download,
    cpu_threads,
    describe,
    explaining_full_memory,
    upload,
)
from sslgen.training.learner import Learner
from sslgen.training.loop import Diverged, Round, Task, Work
from sslgen.training.networks import STAGES, ResNet
from sslgen.training.records import Record, write_record
from sslgen.training.settings import RunSettings

_POLL_SECONDS = 0.0005


def _network_seed(settings: RunSettings, round_number: int = 0) -> int:
    return int(stream(settings, Purpose.NETWORK, round_number).integers(2**63))


def build_network(settings: RunSettings, channels: int, classes: int) -> ResNet:
    """The run's freshly initialised ResNet. The caller's random state is left as it was."""
    if settings.network not in STAGES:
        raise ValueError(f"network must be {' or '.join(STAGES)}; for your own, use train_module")
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(_network_seed(settings))
        return ResNet(STAGES[settings.network], settings.width, channels, classes)


def _task(settings: RunSettings, data: Dataset, device: torch.device) -> Task:
    if settings.classes and settings.classes != data.classes:
        raise ValueError(
            f"The settings name the classes {settings.classes}, but the data holds {data.classes}. "
            "Load the data with the same classes, in the same order."
        )
    labelled, pool = split(settings, len(data.train_labels))
    return Task(
        images=torch.from_numpy(data.train_images),
        labels=torch.from_numpy(data.train_labels),
        labelled=labelled,
        pool=pool,
        test_images=upload(data.test_images, device),
        test_labels=upload(data.test_labels, device),
        classes=len(data.classes),
    )


def whole_run(
    settings: RunSettings,
    data: Dataset,
    device: torch.device,
    folder: str | Path | None,
    fast: bool,
    model: nn.Module | None = None,
) -> Work[Record]:
    """Train every round that no checkpoint holds. A given ``model`` gets the reported weights."""
    started = time.monotonic()
    task = _task(settings, data, device)
    if model is None:
        student: nn.Module = build_network(settings, task.images.shape[1], task.classes)
    else:
        student = copy.deepcopy(model)
    learner = Learner(student, settings, device, fast)
    progress = checkpoints.Progress(learner.copy_weights())
    checkpoint = None
    if folder is not None:
        # Other data or another precision would be another run, and must not continue this one.
        origin = hashlib.sha256(f"{data.digest} {learner.dtype}".encode()).hexdigest()[:12]
        checkpoint = Path(folder) / ".checkpoints" / f"{settings.name}_{origin}.npz"
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
        if checkpoint.exists():
            progress = checkpoints.resume(checkpoint, learner)
    started -= progress.seconds

    saver = checkpoints.Saver(checkpoint, learner) if checkpoint else None
    try:
        for number in range(len(progress.rounds), settings.rounds):
            if model is not None:
                torch.manual_seed(_network_seed(settings, number))  # for dropout and the like
            outcome = yield from Round(number, settings, task, learner, progress.reported).run()
            progress.rounds.append(outcome.result)
            progress.reported, progress.confusion = outcome.weights, outcome.confusion
            progress.seconds = time.monotonic() - started
            if saver and number + 1 < settings.rounds:
                yield from saver.save(progress)
    except Diverged:
        pass  # The record says so by having fewer rounds than its settings.
    finally:
        if saver:
            saver.wait()

    if model is not None:
        model.load_state_dict(learner.export(progress.reported))
    # A diverged run may still have an epoch queued, which must end before its memory is freed.
    yield Download(learner.total_loss)
    record = Record(
        settings=settings,
        diverged=len(progress.rounds) < settings.rounds,
        rounds=tuple(progress.rounds),
        confusion=tuple(map(tuple, progress.confusion)),
        data_digest=data.digest,
        versions={
            "sslgen": __version__,
            "python": platform.python_version(),
            "numpy": np.__version__,
            "torch": str(torch.__version__),
        },
        device=describe(device),
        precision=str(learner.dtype).removeprefix("torch."),
        seconds=round(time.monotonic() - started, 2),
        finished=datetime.now(UTC).isoformat(timespec="seconds"),
    )
    if folder is not None and checkpoint:
        write_record(folder, record)
        checkpoints.discard(checkpoint)
    return record


def _finish_on_cpu(work: Work[Record], threads: int) -> Record:
    with cpu_threads(threads):
        try:
            while True:
                next(work)
        except StopIteration as end:
            record: Record = end.value
            return record


@dataclass
class _Lane:
    """A CUDA stream, and the run that is using it."""

    stream: torch.cuda.Stream
    work: Work[Record] | None = None
    awaited: Download | None = None


def _share_card(runs: Iterator[Work[Record]], device: torch.device, count: int) -> Iterator[Record]:
    lanes = [_Lane(torch.cuda.Stream(device)) for _ in range(count)]
    while lanes:
        ready = [lane for lane in lanes if lane.awaited is None or lane.awaited.ready()]
        if not ready:
            time.sleep(_POLL_SECONDS)
        for lane in ready:
            lane.work = lane.work or next(runs, None)
            if lane.work is None:
                lanes.remove(lane)
                continue
            try:
                with lane.stream:
                    lane.awaited = next(lane.work)
            except StopIteration as end:
                lane.work = lane.awaited = None
                yield end.value


def execute(
    runs: Iterator[Work[Record]], device: torch.device, threads: int, sharing: int
) -> Iterator[Record]:
    """Carry out ``runs``: on the CPU one by one, and on a GPU ``sharing`` at a time."""
    if device.type == "cpu":
        yield from (_finish_on_cpu(work, threads) for work in runs)
    else:
        with explaining_full_memory():
            yield from _share_card(runs, device, sharing)
