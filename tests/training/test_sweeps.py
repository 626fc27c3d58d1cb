"""Sweeps in real processes: on a pool, on a Dask cluster, and under faults."""

import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest

from sslgen.training import (
    RecordError,
    RunSettings,
    SweepError,
    load_dataset,
    read_records,
    record_path,
    sweep,
    workers,
)

BASE = RunSettings(
    dataset="mine", network="resnet6", width=4, augment=False,
    labelled=16, per_round=32, rounds=24, epochs=(2,),
)  # fmt: skip
RUNS = [replace(BASE, seed=seed) for seed in range(4)]
PROGRAM = """
import pickle, resource, signal, sys
from sslgen.training import sweep
signal.signal(signal.SIGINT, signal.default_int_handler)
runs, data = pickle.load(sys.stdin.buffer)
{prelude}
print(len(sweep(runs, sys.argv[1], data=data, workers={workers})))
"""


@pytest.fixture(scope="module")
def data():
    return load_dataset("digits", ["3", "8"])


@pytest.fixture(scope="module")
def unbroken(data, tmp_path_factory):
    return timeless(sweep(RUNS, tmp_path_factory.mktemp("unbroken"), data=data, workers=1))


def timeless(records):
    return {run: replace(record, seconds=0, finished="") for run, record in records.items()}


@pytest.fixture
def start_sweep(data, tmp_path):
    started = []

    def start(workers, prelude=""):
        program = PROGRAM.format(workers=workers, prelude=prelude)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-c", program, tmp_path]
        started.append(psutil.Popen(command, start_new_session=True, **pipes))
        started[-1].stdin.write(pickle.dumps((RUNS, data)))
        started[-1].stdin.flush()
        return started[-1]

    yield start
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_only_missing_runs_are_trained(data, unbroken, tmp_path):
    first = sweep(RUNS[:1], tmp_path, data=data)
    lines = []
    both = sweep([RUNS[1], RUNS[0], RUNS[1]], tmp_path, data=data, report=lines.append)
    assert list(both) == [RUNS[1], RUNS[0]]
    assert both[RUNS[0]] == first[RUNS[0]]
    assert timeless(both).items() <= unbroken.items()
    assert lines[0] == "1 of 2 runs are on record; training 1."
    assert lines[1].startswith(f"[2/2] {RUNS[1].name}: gen-error")


@pytest.mark.parametrize("fault", ["ctrl-c", "kill", "kill a worker"])
def test_a_stopped_sweep_leaves_no_worker_and_finishes_next_time(
    data, unbroken, tmp_path, start_sweep, fault
):
    # While the last run is held back, the sweep cannot finish before the fault strikes.
    held_back = workers._lock(tmp_path, RUNS[-1])
    held_back.acquire()
    process = start_sweep(workers=2)
    wait_until(lambda: any(tmp_path.glob("*.json")))
    children = process.children()
    if fault == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)
    elif fault == "kill":
        process.kill()
    else:
        next(child for child in children if "spawn_main" in " ".join(child.cmdline())).kill()
    errors = process.communicate(timeout=300)[1].decode()
    wait_until(lambda: all(map(is_gone, children)))
    if fault == "ctrl-c":
        assert errors.count("KeyboardInterrupt") == errors.count("Traceback") == 1
    if fault == "kill a worker":
        assert "A worker process died" in errors
    held_back.release()
    survivors = read_records(tmp_path)
    assert 0 < len(survivors) < len(RUNS)
    records = sweep(RUNS, tmp_path, data=data, workers=1)
    assert survivors.items() <= records.items()
    assert timeless(records) == unbroken
    assert not any(tmp_path.glob(".checkpoints/*"))


def test_a_full_disk_keeps_finished_runs(data, unbroken, tmp_path, start_sweep):
    finished = sweep(RUNS[:1], tmp_path, data=data)
    process = start_sweep(1, "resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))")
    errors = process.communicate(timeout=300)[1].decode()
    assert f"File too large\n1 of 4 runs are safe in {tmp_path}" in errors
    assert read_records(tmp_path) == finished
    assert timeless(sweep(RUNS, tmp_path, data=data, workers=1)) == unbroken


