"""A run's progress after its latest round, kept as plain arrays so that nothing is unpickled."""

import glob
import json
import zipfile
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sslgen.files import atomic_write
from sslgen.training.devices import Download
from sslgen.training.learner import Learner
from sslgen.training.loop import Work
from sslgen.training.records import RecordError, RoundResult


@dataclass
class Progress:
    """The rounds so far, with the weights and the test counts of the last reported model."""

    reported: list[Tensor]
    rounds: list[RoundResult] = field(default_factory=list)
    confusion: list[list[int]] = field(default_factory=list)
    seconds: float = 0.0


def _write(path: Path, downloads: list[Download], notes: bytes) -> None:
    arrays: list[Any] = [download.value.numpy() for download in downloads]
    with atomic_write(path, durable=False) as file:
        np.savez(file, *arrays, notes=np.frombuffer(notes, np.uint8))


class Saver:
    """Writes a run's checkpoints. A GPU's go through a thread, or the card would stand idle."""

    def __init__(self, path: Path, learner: Learner) -> None:
        self._path, self._learner = path, learner
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        # Kept here because pinned memory must not be freed by another thread during a capture.
        self._downloads: list[Download] = []

    def save(self, progress: Progress) -> Work[None]:
        """Replace the checkpoint with the learner's present state."""
        notes = {
            "rounds": [asdict(result) for result in progress.rounds],
            "confusion": progress.confusion,
            "seconds": progress.seconds,
        }
        self.wait()
        self._downloads.clear()  # first, so that their memory is used again
        self._downloads.extend(map(Download, self._learner.state + progress.reported))
        yield self._downloads[-1]
        encoded = json.dumps(notes).encode()
        self._writing = self._thread.submit(_write, self._path, self._downloads, encoded)
        if self._learner.device.type == "cpu":
            self.wait()

    def wait(self) -> None:
        """Let the latest write finish, and raise its error if it had one."""
        if self._writing:
            self._writing.result()


def resume(path: Path, learner: Learner) -> Progress:
    """Put the saved state into ``learner``, and return the progress that goes with it."""
    expected = learner.state + learner.weights
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            notes = json.loads(arrays["notes"].tobytes())
            tensors = [torch.from_numpy(arrays[f"arr_{i}"]) for i in range(len(expected))]
        if [tensor.shape for tensor in tensors] != [tensor.shape for tensor in expected]:
            raise ValueError("its arrays do not fit the network")
        tensors = [tensor.to(learner.device) for tensor in tensors]
        rounds = [RoundResult(**result) for result in notes.pop("rounds")]
        progress = Progress(tensors[len(learner.state) :], rounds, **notes)
    except (ValueError, TypeError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise RecordError(
            f"The checkpoint {path} is damaged. Delete it, and the run starts again from round 0."
        ) from error
    learner.load(tensors[: len(learner.state)])
    return progress


def discard(path: Path) -> None:
    """Delete a checkpoint, and any half-written one that a kill left beside it."""
    for file in [path, *path.parent.glob(f".{glob.escape(path.name)}.*.partial")]:
        file.unlink(missing_ok=True)
