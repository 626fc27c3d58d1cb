"""The simulators against the literal procedure as a careful NumPy user would write it."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context

import numpy as np

from benchmarks.timing import Row, best_time, time_and_peak_megabytes
from sslgen import Setting, simulation


def batched_numpy(setting: Setting, rounds: int, runs: int) -> np.ndarray:
    """Mean gen-error by round: one thread, cache-sized batches of runs, and no temporaries.

    It draws Y·X directly and so no labels, and computes nothing but the gen-error.
    """
    rng = np.random.default_rng(0)
    sigma, d = setting.sigma, setting.d
    batch = max(1, 2**17 // (setting.m * d))
    total = np.zeros(rounds + 1)
    for start in range(0, runs, batch):
        size = min(batch, runs - start)
        theta = None
        for t in range(rounds + 1):
            x = rng.standard_normal((size, d, setting.m if t else setting.n))
            x *= sigma
            x[:, 0] += 1
            labels = np.sign(theta[:, None] @ x) if t else np.ones((size, 1, setting.n))
            theta = (x @ labels.mT)[..., 0] / x.shape[2]
            total[t] += (np.vdot(theta, theta) - theta[:, 0].sum()) / sigma**2
    return total / runs


def against_numpy(name: str, simulate, setting: Setting, rounds: int, runs: int) -> Row:
    # The baseline's time is proportional to its runs, so a second of it is enough.
    sample = int(np.clip(10**8 // (rounds * setting.m * setting.d), 2, runs))
    baseline = best_time(partial(batched_numpy, setting, rounds, sample), 2) * runs / sample
    seconds = best_time(partial(simulate, setting, rounds, runs, rng=0))
    case = f"{name}, d={setting.d}, m={setting.m:,}, {rounds} rounds, {runs:,} runs"
    scaled = f", scaled from {sample:,} runs" if sample < runs else ""
    return Row(case, seconds, baseline, f"against batched NumPy on one thread{scaled}")


def run() -> Iterator[Row]:
    paper = Setting()
    for setting, rounds, runs in [
        (paper, 20, 2000),
        (replace(paper, d=50), 20, 2000),
        (paper, 20, 20_000),
        (paper, 5, 20),
        (Setting(sigma=2.3, d=7, n=3, m=37), 9, 30_000),
        (Setting(sigma=1.1, d=3, m=1_234_567), 3, 50),
    ]:
        yield against_numpy("simulate", simulation.simulate, setting, rounds, runs)
    for setting, runs in [(paper, 2000), (replace(paper, d=50), 80)]:
        yield against_numpy("simulate_literal", simulation.simulate_literal, setting, 20, runs)
    yield against_numpy("sample_runs", simulation.sample_runs, paper, 20, 2000)

    grid = [Setting(sigma=sigma, m=200) for sigma in np.linspace(0.2, 3, 100)]
    simulate_grid = partial(simulation.simulate_grid, grid, rounds=5, runs=2000, rng=0)
    one_by_one = best_time(lambda: [simulation.simulate(each, 5, 2000, rng=0) for each in grid])
    note = "against simulate in a loop"
    yield Row("simulate_grid, 100 settings", best_time(simulate_grid), one_by_one, note)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        seconds = best_time(partial(simulate_grid, executor=pool))
    yield Row("simulate_grid, 100 settings on a process pool", seconds, one_by_one, note)

    samples = np.random.default_rng(0).normal(size=(100_000, 21))
    yield Row("estimate, 100,000 × 21 samples", best_time(partial(simulation.estimate, samples)))

    seconds, megabytes = time_and_peak_megabytes(
        "from sslgen import Setting, simulation\n"
        "simulation.simulate(Setting(), rounds=5, runs=10**6, rng=0)"
    )
    yield Row("simulate, 5 rounds, 1,000,000 runs", seconds, note=f"peak {megabytes:.0f} MB")
