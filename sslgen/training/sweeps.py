"""Train whatever a folder lacks from a set of runs, here or on any standard executor."""

import os
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Executor, as_completed
from contextlib import closing
from pathlib import Path

from sslgen.training.datasets import NAMED_DATASETS, Dataset, load_dataset
from sslgen.training.records import Record, read_record, record_path, write_record
from sslgen.training.runs import DEFAULT_SHARING, MAX_SHARING, MAX_THREADS, check_device
from sslgen.training.settings import RunSettings
from sslgen.training.workers import Worker, local_pool
from sslgen.validation import integer_in_range

MAX_RUNS = 100_000


class SweepError(RuntimeError):
    """A sweep could not finish. The runs that did finish are on record."""


def sweep(
    runs: Iterable[RunSettings],
    folder: str | os.PathLike[str],
    *,
    data: Dataset | None = None,
    device: str = "cpu",
    executor: Executor | None = None,
    worker_folder: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    threads: int = 1,
    sharing: int = DEFAULT_SHARING,
    report: Callable[[str], object] = lambda line: None,
) -> dict[RunSettings, Record]:
    """Train the runs that have no record in ``folder``, and return the records of them all.

    A sweep can be stopped in any way and started again: finished runs are skipped, and the
    others resume from their last round. Several sweeps may share a folder.

    Parameters
    ----------
    runs
        The settings of each run, such as :func:`planned_settings` gives.
    folder
        Where the records are kept.
    data
        Your own images, for every run. Without it, each run loads the data set that it names.
    device
        ``"cpu"`` or a CUDA device, as each worker sees it.
    executor
        Any ``concurrent.futures.Executor``, such as a Dask client's ``get_executor()``. Records
        come back through it, so its workers need not see ``folder``.
    worker_folder
        A folder in which the executor's workers keep checkpoints. Without one, a run whose
        worker dies starts again from round 0.
    workers
        Local processes for CPU runs, if there is no executor. The default fills the cores. With
        more than one, a script needs the usual ``if __name__ == "__main__":`` guard.
    threads
        Threads for each CPU run. Results depend slightly on this, but not on ``workers``.
    sharing
        Runs in flight at once on each GPU.
    report
        Called with a line of progress at the start and after each run, for example ``print``.

    Raises
    ------
    RecordError
        Before any training, if a record of one of these runs is damaged.
    SweepError
        If a run could not be trained or saved. A run that diverges is a result, not an error.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> run = RunSettings(
    ...     dataset="digits", width=4, labelled=50, per_round=100, rounds=2, epochs=(2,)
    ... )
    >>> with TemporaryDirectory() as folder:
    ...     first = sweep([run], folder)
    ...     sweep([run], folder, report=print) == first
    1 of 1 runs are on record; training 0.
    True
    """
    runs, folder = list(dict.fromkeys(runs)), Path(folder)
    integer_in_range("the number of runs", len(runs), 0, MAX_RUNS)
    threads = integer_in_range("threads", threads, 1, MAX_THREADS)
    sharing = integer_in_range("sharing", sharing, 1, MAX_SHARING)
    if workers is not None:
        workers = integer_in_range("workers", workers, 1, 1024)
    records = finished_runs(runs, folder, data)
    missing = [run for run in runs if run not in records]
    report(f"{len(records)} of {len(runs)} runs are on record; training {len(missing)}.")
    if not missing:
        return records

    if executor is None:
        if device != "cpu":
            check_device(device)
        if data is None:
            _fetch_and_verify(missing)
        worker = Worker(data, device, threads, sharing, folder)
        results = _train_locally(worker, missing, workers)
    else:
        checkpoints = None if worker_folder is None else Path(worker_folder)
        results = _train_on(executor, Worker(data, device, threads, sharing, checkpoints), missing)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with closing(results):
            for record in results:
                _check_data(record, data, folder)
                if not record_path(folder, record.settings).exists():
                    write_record(folder, record)
                records[record.settings] = record
                report(f"[{len(records)}/{len(runs)}] {_describe(record)}")
    except Exception as error:
        cause = str(error) or type(error).__name__
        if isinstance(error, BrokenExecutor):
            cause = "A worker process died. If memory ran out, use fewer workers."
        raise SweepError(
            f"{cause}\n{len(records)} of {len(runs)} runs are safe in {folder}. Once the cause "
            "is put right, run again to finish."
        ) from error
    return {run: records[run] for run in runs}


def finished_runs(
    runs: list[RunSettings], folder: Path, data: Dataset | None
) -> dict[RunSettings, Record]:
    """Return the records that ``folder`` holds of these runs on this data."""
    records = {}
    for run in runs:
        if data is None and run.dataset not in NAMED_DATASETS:
            raise ValueError(
                f"dataset must be one of {', '.join(NAMED_DATASETS)}, not {run.dataset!r}. For "
                "your own images, pass data=load_dataset(path)."
            )
        if (path := record_path(folder, run)).exists():
            records[run] = read_record(path)
            _check_data(records[run], data, folder)
            if records[run].settings != run:
                raise ValueError(
                    f"The record {path} holds other settings than its name says. Restore it, or "
                    "delete it and train again."
                )
    return records


def _check_data(record: Record, data: Dataset | None, folder: Path) -> None:
    if data is not None and record.data_digest != data.digest:
        raise ValueError(
            f"{record_path(folder, record.settings)} was trained on other images. Give these a "
            "new dataset name, or use another folder."
        )


def _fetch_and_verify(runs: list[RunSettings]) -> None:
    """Meet a download, or bad data, once and at the start."""
    for name in dict.fromkeys(run.dataset for run in runs):
        choices = [run.classes for run in runs if run.dataset == name]
        load_dataset(name, sorted(set().union(*choices)) if all(choices) else None)


def _train_locally(
    worker: Worker, runs: list[RunSettings], workers: int | None
) -> Generator[Record, None, None]:
    count = 1
    if worker.device == "cpu":
        from joblib import cpu_count

        count = min(workers or cpu_count() // worker.threads, len(runs))
    if count > 1:
        with local_pool(count) as pool:
            # The pool fails its own futures when it is cut off, and chokes on cancelled ones.
            yield from _train_on(pool, worker, runs, cancel_if_stopped=False)
    else:
        yield from worker.train(runs)


def _train_on(
    executor: Executor, worker: Worker, runs: list[RunSettings], cancel_if_stopped: bool = True
) -> Generator[Record, None, None]:
    """Yield records as they arrive. A failed run does not stop the others."""
    size = 1 if worker.device == "cpu" else worker.sharing
    futures = [executor.submit(worker, runs[i : i + size]) for i in range(0, len(runs), size)]
    errors = []
    try:
        for future in as_completed(futures):
            records, error = ([], future.exception()) if future.exception() else future.result()
            yield from records
            errors += [error] if error else []
    finally:
        if cancel_if_stopped:
            for future in futures:
                future.cancel()
    if errors:
        raise errors[0]


def _describe(record: Record) -> str:
    if record.diverged:
        return f"{record.settings.name}: diverged in round {len(record.rounds)}"
    first, last = record.rounds[0], record.rounds[-1]
    return (
        f"{record.settings.name}: gen-error {first.gen_error:.3f} to {last.gen_error:.3f}, "
        f"test accuracy {first.test_accuracy:.1%} to {last.test_accuracy:.1%}"
    )
