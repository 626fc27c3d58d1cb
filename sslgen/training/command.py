"""``sslgen train``: one condition over some seeds, or whatever a named set lacks."""

import argparse
import re
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from sslgen.training.datasets import NAMED_DATASETS, Dataset, load_dataset
from sslgen.training.experiments import EXPERIMENTS, SCALES, planned_settings
from sslgen.training.records import Record
from sslgen.training.runs import DEFAULT_SHARING
from sslgen.training.settings import PROTOCOLS, SWITCHES, RunSettings
from sslgen.training.summaries import Condition
from sslgen.training.sweeps import finished_runs, sweep

# Small enough for a few minutes on one core; the paper's sizes are in the named sets.
_MODEST: dict[str, Any] = {"width": 16, "rounds": 6, "epochs": (30, 5)}
_NUMBERS = {
    "width": (int, "channels of the first stage (default 16; the paper has 64)"),
    "labelled": (int, "images that keep their labels (default a tenth, at most 500)"),
    "pool": (int, "images in the unlabelled pool (default all the rest)"),
    "per_round": (int, "images drawn from the pool each round (default at most 2500)"),
    "rounds": (int, "rounds, counting the supervised round 0 (default 6)"),
    "first_batch_size": (int, "batch size in round 0 (default 64)"),
    "batch_size": (int, "batch size in later rounds, half of it labelled (default 64)"),
    "learning_rate": (float, "constant learning rate (default 0.05, or 0.001 for adam)"),
    "momentum": (float, "momentum, or Adam's first beta (default 0.9)"),
    "weight_decay": (float, "weight decay (default 0)"),
}
_RUN_OPTIONS = {field.name for field in fields(RunSettings)} | {"seeds", "protocol"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "data",
        nargs="?",
        metavar="DATA",
        help="cifar10, mnist, digits, an .npz file, or a folder with a subfolder for each class",
    )
    what.add_argument("--set", choices=SCALES, help="train whatever this named set lacks")
    parser.add_argument("--experiment", choices=EXPERIMENTS, help="only this part of the set")
    parser.add_argument(
        "--out", type=Path, default=Path("runs"), metavar="DIR", help="records (default runs)"
    )
    parser.add_argument("--dry-run", action="store_true", help="list the missing runs and stop")

    group = parser.add_argument_group("settings of a run on DATA")
    add = partial(group.add_argument, default=argparse.SUPPRESS)
    add("--classes", nargs="+", metavar="NAME", help="classes to keep (default all)")
    add("--seeds", nargs="+", type=int, metavar="N", help="one run for each (default 0)")
    add("--network", choices=("resnet10", "resnet6"), help="default resnet6 for digits and MNIST")
    add("--epochs", nargs="+", type=int, metavar="N", help="by round; the last repeats (30 5)")
    add("--optimiser", choices=("sgd", "adam"), help="default sgd")
    for name, (kind, meaning) in _NUMBERS.items():
        add(_flag(name), type=kind, metavar="N" if kind is int else "X", help=meaning)
    add("--augment", action=argparse.BooleanOptionalAction, help="crop and flip (on for cifar10)")
    add("--protocol", choices=PROTOCOLS, help="sets the four switches below (default as-written)")
    for switch in SWITCHES:
        choices = [values[switch] for values in PROTOCOLS.values()]
        add(_flag(switch), choices=choices, help="as written, or as released")

    add = partial(parser.add_argument_group("where to train").add_argument, default=None)
    add("--device", help="cpu, cuda or cuda:N (default cpu, or cuda for the paper set)")
    add("--workers", type=int, metavar="N", help="local CPU processes (default fills the cores)")
    add("--threads", type=int, default=1, metavar="N", help="threads of a CPU run (default 1)")
    add(
        "--sharing",
        type=int,
        default=DEFAULT_SHARING,
        metavar="N",
        help="runs at once on a GPU (default %(default)s)",
    )
    add("--scheduler", metavar="ADDRESS", help="train on this Dask scheduler's workers")
    add("--worker-folder", metavar="DIR", help="where Dask workers keep checkpoints")