def test_two_sweeps_in_one_folder_share_the_work(
    data, unbroken, tmp_path, start_sweep, monkeypatch
):
    other = start_sweep(workers=1)
    wait_until(lambda: any(tmp_path.glob(".checkpoints/[!.]*")))
    other.suspend()
    trained, train_many = [], workers.train_many

    def train_then_release_the_other(jobs, **options):
        for record in train_many(jobs, **options):
            trained.append(record)
            yield record
        other.resume()

    monkeypatch.setattr(workers, "train_many", train_then_release_the_other)
    records = sweep(RUNS, tmp_path, data=data, workers=1)
    assert other.communicate(timeout=300)[0].strip() == b"4"
    assert 0 < len(trained) < len(RUNS)
    # Had either sweep repeated a run, the times on disk would differ from those returned.
    assert read_records(tmp_path) == records
    assert timeless(records) == unbroken


def test_a_run_abandoned_by_another_sweep_is_taken_over(data, unbroken, tmp_path):
    lock = workers._lock(tmp_path, RUNS[0])
    lock.acquire()
    release_after_second = lambda line: line.startswith("[1/2]") and lock.release()  # noqa: E731
    records = sweep(RUNS[:2], tmp_path, data=data, workers=1, report=release_after_second)
    assert timeless(records) == {run: unbroken[run] for run in RUNS[:2]}


def test_a_dask_cluster_gives_the_same_records_when_a_worker_is_killed(data, unbroken, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path / "dask"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        process_of, killed = client.run(os.getpid), []

        def kill_a_busy_worker(line):
            if line.startswith("[1/"):
                killed.append(next(name for name, busy in client.processing().items() if busy))
                os.kill(process_of[killed[0]], signal.SIGKILL)

        executor = client.get_executor(pure=False)
        folder = tmp_path / "records"
        sweep(RUNS, folder, data=data, executor=executor, report=kill_a_busy_worker)
        assert killed[0] not in client.nthreads()
    assert timeless(read_records(folder)) == unbroken
    assert {path.suffix for path in folder.iterdir()} == {".json"}


def test_gpu_runs_travel_in_packs_and_a_failure_loses_no_finished_run(
    data, unbroken, tmp_path, monkeypatch
):
    packs = []

    def card_that_fills_up(jobs, **options):
        packs.append([run for run, _ in jobs])
        for run in packs[-1]:
            if run == RUNS[1]:
                raise MemoryError("The GPU is full.")
            yield unbroken[run]

    monkeypatch.setattr(workers, "train_many", card_that_fills_up)
    with ThreadPoolExecutor(1) as executor, pytest.raises(SweepError, match=r"full\.\n2 of 4"):
        sweep(RUNS, tmp_path, data=data, device="cuda", executor=executor, sharing=3)
    assert packs == [RUNS[:3], RUNS[3:]]
    assert set(read_records(tmp_path)) == {RUNS[0], RUNS[3]}


def test_an_executors_workers_can_keep_checkpoints_of_their_own(data, unbroken, tmp_path):
    with ThreadPoolExecutor(2) as executor:
        sweep(RUNS[:2], tmp_path / "home", data=data, executor=executor, worker_folder=tmp_path)
    assert read_records(tmp_path / "home") == read_records(tmp_path)
    assert timeless(read_records(tmp_path)) == {run: unbroken[run] for run in RUNS[:2]}


def test_bad_records_are_refused_before_any_training(data, tmp_path):
    sweep(RUNS[1:2], tmp_path, data=data)
    with pytest.raises(ValueError, match="trained on other images"):
        sweep(RUNS, tmp_path, data=load_dataset("digits", ["1", "7"]))
    path = record_path(tmp_path, RUNS[1]).rename(record_path(tmp_path, RUNS[2]))
    with pytest.raises(ValueError, match="other settings than its name"):
        sweep(RUNS, tmp_path, data=data)
    path.write_text(path.read_text()[:200])
    with pytest.raises(RecordError, match=f"{path.name} is damaged.*delete it"):
        sweep(RUNS, tmp_path, data=data)
    assert list(tmp_path.glob("*.json")) == [path]
    path.unlink()
    assert sweep(RUNS[2:3], tmp_path, data=data)


def test_a_name_of_ones_own_needs_data(tmp_path):
    with pytest.raises(ValueError, match=r"pass data=load_dataset\(path\)"):
        sweep(RUNS, tmp_path)
