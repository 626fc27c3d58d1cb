"""What a sweep's worker does, and the local pool of them."""

import multiprocessing
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from sslgen.processes import tied_pool
from sslgen.training.datasets import Dataset, load_dataset
from sslgen.training.records import Record, read_record, record_path
from sslgen.training.runs import train_many
from sslgen.training.settings import RunSettings

# Torch's thread count and graph capture belong to the process, so its threads take turns.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Worker:
    """How to train: the part of a sweep that travels to each process."""

    data: Dataset | None
    device: str
    threads: int
    sharing: int
    folder: Path | None

    def __call__(self, runs: Sequence[RunSettings]) -> tuple[list[Record], Exception | None]:
        """Train a pack of runs. An error is returned, so that the finished ones get home too."""
        records: list[Record] = []
        try:
            with _ONE_AT_A_TIME:
                records.extend(self.train(runs))
        except Exception as error:
            return records, error
        return records, None

    def train(self, runs: Sequence[RunSettings]) -> Iterator[Record]:
        """Yield each run's record. One that another sweep is training is awaited, not repeated."""
        if self.folder is None:
            yield from self._train(iter(runs))
            return
        while runs:
            with ExitStack() as stack:
                held: dict[RunSettings, BaseFileLock] = {}
                stack.callback(_release, held)
                trained = set()
                for record in self._train(_claim(runs, self.folder, held)):
                    held.pop(record.settings).release()
                    trained.add(record.settings)
                    yield record
            others, runs = [run for run in runs if run not in trained], []
            for run in others:
                # Holding no lock while waiting rules out a deadlock between two sweeps.
                with _lock(self.folder, run):
                    path = record_path(self.folder, run)
                if path.exists():
                    yield read_record(path)
                else:
                    runs.append(run)

    def _train(self, runs: Iterator[RunSettings]) -> Iterator[Record]:
        load = lru_cache(maxsize=1)(load_dataset)
        jobs = ((run, self.data or load(run.dataset, run.classes or None)) for run in runs)
        return train_many(
            jobs, device=self.device, folder=self.folder, threads=self.threads, sharing=self.sharing
        )


def _lock(folder: Path, run: RunSettings) -> BaseFileLock:
    return FileLock(folder / ".locks" / run.name)


def _claim(
    runs: Sequence[RunSettings], folder: Path, held: dict[RunSettings, BaseFileLock]
) -> Iterator[RunSettings]:
    """Lock and yield, one by one, the runs that nobody has finished or is training."""
    for run in runs:
        lock = _lock(folder, run)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        if record_path(folder, run).exists():
            lock.release()
        else:
            held[run] = lock
            yield run


def _release(held: dict[RunSettings, BaseFileLock]) -> None:
    for lock in held.values():
        lock.release()


def local_pool(workers: int) -> AbstractContextManager[Executor]:
    """Fresh processes, which stop when the sweep does."""
    return tied_pool(partial(ProcessPoolExecutor, workers, multiprocessing.get_context("spawn")))