def run(arguments: argparse.Namespace) -> None:
    """Train what the arguments describe, and print the results."""
    given = {name: value for name, value in vars(arguments).items() if name in _RUN_OPTIONS}
    if arguments.set and given:
        raise ValueError(f"A named set fixes its settings, so drop {_flag(next(iter(given)))}.")
    if arguments.experiment and not arguments.set:
        raise ValueError("--experiment chooses part of a named set, so it needs --set.")
    if arguments.worker_folder and not arguments.scheduler:
        raise ValueError("--worker-folder is for Dask workers, so it needs --scheduler.")
    say = partial(print, flush=True)

    if arguments.set:
        runs, own_data = planned_settings(arguments.set, arguments.experiment), None
    else:
        data = load_dataset(arguments.data, given.pop("classes", None))
        runs = _runs_on(arguments.data, data, given)
        own_data = None if arguments.data in NAMED_DATASETS else data
        if hasattr(arguments, "classes"):
            runs = [replace(settings, classes=data.classes) for settings in runs]
        shown = asdict(runs[0]) | {"classes": data.classes, "seed": [each.seed for each in runs]}
        say(f"{data}\n{', '.join(f'{name}={value}' for name, value in shown.items())}")

    if arguments.dry_run:
        finished = finished_runs(runs, arguments.out, own_data)
        missing = [settings.name for settings in runs if settings not in finished]
        say(*missing, f"{arguments.out} lacks {len(missing)} of {len(runs)} runs.", sep="\n")
        return
    with _dask_executor(arguments.scheduler) as executor:
        records = sweep(
            runs,
            arguments.out,
            data=own_data,
            device=arguments.device or ("cuda" if arguments.set == "paper" else "cpu"),
            executor=executor,
            worker_folder=arguments.worker_folder,
            workers=arguments.workers,
            threads=arguments.threads,
            sharing=arguments.sharing,
            report=say,
        )
    if not arguments.set:
        say(_rounds_table(list(records.values())))
    diverged = sum(record.diverged for record in records.values())
    say(f"Records in {arguments.out}: {len(records)}, of which {diverged} diverged.")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _runs_on(source: str, data: Dataset, given: dict[str, Any]) -> list[RunSettings]:
    """One run for each seed, with defaults that fit the data."""
    name = source
    if source not in NAMED_DATASETS:
        # The digest keeps a changed folder from being answered with the old folder's records.
        stem = re.sub(r"\W+", "-", Path(source).resolve().stem)
        name = f"{stem[:24]}-{data.digest[:12]}"
    seeds, protocol = given.pop("seeds", [0]), given.pop("protocol", "as-written")
    images = len(data.train_labels)
    labelled = given.get("labelled", max(min(500, images // 10), len(data.classes)))
    defaults: dict[str, Any] = {
        **_MODEST,
        "dataset": name,
        "network": "resnet6" if source in ("mnist", "digits") else "resnet10",
        # A flip can change the class of a character, an arrow or an X-ray.
        "augment": source == "cifar10",
        "labelled": labelled,
        "per_round": max(1, min(2500, given.get("pool", images - labelled))),
        "learning_rate": 0.001 if given.get("optimiser") == "adam" else 0.05,
    }
    return [RunSettings(**defaults | PROTOCOLS[protocol] | given, seed=seed) for seed in seeds]


@contextmanager
def _dask_executor(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise RuntimeError("--scheduler needs Dask: install sslgen's dask extra.") from error
    with Client(address, set_as_default=False) as client:
        print(f"The scheduler has {len(client.nthreads())} workers now.", flush=True)
        yield client.get_executor(pure=False)


def _rounds_table(records: list[Record]) -> str:
    condition = Condition(tuple(records))
    if not condition.finished:
        return "Every run diverged. Try a lower --learning-rate."
    quantities = (
        "gen_error",
        "test_loss",
        "train_loss",
        "test_accuracy",
        "pseudo_label_accuracy",
    )
    means = {quantity: condition.curves(quantity).mean(axis=0) for quantity in quantities}
    lines = [f"Mean of {condition.describe_seeds()}:", "  ".join(("round", *quantities))]
    for t in range(condition.settings.rounds):
        cells = (f"{values[t]:{len(name)}.4f}" for name, values in means.items())
        lines.append("  ".join((f"{t:5}", *cells)).replace("nan", "  -"))
    return "\n".join(lines)
