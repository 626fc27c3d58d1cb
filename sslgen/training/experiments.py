"""The named sets of runs behind Section 6 of He, Yan and Tan (2022), at three scales."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from sslgen.training.benchmark_files import CIFAR10_CLASSES
from sslgen.training.settings import PROTOCOLS, SWITCHES, RunSettings

#: Smallest first.
SCALES = ("laptop", "desktop", "paper")
EXPERIMENTS = ("main", "decay", "whole-pool", "ablation", "pairs")
SEEDS = (0, 1, 2)
#: The paper names 0 and 0.0005 only; the other two are ours.
WEIGHT_DECAYS = (0.0, 0.0001, 0.0005, 0.002)

_MNIST = {"dataset": "mnist", "network": "resnet6", "augment": False}
_TASKS: dict[str, dict[str, Any]] = {
    "horse-ship": {"classes": ("horse", "ship")},
    "automobile-truck": {"classes": ("automobile", "truck")},
    "cat-dog": {"classes": ("cat", "dog")},
    "cat-dog-decay": {"classes": ("cat", "dog"), "weight_decay": 0.0005},
    "mnist": {**_MNIST, "labelled": 1000, "pool": 50_000},
}
TASKS = tuple(_TASKS)

# Where the released scripts and the run names in their plotting script depart from the text.
_ADAM = {"optimiser": "adam", "learning_rate": 0.001}
_DOUBLED = {"labelled": 1000, "per_round": 5000}
_RELEASED: dict[str, dict[str, Any]] = {
    "horse-ship": {**_ADAM, "epochs": (100, 50, 25, 20)},
    "automobile-truck": {},
    "cat-dog": _DOUBLED,
    "cat-dog-decay": _DOUBLED,
    "mnist": {**_ADAM, "epochs": (200, 100, 50, 25, 20), "batch_size": 128, "per_round": 5000},
}


@dataclass(frozen=True)
class PlannedRun:
    """A run's place in the book.

    Attributes
    ----------
    scale, experiment
        One of ``SCALES``, and one of ``EXPERIMENTS``.
    label
        What varies within the experiment: a task (``main``), a weight decay (``decay``),
        ``"subset"`` or ``"whole-pool"``, a protocol or the one changed switch (``ablation``),
        or two classes joined by a hyphen (``pairs``).
    settings
        What to train. Experiments share runs, so the same settings can appear more than once.
    """

    scale: str
    experiment: str
    label: str
    settings: RunSettings


def _task(task: str, protocol: str, scale: str) -> RunSettings:
    changes = _RELEASED[task] if protocol == "as-released" else {}
    settings = RunSettings(**_TASKS[task] | changes).under(protocol)
    if scale == "paper":
        return settings
    if scale == "desktop":
        # Round 0 and an ordinary later round keep their length, so the network overfits as a
        # full-size one does, and `select` has epochs to choose from.
        return replace(
            settings, width=8, rounds=6, epochs=(settings.epochs[0], settings.epochs[-1])
        )
    # Round 0 takes 240 steps on either data set. MNIST gets ResNet-10 too, since so narrow and
    # brief a ResNet-6 swings between 50% and 85% test accuracy from one round to the next.
    return replace(
        settings,
        network="resnet10",
        width=8,
        rounds=8,
        epochs=(15 if task == "mnist" else 30, 1),
        per_round=settings.per_round * 2 // 5,
    )


def _conditions(scale: str) -> Iterator[tuple[str, str, RunSettings]]:
    """Each experiment, label and settings at seed 0, most important first."""
    for protocol in PROTOCOLS:
        for task in TASKS:
            yield "main", task, _task(task, protocol, scale)
    for protocol in PROTOCOLS:
        cat_dog = _task("cat-dog", protocol, scale)
        for decay in WEIGHT_DECAYS:
            yield "decay", f"{decay:g}", replace(cat_dog, weight_decay=decay)
    for protocol in PROTOCOLS:
        subset = _task("horse-ship", protocol, scale)
        rounds = 10 if scale == "paper" else 3
        yield "whole-pool", "subset", subset
        yield "whole-pool", "whole-pool", replace(subset, per_round=9500, rounds=rounds)
    # On this pair the protocols differ in their four switches and in nothing else.
    written = _task("automobile-truck", "as-written", scale)
    for protocol in PROTOCOLS:
        yield "ablation", protocol, written.under(protocol)
    for switch in SWITCHES:
        yield "ablation", switch, replace(written, **{switch: PROTOCOLS["as-released"][switch]})
    narrow = {
        "laptop": replace(written, rounds=2),
        "desktop": replace(written, rounds=2, epochs=(100, 5)),
        "paper": replace(written, width=16, rounds=10, epochs=(300, 20)),
    }[scale]
    for pair in combinations(CIFAR10_CLASSES, 2):
        yield "pairs", "-".join(pair), replace(narrow, classes=pair)


def planned_runs(scale: str, experiment: str | None = None) -> list[PlannedRun]:
    """The runs of one experiment, or of all, most important first.

    Each condition has three seeds, except the 45 pairs, which have one each.

    Examples
    --------
    >>> first = planned_runs("paper", "main")[0]
    >>> first.label, first.settings.protocol, first.settings.rounds
    ('horse-ship', 'as-written', 50)
    """
    if scale not in SCALES:
        raise ValueError(f"scale must be one of {', '.join(SCALES)}, not {scale!r}")
    if experiment is not None and experiment not in EXPERIMENTS:
        raise ValueError(f"experiment must be one of {', '.join(EXPERIMENTS)}, not {experiment!r}")
    return [
        PlannedRun(scale, name, label, replace(settings, seed=seed))
        for name, label, settings in _conditions(scale)
        if experiment in (None, name)
        for seed in (SEEDS[:1] if name == "pairs" else SEEDS)
    ]


def planned_settings(scale: str, experiment: str | None = None) -> list[RunSettings]:
    """The distinct settings among :func:`planned_runs`, in the same order."""
    return list(dict.fromkeys(run.settings for run in planned_runs(scale, experiment)))
