"""Hold the finite-m theory against long simulations on random settings.

python benchmarks/finite_m_accuracy.py                # 50 settings, about 6 CPU-minutes
python benchmarks/finite_m_accuracy.py --m 20 50      # the least m that the method takes
"""

import argparse
import sys
from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from sslgen import Setting, simulation, theory

ROUNDS = 50
RUNS_AT_A_TIME = 100_000
STDERRS = 4  # With 50 × 51 comparisons, fewer would raise false alarms.


def random_settings(count: int, m_range: list[int], rng: np.random.Generator) -> Iterator[Setting]:
    low, high = np.log([(0.2, 5), (1, 500), (2, 500), m_range]).T
    for index in range(count):
        sigma, *sizes = np.exp(rng.uniform(low, high))
        yield Setting(sigma, *map(round, sizes), reuse_labelled=index % 2 == 1)


def simulated_gen_error(
    setting: Setting, runs: int, rng: np.random.Generator
) -> simulation.Estimate:
    """Simulate, with the sign of α₀ as a control variate.

    Wrong starts cost about 2/σ² each. They are often so rare that a plain standard error would
    miss them, and their chance Q(√n/σ) is known.
    """
    chance = ndtr(-np.sqrt(setting.n) / setting.sigma)
    batches = -(-runs // RUNS_AT_A_TIME)
    estimates = []
    for _ in range(batches):
        sample = simulation.sample_runs(setting, ROUNDS, runs // batches, rng)
        cost = 2 * np.abs(sample.alpha).mean(axis=0) / setting.sigma**2
        surprise = (sample.alpha[:, :1] < 0) - chance
        estimates.append(simulation.estimate(sample.gen_error - cost * surprise))
    stderr = np.linalg.norm([each.stderr for each in estimates], axis=0) / batches
    return simulation.Estimate(np.mean([each.mean for each in estimates], axis=0), stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--settings", type=int, default=50)
    parser.add_argument("--m", type=int, nargs=2, default=[50, 10_000], metavar=("LOW", "HIGH"))
    parser.add_argument("--draws", type=float, default=2e9, help="random draws for each setting")
    parser.add_argument("--seed", type=int, default=2022)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)

    print("The last three columns are the worst of rounds 1–50, in units of max(0.5%, 0.001).")
    print("sigma    d    n      m  reuse     runs  stderr  finite-m  mean-field")
    passed = {"finite-m": 0, "mean-field": 0}
    for setting in list(random_settings(arguments.settings, arguments.m, rng)):
        runs = int(arguments.draws / (ROUNDS * (setting.m + 100)))
        simulated = simulated_gen_error(setting, runs, rng)
        tolerance = np.maximum(0.005 * np.abs(simulated.mean), 0.001)
        noise, worst = np.max((simulated.stderr / tolerance)[1:]), {}
        for method in passed:
            gap = np.abs(theory.gen_error(setting, ROUNDS, method) - simulated.mean)
            passed[method] += np.all(gap <= tolerance + STDERRS * simulated.stderr)
            # Round 0 is d/n by every method, and has by far the largest standard error.
            worst[method] = np.max((gap / tolerance)[1:])
        print(
            f"{setting.sigma:5.2f} {setting.d:4} {setting.n:4} {setting.m:6}"
            f"  {setting.reuse_labelled!s:5} {runs:8} {noise:7.2f}"
            f" {worst['finite-m']:9.2f} {worst['mean-field']:11.2f}",
            flush=True,
        )
    for method, count in passed.items():
        print(f"{method}: {count} of {arguments.settings} within tolerance + {STDERRS} stderr")
    sys.exit(int(passed["finite-m"] < arguments.settings))


if __name__ == "__main__":
    main()
