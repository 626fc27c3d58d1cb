"""The mixture's theory: whole curves, the maps, the law of α and the thresholds."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.integrate import quad_vec

from benchmarks.timing import Row, best_time
from sslgen import Setting, simulation, theory

PAPER = Setting()
CROWDED = Setting(sigma=1.5, d=50, n=10, m=100)
CASES = {
    "the paper's setting": PAPER,
    "σ=0.25, n=1, reuse": Setting(sigma=0.25, n=1, m=100, reuse_labelled=True),
    "d=10⁵, n=10⁷, m=10⁹": Setting(sigma=20, d=10**5, n=10**7, m=10**9),
}


def adaptive_equation_13(setting: Setting, rounds: int) -> np.ndarray:
    def integrand(angle: float) -> np.ndarray:
        alphas = [np.cos(angle)]
        for _ in range(rounds - 1):
            alphas.append(theory.next_correlation(alphas[-1], setting.sigma))
        density = theory.alpha_density(alphas[0], setting) * np.sin(angle)
        return density * theory.gen_error_given_alpha(alphas, setting.sigma, setting.m)

    return quad_vec(integrand, 0, np.pi, epsabs=1e-8, points=[np.pi / 2], norm="max")[0]


def against_other_routes() -> Iterator[Row]:
    printed = partial(theory.gen_error, CROWDED, 50, "printed")
    adaptive = partial(adaptive_equation_13, CROWDED, 50)
    gap = np.abs(printed()[1:] - adaptive()).max()
    note = f"against `quad_vec` at 1e-8; they differ by {gap:.0e}"
    yield Row("Eq. 13, 50 rounds, σ=1.5, d=50", best_time(printed), best_time(adaptive, 1), note)

    finite = partial(theory.gen_error, CROWDED, 50)
    simulate = partial(simulation.simulate, CROWDED, 50, 50_000, 0)
    stderr = np.max(simulate().gen_error.stderr[1:] / finite()[1:])
    note = f"against 50,000 reduced runs, whose standard error is {stderr:.2%}"
    yield Row("finite-m, 50 rounds, σ=1.5, d=50", best_time(finite), best_time(simulate, 1), note)


def run() -> Iterator[Row]:
    yield from against_other_routes()
    for name, setting in CASES.items():
        for method in ("mean-field", "finite-m"):
            work = partial(theory.gen_error, setting, 50, method)
            yield Row(f"`gen_error`, {method}, 50 rounds, {name}", best_time(work))
    work = partial(theory.gen_error, CROWDED, 500)
    yield Row("`gen_error`, finite-m, 500 rounds", best_time(work))

    alphas, tilted = np.linspace(-1, 1, 10_000), 0.36 * np.array([[0.6, 0.3], [0.3, 0.8]])
    reuse = Setting(reuse_labelled=True)
    calls = [
        (theory.excess_risk, "50 rounds", CROWDED, 50),
        (theory.population_loss, "50 rounds", CROWDED, 50),
        (theory.best_l2, "50 rounds", CROWDED, 50),
        (theory.error_rate, "50 rounds", CROWDED, 50),
        (theory.mean_alpha, "50 rounds", CROWDED, 50),
        (theory.wrong_sign_probability, "50 rounds", CROWDED, 50),
        (theory.gen_error_with_covariance, "50 rounds, d=2", PAPER, tilted, 50),
        (theory.gen_error_with_covariance, "50 rounds, d=50", CROWDED, np.eye(50), 50),
        (theory.mean_along, "10,000 values", alphas, 0.6),
        (theory.mean_across, "10,000 values", alphas, 0.6),
        (theory.gen_error_given_alpha, "10,000 values", alphas, 0.6),
        (theory.next_correlation, "10,000 values", alphas, 0.6),
        (theory.next_correlation_with_reuse, "10,000 values", alphas, reuse),
        (theory.alpha_density, "10,000 values", alphas, CROWDED),
        (theory.alpha_quadrature, "d=2", PAPER),
        (theory.critical_sigma, "d=2", PAPER),
        (theory.crossover_n, "d=2", PAPER),
        (theory.collapse_m, "d=50", CROWDED),
        (theory.steady_alpha, "d=50", CROWDED),
        (theory.break_even_m, "d=50", CROWDED),
        (simulation.compare_learners, "200 runs, a pool of 500, d=50", CROWDED, 5, 200, 0),
    ]
    for function, size, *arguments in calls:
        yield Row(f"`{function.__name__}`, {size}", best_time(partial(function, *arguments)))
