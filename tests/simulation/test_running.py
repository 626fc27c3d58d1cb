"""Seeds, executors, memory and limits."""

import tracemalloc
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import joblib
import numpy as np
import pytest

from sslgen import Setting
from sslgen.simulation import (
    Runs,
    batches,
    estimate,
    sample_runs,
    simulate,
    simulate_grid,
    simulate_literal,
)

GRID = [Setting(sigma=0.5), Setting(sigma=2, d=9, m=300, reuse_labelled=True), Setting(sigma=0.5)]


def numbers(*results):
    parts = [getattr(result, name) for result in results for name in Runs._fields]
    return np.array([[part.mean, part.stderr] for part in parts])


@pytest.mark.parametrize("simulator", [simulate, simulate_literal])
def test_a_seed_gives_the_same_numbers_on_any_number_of_cores(simulator, monkeypatch):
    expected = numbers(simulator(Setting(), 2, 1200, rng=7))
    monkeypatch.setattr(batches, "MAX_IN_FLIGHT", 2)
    for cores in (1, 5):
        monkeypatch.setattr(joblib, "cpu_count", lambda cores=cores: cores)
        np.testing.assert_array_equal(numbers(simulator(Setting(), 2, 1200, rng=7)), expected)
    assert not np.array_equal(numbers(simulator(Setting(), 2, 1200, rng=8)), expected)


def test_a_generator_moves_on_between_calls():
    rng = np.random.default_rng(0)
    first, second = (simulate(Setting(), 1, 10, rng).gen_error.mean for _ in range(2))
    assert np.all(first != second)


def test_more_rounds_extend_the_same_runs():
    short, long = (sample_runs(Setting(), rounds, 10, rng=0) for rounds in (2, 5))
    np.testing.assert_array_equal(short.gen_error, long.gen_error[:, :3])


def test_grid_gives_the_same_numbers_on_a_process_pool_and_leaves_it_open():
    local = simulate_grid(iter(GRID), 2, 1200, rng=0)
    with ProcessPoolExecutor(2, mp_context=get_context("spawn")) as pool:
        remote = simulate_grid(GRID, 2, 1200, rng=0, executor=pool)
        assert pool.submit(abs, -1).result() == 1
    np.testing.assert_array_equal(numbers(*remote), numbers(*local))
    assert [result.setting for result in remote] == GRID
    assert np.all(local[0].gen_error.mean != local[2].gen_error.mean)


def test_grid_gives_the_same_numbers_on_a_dask_cluster(tmp_path):
    # The workers are threads, which start quickly, but every batch still crosses a socket.
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    options |= {"processes": False, "protocol": "tcp"}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        remote = simulate_grid(GRID, 2, 1200, rng=0, executor=client.get_executor())
    np.testing.assert_array_equal(numbers(*remote), numbers(*simulate_grid(GRID, 2, 1200, rng=0)))


def test_an_empty_grid_has_no_results():
    assert simulate_grid([]) == []


def test_an_interruption_cancels_the_queued_batches():
    futures = []

    class Interrupted(ThreadPoolExecutor):
        def submit(self, *_):
            futures.append(Future())
            if len(futures) == 1:
                futures[0].set_exception(KeyboardInterrupt())
            return futures[-1]

    with Interrupted() as pool, pytest.raises(KeyboardInterrupt):
        simulate_grid(GRID, 1, 10**6, rng=0, executor=pool)
    assert len(futures) == batches.MAX_IN_FLIGHT
    assert all(future.cancelled() for future in futures[1:])


@pytest.mark.parametrize("literal", [False, True])
def test_merged_batches_equal_the_average_of_all_runs(literal):
    result = (simulate_literal if literal else simulate)(Setting(), 2, 1100, rng=3)
    runs = sample_runs(Setting(), 2, 1100, rng=3, literal=literal)
    for name, values in runs._asdict().items():
        np.testing.assert_allclose(getattr(result, name).mean, values.mean(axis=0), rtol=1e-11)
        stderr = values.std(axis=0, ddof=1) / np.sqrt(1100)
        np.testing.assert_allclose(getattr(result, name).stderr, stderr, rtol=1e-9)


@pytest.mark.parametrize(
    ("simulator", "m", "runs"),
    [(simulate, 2, 10**6), (simulate, 10**7, 2), (simulate_literal, 3 * 10**6, 2)],
)
def test_memory_grows_with_neither_runs_nor_m(simulator, m, runs, monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    tracemalloc.start()
    simulator(Setting(m=m), 1, runs, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15e6


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: simulate(Setting(), rounds=-1), "rounds must be"),
        (lambda: simulate(Setting(), rounds=2.5), "rounds must be"),
        (lambda: simulate(Setting(), runs=1), "runs must be"),
        (lambda: simulate(Setting(), runs=10**9), "limit is 1e\\+12"),
        (lambda: simulate(Setting(m=10**9), runs=2), "one run needs"),
        (lambda: simulate_grid([Setting()] * 10**4, runs=10**4), "limit is 1e\\+12"),
        (lambda: simulate_literal(Setting(d=10**5)), "limit is 1e\\+12"),
        (lambda: sample_runs(Setting(), runs=10**6), "keep every run"),
        (lambda: simulate_literal(Setting(), covariance=np.eye(3)), "shape"),
        (lambda: simulate_literal(Setting(), covariance=[[1, 0], [0.5, 1]]), "symmetric"),
        (lambda: simulate_literal(Setting(), covariance=[[1, 2], [2, 1]]), "positive definite"),
        (lambda: simulate_literal(Setting(), covariance=[[1, 0], [0, np.nan]]), "finite"),
        (lambda: estimate([1.0]), "at least 2"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
