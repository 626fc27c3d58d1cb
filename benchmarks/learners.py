"""Fit and predict for every learner, and the comparison with other packages."""

from collections.abc import Iterator

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

from benchmarks.timing import Row, best_time, time_and_peak_megabytes
from sslgen import learners

LABELS, FEATURES = 50, 20
NAMES = [name for name in learners.__all__ if issubclass(getattr(learners, name), BaseEstimator)]
GAUSSIAN = ["EMLinearDiscriminant", "MixtureThenLabel", "PessimisticLinearDiscriminant"]

# Unlabelled rows, and the seconds that RSSL 0.9.7 took. Its runs were cut off at 60 s.
PEER_TIMES = [
    ("EMLinearDiscriminant", 2000, 16),
    ("PessimisticLinearDiscriminant", 10_000, 4.1),
    ("ProjectedLeastSquares", 10_000, 38),
    ("LaplacianLeastSquares", 2000, 5.4),
    ("LaplacianLeastSquares", 10_000, 60),
    ("S4VM", 2000, 60),
]


def two_gaussians(m: int, d: int = FEATURES) -> tuple[np.ndarray, np.ndarray]:
    """Classes three standard deviations apart, so that the best accuracy is 0.933."""
    truth = np.arange(LABELS + m) % 2
    noise = np.random.default_rng(0).normal(size=(LABELS + m, d))
    return noise + (truth[:, None] - 0.5) * 3 / d**0.5, truth


def prepare(name: str, truth: np.ndarray) -> tuple[BaseEstimator, np.ndarray]:
    """The learner at its defaults, and targets with all but the first labels hidden."""
    learner = getattr(learners, name)()
    if "random_state" in learner.get_params():
        learner.set_params(random_state=0)
    hidden = -1 if is_classifier(learner) else np.nan
    return learner, np.where(np.arange(len(truth)) < LABELS, truth, hidden)


def accuracy(predicted: np.ndarray, truth: np.ndarray) -> float:
    """Accuracy on the unlabelled rows. A regressor's estimates are rounded to a class."""
    return float(np.mean((predicted[LABELS:] > 0.5) == truth[LABELS:]))


def fit_and_predict(name: str, data: str, X: np.ndarray, truth: np.ndarray) -> Row:
    learner, y = prepare(name, truth)
    fitting = best_time(lambda: learner.fit(X, y), repeats=2)
    predicting = best_time(lambda: learner.predict(X), repeats=2)
    score = accuracy(learner.transduction_, truth)
    note = f"predict {predicting * 1000:.1f} ms; accuracy {score:.3f}"
    return Row(f"`{name}`, {data}", fitting, note=note)


def against_peer(name: str, m: int, peer_seconds: float) -> Row:
    X, truth = two_gaussians(m)
    learner, y = prepare(name, truth)
    alone = accuracy(learner.fit(X[:LABELS], y[:LABELS]).predict(X), truth)
    seconds = best_time(lambda: learner.fit(X, y))
    peer = "over 60" if peer_seconds == 60 else peer_seconds
    note = (
        f"accuracy {accuracy(learner.transduction_, truth):.3f}, from {alone:.3f} on the labels "
        f"alone; RSSL took {peer} s, timed separately"
    )
    return Row(f"`{name}` against RSSL, m={m:,}", seconds, peer_seconds, note)


def at_scale(name: str) -> Row:
    seconds, megabytes = time_and_peak_megabytes(
        "from benchmarks.learners import *\n"
        "threadpool_limits(1)\n"
        "X, truth = two_gaussians(100_000)\n"
        f"learner, y = prepare({name!r}, truth)\n"
        "learner.fit(X, y).predict(X)"
    )
    note = f"peak {megabytes:,.0f} MB; start-up, fit and predict"
    return Row(f"`{name}`, m=100,000", seconds, note=note)


def run() -> Iterator[Row]:
    pixels, digit = load_digits(return_X_y=True)
    problems = {
        "m=200": two_gaussians(200),
        "m=2,000": two_gaussians(2000),
        "m=20,000": two_gaussians(20_000),
        "odd against even digits": (pixels, digit % 2),
    }
    with threadpool_limits(1):
        for case in PEER_TIMES:
            yield against_peer(*case)
        for name in NAMES:
            for data, (X, truth) in problems.items():
                yield fit_and_predict(name, data, X, truth)
        for name in GAUSSIAN:
            yield fit_and_predict(name, "m=2,000, d=784", *two_gaussians(2000, d=784))
    for name in NAMES:
        yield at_scale(name)
    X, truth = two_gaussians(100_000)
    _, y = prepare(NAMES[0], truth)
    folds = learners.LabelledKFold()
    yield Row("`LabelledKFold`, m=100,000", best_time(lambda: list(folds.split(X, y))))
