"""The information bounds of Part I and the transductive bounds of Part II."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.integrate import dblquad
from scipy.stats import hypergeom

from benchmarks.timing import Row, best_time
from sslgen import Setting, theory
from sslgen.survey import transductive, transductive_complexity, transductive_splits


def double_integral(alpha: float, sigma: float) -> float:
    """G by adaptive quadrature of the paper's Eq. 56."""
    along, across = 2 * alpha / sigma, 2 * np.sqrt(1 - alpha**2) / sigma

    def integrand(v: float, u: float) -> float:
        own, other = -(u * u + v * v) / 2, -((u + along) ** 2 + (v + across) ** 2) / 2
        return (np.exp(own) + np.exp(other)) * np.logaddexp(0, other - own) / (2 * np.pi)

    return dblquad(integrand, -alpha / sigma, 12, -12, 9, epsabs=1e-9)[0]


def mixture() -> Iterator[Row]:
    alphas = np.linspace(-1, 1, 1000)
    sample = alphas[::111]
    yield Row(
        "pseudo_label_kl, 1,000 values",
        best_time(lambda: theory.pseudo_label_kl(alphas, 0.6)),
        100 * best_time(lambda: [double_integral(alpha, 0.6) for alpha in sample], 1),
        "against scipy's dblquad, scaled up from 10 values",
    )
    many = np.linspace(-1, 1, 10**6)
    yield Row("pseudo_label_kl, 10⁶ values", best_time(lambda: theory.pseudo_label_kl(many, 3)))
    yield Row("truncation", best_time(lambda: theory.truncation(Setting())))
    for bound in (theory.gen_error_bound, theory.untruncated_bound):
        for d, rounds in ((2, 20), (500, 200)):
            work = partial(bound, Setting(sigma=1.5, d=d), rounds)
            yield Row(f"{bound.__name__}, d={d}, {rounds} rounds", best_time(work))


def enumeration() -> Iterator[Row]:
    joint = [[0.35, 0.15], [0.2, 0.3]]
    for size, learner in ((2, theory.majority_vote), (20, theory.smoothed_likelihood)):
        case = f"n=m={size}, {learner.__name__}"
        work = partial(theory.enumerate_self_training, joint, size, size, 0.3, 1, learner)
        yield Row(f"enumerate_self_training, {case}", best_time(work))
        law = work()[1]
        for measure in (
            theory.cross_entropy_terms,
            theory.disintegrate,
            theory.sub_gaussian_bound,
            theory.cumulant_bounds,
        ):
            yield Row(f"{measure.__name__}, {case}", best_time(partial(measure, law)))


def failures_by_scipy(n: int) -> list[float]:
    train = np.arange(n + 1)
    return [
        hypergeom.pmf(train, 2 * n, errors, n) @ (errors - 2 * train > 0.1 * n)
        for errors in range(2 * n + 1)
    ]


def splits() -> Iterator[Row]:
    for n in (50, 500):
        failures = partial(transductive_splits.failure_probability, lambda r: r + 0.1, n, n)
        yield Row(
            f"failure_probability and error_count_law, n=m={n}",
            best_time(failures),
            best_time(partial(failures_by_scipy, n), 1),
            "against scipy.stats.hypergeom",
        )
    for n, m in ((50, 50), (500, 500), (100, 20_000)):
        work = partial(transductive.vapnik_epsilon, n, m, 0.05)
        yield Row(f"vapnik_epsilon, n={n}, m={m:,}", best_time(work))
    tables = partial(transductive_splits.count_tables, [180, 20, 180, 20], 200)
    yield Row("count_tables, 400 points in four groups", best_time(tables))
    for n in (8, 10):
        work = partial(transductive_splits.all_splits, n, n)
        yield Row(f"all_splits, n=m={n}", best_time(work))
        every = work()
        swaps = partial(every.largest_swap_effect, every.is_training * 1.0)
        yield Row(f"largest_swap_effect, n=m={n}", best_time(swaps, 1))


def formulas() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    risks = rng.uniform(size=10**6)
    for bound, arguments in (
        (transductive.vapnik_bound, (200, 200, 0.3)),
        (transductive.pac_bayes_bound, (1, 200, 200, 0.05)),
        (transductive.stability_bound, (0.01, 0.2, 200, 200, 0.05)),
        (transductive.rademacher_bound, (0.1, 1, 200, 200, 0.05)),
        (transductive.kernel_bound, (400, 1, 200, 0.05)),
        (transductive.margin_loss, (0.2,)),
    ):
        yield Row(f"{bound.__name__}, 10⁶ values", best_time(partial(bound, risks, *arguments)))
    clusters = partial(transductive_complexity.cluster_rademacher, range(1, 1000), 5000)
    yield Row("cluster_rademacher, 999 clusters of 499,500 points", best_time(clusters))
    for measure, points in (
        (transductive_complexity.kernel_complexity, 18),
        (transductive_complexity.kernel_complexity_bound, 500),
    ):
        features = rng.normal(size=(10, points, 5))
        work = partial(measure, features @ features.mT, 1)
        yield Row(f"{measure.__name__}, 10 kernels on {points} points", best_time(work))


def run() -> Iterator[Row]:
    for part in (mixture, enumeration, splits, formulas):
        yield from part()
