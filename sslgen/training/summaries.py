"""Records gathered over seeds, at the largest scale on record. Nothing here loads torch."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sslgen.training.experiments import SCALES, planned_runs
from sslgen.training.records import Record
from sslgen.training.settings import RunSettings

LATE_ROUNDS = 10


@dataclass(frozen=True)
class Condition:
    """Runs that differ in their seed alone.

    Runs that diverged are counted, and are left out of every curve and mean. Runs that collapsed
    to one class are counted too, and stay in.

    Attributes
    ----------
    records
        One for each seed.
    scale
        The named set that they belong to, if any.
    """

    records: tuple[Record, ...]
    scale: str | None = None

    def __post_init__(self) -> None:
        settings = [record.settings for record in self.records]
        kinds = {replace(each, seed=0) for each in settings}
        if len(kinds) != 1 or len(set(settings)) < len(settings):
            raise ValueError("records must be one or more runs that differ in their seed alone")

    @property
    def settings(self) -> RunSettings:
        """The first run's settings."""
        return self.records[0].settings

    @property
    def finished(self) -> list[Record]:
        """The runs that did not diverge."""
        return [record for record in self.records if not record.diverged]

    @property
    def late_rounds(self) -> range:
        """The last ten rounds, as in the paper's Fig. 9(k), or the last half of a short run."""
        rounds = self.settings.rounds
        return range(rounds - min(LATE_ROUNDS, max(1, rounds // 2)), rounds)

    def curves(self, quantity: str) -> NDArray[np.float64]:
        """A row for each finished run and a column for each round. See :meth:`Record.curve`."""
        rows = [record.curve(quantity) for record in self.finished]
        return np.array(rows).reshape(len(rows), self.settings.rounds)

    def by_seed(self, quantity: str, rounds: Sequence[int] | None = None) -> dict[int, float]:
        """Each finished seed's mean over these rounds; by default, over the late rounds."""
        means = self.curves(quantity)[:, self.late_rounds if rounds is None else rounds].mean(1)
        seeds = (record.settings.seed for record in self.finished)
        return dict(zip(seeds, means.tolist(), strict=True))

    def change(self, quantity: str) -> dict[int, float]:
        """Each finished seed's mean over the late rounds, minus its value in round 0."""
        return paired_difference(self.by_seed(quantity), self.by_seed(quantity, [0]))

    def describe_seeds(self) -> str:
        """The count of runs, such as ``"3 seeds, 1 collapsed"`` or ``"2 of 2 diverged"``."""
        finished, diverged = len(self.finished), len(self.records) - len(self.finished)
        if not finished:
            return f"{diverged} of {diverged} diverged"
        text = f"{finished} seed{'s' * (finished > 1)}"
        if collapsed := sum(record.collapsed for record in self.records):
            text += f", {collapsed} collapsed"
        return f"{text}, and {diverged} that diverged" if diverged else text

    @property
    def scale_name(self) -> str:
        """The scale in words."""
        return "full size" if self.scale == "paper" else f"{self.scale or 'own'} scale"

    def describe_scale(self) -> str:
        """With its sizes, such as ``"full size (ResNet-10, width 64, 50 rounds)"``."""
        run = self.settings
        network = run.network.replace("resnet", "ResNet-")
        return f"{self.scale_name} ({network}, width {run.width}, {run.rounds} rounds)"


def paired_difference(first: Mapping[int, float], second: Mapping[int, float]) -> dict[int, float]:
    """First minus second, for the seeds that both have."""
    return {seed: first[seed] - second[seed] for seed in first if seed in second}


def on_record(
    records: Mapping[RunSettings, Record],
    experiment: str,
    protocol: str | None = None,
    *,
    labels: Sequence[str] | None = None,
    scale: str | None = None,
) -> dict[str, Condition]:
    """An experiment's conditions by label, at the largest scale that has a run of each.

    Scales are never mixed, so the conditions can be compared. If no scale has them all, the
    result is empty.

    Parameters
    ----------
    records
        What :func:`read_records` or :func:`sweep` returns.
    experiment, labels
        As in :class:`PlannedRun`. The default is every label of the experiment.
    protocol
        Needed by the experiments that are run under both protocols.
    scale
        Look at this scale only.
    """
    for candidate in [scale] if scale else reversed(SCALES):
        planned = defaultdict(list)
        for run in planned_runs(candidate, experiment):
            if protocol in (None, run.settings.protocol):
                planned[run.label].append(run.settings)
        if not planned or not planned.keys() >= set(labels or ()):
            raise ValueError(
                f"the experiment {experiment!r} under {protocol!r} has the labels "
                f"{list(planned)}, not {labels!r}"
            )
        found = {
            label: tuple(records[run] for run in planned[label] if run in records)
            for label in labels or planned
        }
        if all(found.values()):
            return {label: Condition(runs, candidate) for label, runs in found.items()}
    return {}
