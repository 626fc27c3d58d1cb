"""The survey's bounds and enumerations, at the book's sizes and at about ten times the work."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from benchmarks.timing import Row, best_time
from sslgen.comparison import MeanSelfTraining, compare, draw_splits, problems
from sslgen.survey import (
    circles,
    clusters,
    compatibility,
    curve_regression,
    decision_sets,
    information,
    metric_regression,
    mixtures,
    occupancy,
    projections,
    reweighting,
    safety,
    sample_complexity,
    thresholds,
    transductive,
    transductive_complexity,
    transductive_splits,
    version_space,
    views,
)
from sslgen.survey.margin_losses import MarginProblem

Work = Callable[[], object]
# A name with a place for the size, a function that prepares the work, and the two sizes.
Case = tuple[str, Callable[[int], Work], int, int]

RNG = np.random.default_rng(0)


def bits(*shape: int) -> np.ndarray:
    return RNG.random(shape) < 0.5


def tables(count: int, *shape: int) -> np.ndarray:
    return RNG.dirichlet(np.ones(np.prod(shape)), count).reshape(count, *shape)


def margin_problem(unlabelled: int) -> MarginProblem:
    points = RNG.normal(size=(4 + unlabelled, 2))
    return MarginProblem(points[:4], [1, 1, -1, -1], points[4:], loss="logistic")


def shatter(points: int) -> None:
    curve = circles.shattering_curve(RNG.choice([-1, 1], points))
    circles.is_simple(curve)
    circles.half_labels(curve, np.outer(np.arange(points), [1, 0]))


def trials(splits: int) -> None:
    drawn = draw_splits(problems.moons, per_class=5, unlabelled=200, test=500, splits=splits, rng=0)
    compare(MeanSelfTraining(random_state=0), drawn)


def on_two_lines(function: Callable[..., float], points: int) -> Work:
    distances = metric_regression.two_line_distances(points // 2, gap=0.1, rate=0.5)
    return partial(function, distances, RNG.random(points), 0.5, 0.1, 2000)


def validation(repeats: int) -> Work:
    balls = metric_regression.two_line_distances(50, 0.1, 0.5) <= RNG.random((10, 1, 1))
    return partial(
        metric_regression.validate, balls, RNG.random(100), 0.5, 200, repeats=repeats, rng=0
    )


def logistic_fits(repeats: int) -> None:
    features = np.vander(np.linspace(-1, 1, 5), 2)
    problem = reweighting.FiniteLogistic(features, [0.2] * 5, [0.1, 0.9, 0.2, 0.8, 0.7])
    problem.asymptotic_covariances()
    problem.simulate(2000, repeats=repeats, rng=0)


def constrained_fits(repeats: int) -> None:
    problem = compatibility.intervals(tables(1, 64, 2)[0])
    problem.learnt_risks(100, 1000, 0.05, repeats=repeats, rng=0)


def swap_effect(points: int) -> None:
    splits = transductive_splits.all_splits(points // 2, points // 2)
    splits.largest_swap_effect(splits.is_training[:, 0])


def on_kernels(function: Callable[..., float], points: int) -> Work:
    factors = RNG.normal(size=(5, points, 3))
    return partial(function, factors @ factors.mT, 1.0)


def closed_forms() -> None:
    sample_complexity.occam_labels(1000, 0.1, 0.05)
    compatibility.finite_class_sizes(2000, 20, 0.1, 0.05, 0.05)
    compatibility.vc_sizes(4, 2, 0.1, 0.05, 0.05)
    mixtures.bayes_error(0.5, 0.3)
    mixtures.swap_exponent(0.5, 0.3)
    clusters.vote_excess_bound(100, [0.2, -0.2])
    decision_sets.margin_needed(10_000, 2)
    decision_sets.excess_penalty(50, 10_000, 2)
    transductive.vapnik_bound(0.1, 50, 50, 0.5)
    transductive.pac_bayes_bound(0.1, 1.0, 200, 200, 0.05)
    transductive.margin_loss([0.5], 1.0)
    transductive.stability_bound(0.1, 0.01, 1.0, 200, 200, 0.05)
    transductive.rademacher_bound(0.1, 0.1, 1.0, 200, 200, 0.05)
    transductive.kernel_bound(0.1, 1.0, 1.0, 200, 0.05)


# fmt: off
CASES: list[Case] = [
    ("Posterior shifts, {:,} unlabelled", lambda m: partial(
        information.posterior_shifts, np.ones((5, 5)), 10, m), 50, 500),
    ("Guaranteed gain, {:,} rules", lambda rules: partial(
        margin_problem(8).guaranteed_gain, RNG.normal(size=(rules, 2))), 4000, 40_000),
    ("Regression on a curve, {:,} labels", lambda n: partial(
        curve_regression.neighbour_errors, [1, 1], n, repeats=12, rng=0), 10_000, 100_000),
    ("Exact thresholds, {:,} repeats", lambda repeats: partial(
        thresholds.noiseless_errors, 30, repeats=repeats, rng=0), 2000, 20_000),
    ("Noisy thresholds, {:,} labels", lambda n: partial(
        thresholds.noisy_excess_risks, n, 0.05, repeats=1000, rng=0), 1000, 10_000),
    ("Labels needed against {:,} blocks of decoys", lambda blocks: partial(
        sample_complexity.labels_needed, projections.slowly_decaying(blocks).failure, 0.1),
        100, 1000),
    ("Surviving decoys, {:,} blocks", lambda blocks: partial(
        projections.slowly_decaying(blocks).pruned(0).expected_survivors, 500, 0.2), 100, 1000),
    ("Best learner on {:,} cells", lambda cells: partial(
        occupancy.best_failure, cells, 2 * cells, 0.1), 200, 2000),
    ("Worst learner on 100 cells, {:,} labels", lambda n: partial(
        occupancy.consistent_failure, 100, n, 0.1), 1000, 10_000),
    ("Half circles on {:,} points", lambda points: partial(
        circles.half_circle_labellings, 7 * RNG.random(points)), 12, 120),
    ("VC dimension of arcs, {} points", lambda points: lambda: circles.vc_dimension(
        circles.arc_labellings(points)), 12, 16),
    ("Shattering curve, {:,} points", lambda points: partial(shatter, points), 7, 70),
    ("Reweighted logistic fits, {:,} repeats", lambda k: partial(logistic_fits, k), 4000, 40_000),
    ("Centre of the intervals on {} points", lambda points: lambda: version_space.centre(
        version_space.intervals(points), np.ones(points)), 30, 60),
    ("Centre's risk bound, {:,} hypotheses", lambda count: partial(
        version_space.centre_risk_bound, bits(count, 12), np.full(12, 50), 0.05, rng=0), 30, 300),
    ("Constrained minimiser, {:,} repeats", lambda k: partial(constrained_fits, k), 1000, 10_000),
    ("Private information, {:,} tables", lambda count: partial(
        views.private_information, tables(count, 3, 3, 2)), 10_000, 100_000),
    ("Bayes errors of views, {:,} tables", lambda count: partial(
        views.bayes_errors, tables(count, 3, 3, 2)), 10_000, 100_000),
    ("Pairs of rules, {} values a view", lambda values: partial(
        views.lookup_pairs, tables(1, values, values, 2)[0]), 3, 6),
    ("Swap probability, {:,} labels", lambda n: partial(
        mixtures.log_swap_probability, n, 0.5, 0.3), 10_000, 100_000),
    ("Cluster vote, {:,} labels", lambda n: partial(
        clusters.vote_excess_risk, n, [0.5, 0.5], [0.01, -0.01]), 1000, 10_000),
    ("Local average's risk, {:,} points", partial(
        on_two_lines, metric_regression.excess_risk), 400, 1200),
    ("Local average's bound, {:,} points", partial(
        on_two_lines, metric_regression.excess_bound), 400, 1200),
    ("Validated metric, {:,} repeats", validation, 500, 5000),
    ("Vapnik's ε, n = m = {:,}", lambda n: partial(
        transductive.vapnik_epsilon, n, n, 0.05), 50, 500),
    ("Failure over all splits, n = m = {:,}", lambda n: partial(
        transductive_splits.failure_probability, np.sqrt, n, n), 50, 500),
    ("Count tables, four groups of {:,}", lambda size: partial(
        transductive_splits.count_tables, [size] * 4, 2 * size), 50, 100),
    ("Swap effect over all splits of {} points", lambda k: partial(swap_effect, k), 16, 20),
    ("Cluster Rademacher complexity, {:,} points", lambda points: partial(
        transductive_complexity.cluster_rademacher, [points // 2] * 2, 100), 10_000, 100_000),
    ("Kernel complexity, {} points", partial(
        on_kernels, transductive_complexity.kernel_complexity), 14, 17),
    ("Its bound, {:,} points", partial(
        on_kernels, transductive_complexity.kernel_complexity_bound), 200, 500),
    ("Gains of every labelling of {} points", lambda m: lambda: safety.accuracy_gains(
        safety.all_labellings(m), bits(3, m), bits(m)), 12, 15),
    ("Safest labelling, {:,} points", lambda m: partial(
        safety.safest_labelling, bits(m) | (bits(10, m) & bits(10, m)), np.zeros(m)), 2000, 20_000),
    ("Paired trials, {:,} splits", lambda splits: partial(trials, splits), 20, 200),
]
# fmt: on


def run() -> Iterator[Row]:
    for name, prepare, usual, large in CASES:
        seconds, later = best_time(prepare(usual)), best_time(prepare(large), repeats=2)
        yield Row(name.format(usual), seconds, note=f"{later / seconds:.1f}× as long at {large:,}")

    problem, rule = margin_problem(20), np.ones(2)
    yield Row(
        "Worst labelling of 20 points",
        best_time(partial(problem.guaranteed_gain, rule)),
        baseline=best_time(lambda: problem.gain_by_labelling(rule).min()),
        note="against enumerating them",
    )
    yield Row(
        "Fisher information",
        best_time(lambda: information.fisher_information(lambda x, y, a: -((x - a * y) ** 2), 1)),
    )
    yield Row("All 14 closed-form bounds", best_time(closed_forms))
