"""Verdicts on the claims of the paper's Section 6, from whatever runs are on record."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtrit

from sslgen.claims import Verdict, illustrated_if
from sslgen.training.records import Record
from sslgen.training.settings import SWITCHES, RunSettings
from sslgen.training.summaries import Condition, on_record, paired_difference

Records = Mapping[RunSettings, Record]

LEAST_SEEDS = 3
CONFIDENCE = 0.95
#: The gen-errors that the paper's text says each task "converges to around".
PLATEAUS = {"horse-ship": 0.25, "automobile-truck": 0.45, "mnist": 0.25}
AROUND = 0.25
PAIRS = ("horse-ship", "automobile-truck", "cat-dog")
TITLES = {pair: pair.replace("-", "–") for pair in PAIRS} | {
    "cat-dog-decay": "cat–dog with decay",
    "mnist": "MNIST",
}


@dataclass(frozen=True)
class SeedMean:
    """A mean over seeds, and the half-width of its t interval, infinite if they are too few."""

    mean: float
    margin: float

    @classmethod
    def of(cls, by_seed: Mapping[int, float]) -> Self:
        """Summarise one value for each seed."""
        values, count = np.array(list(by_seed.values())), len(by_seed)
        if count < LEAST_SEEDS:
            return cls(float(values.mean()) if count else math.nan, math.inf)
        quantile = stdtrit(count - 1, (1 + CONFIDENCE) / 2)
        return cls(float(values.mean()), float(quantile * values.std(ddof=1) / math.sqrt(count)))

    @property
    def sign(self) -> int:
        """1 or -1 if the interval lies on that side of zero, and otherwise 0."""
        return (self.mean > self.margin) - (self.mean < -self.margin)

    def __format__(self, spec: str) -> str:
        if math.isnan(self.mean):
            return "no value"
        margin = f" ± {self.margin:{spec.lstrip('+')}}" if math.isfinite(self.margin) else ""
        return f"{self.mean:{spec}}{margin}".replace("-", "−")


class Finding(NamedTuple):
    """A verdict, and the numbers behind it."""

    verdict: Verdict
    evidence: str


def _finding(conditions: Mapping[str, Condition], weigh: Callable[..., tuple[int, str]]) -> Finding:
    """Judge by ``weigh(*conditions)``: 1 for the claim, -1 against it, 0 for undecided."""
    if not conditions:
        return Finding(Verdict.NOT_RUN, "The runs that this needs are not on record.")
    support, numbers = weigh(*conditions.values())
    first = next(iter(conditions.values()))
    seeds = {label: condition.describe_seeds() for label, condition in conditions.items()}
    counted = "; ".join(f"{TITLES.get(label, label)}: {text}" for label, text in seeds.items())
    if len(set(seeds.values())) == 1:
        counted = first.describe_seeds() + " each" * (len(seeds) > 1)
    evidence = f"At {first.describe_scale()}, {numbers} ({counted})."
    if first.scale == "paper":
        return Finding((Verdict.FAILS, Verdict.INCONCLUSIVE, Verdict.HOLDS)[support + 1], evidence)
    # Narrow networks can illustrate a claim about full-size ones, but cannot settle it.
    against = " That goes against the claim, but only at this scale." if support < 0 else ""
    return Finding(illustrated_if(support > 0), evidence + against)


def trend(records: Records, protocol: str, task: str, quantity: str, sign: int) -> Finding:
    """Whether a quantity rises (``sign=1``) or falls (-1) from round 0 to the late rounds."""

    def weigh(condition: Condition) -> tuple[int, str]:
        if not condition.finished:
            return 0, "no run finished"
        name, spec = ("gen-error", ".3f") if quantity == "gen_error" else ("test accuracy", ".2%")
        start, end = (SeedMean.of(condition.by_seed(quantity, at)).mean for at in ([0], None))
        change = SeedMean.of(condition.change(quantity))
        numbers = f"the {name} goes from {start:{spec}} to {end:{spec}}, by {change:+{spec}}"
        return sign * change.sign, numbers.replace(" -", " −")

    return _finding(on_record(records, "main", protocol, labels=[task]), weigh)


def plateau(records: Records, protocol: str, task: str) -> Finding:
    """Whether the late gen-error at full size is within a quarter of the paper's value."""

    def weigh(condition: Condition) -> tuple[int, str]:
        level, stated = SeedMean.of(condition.by_seed("gen_error")), PLATEAUS[task]
        room = SeedMean(AROUND * stated - abs(level.mean - stated), level.margin)
        return room.sign, f"the late gen-error is {level:.3f}"

    if found := on_record(records, "main", protocol, labels=[task], scale="paper"):
        return _finding(found, weigh)
    return Finding(Verdict.NOT_RUN, "This needs full-size runs, and none is on record.")


def decay_slows_the_rise(records: Records, protocol: str) -> Finding:
    """Whether cat–dog's gen-error rises less with weight decay 0.0005 (Fig. 9(i))."""

    def weigh(without: Condition, decayed: Condition) -> tuple[int, str]:
        rises = without.change("gen_error"), decayed.change("gen_error")
        saving = SeedMean.of(paired_difference(*rises))
        first, second = map(SeedMean.of, rises)
        return saving.sign, (
            f"the gen-error's change is {first:+.3f} without decay and {second:+.3f} with it; "
            f"seed by seed, the first minus the second is {saving:+.3f}"
        )

    labels = ["cat-dog", "cat-dog-decay"]
    return _finding(on_record(records, "main", protocol, labels=labels), weigh)


def decay_raises_accuracy(records: Records, protocol: str) -> Finding:
    """Whether cat–dog's late test accuracy is higher with weight decay 0.0005 (Fig. 9(j))."""

    def weigh(without: Condition, decayed: Condition) -> tuple[int, str]:
        gain = late_difference(decayed, without, "test_accuracy")
        return gain.sign, f"late test accuracy with decay, minus that without, is {gain:+.2%}"

    labels = ["cat-dog", "cat-dog-decay"]
    return _finding(on_record(records, "main", protocol, labels=labels), weigh)


def decay_lowers_gen_error(records: Records, protocol: str) -> Finding:
    """Whether the late gen-error trends down along the list of weight decays (Fig. 9(k))."""

    def weigh(*conditions: Condition) -> tuple[int, str]:
        levels = [condition.by_seed("gen_error") for condition in conditions]
        slopes = {
            seed: float(np.polyfit(range(len(levels)), [level[seed] for level in levels], 1)[0])
            for seed in levels[0]
            if all(seed in level for level in levels)
        }
        slope = SeedMean.of(slopes)
        return -slope.sign, f"the late gen-error's mean change per step of decay is {slope:+.3f}"

    return _finding(on_record(records, "decay", protocol), weigh)


def whole_pool_is_worse(records: Records, protocol: str) -> Finding:
    """Whether using the whole pool gives a higher gen-error in the same rounds (Fig. 10)."""

    def weigh(subset: Condition, whole: Condition) -> tuple[int, str]:
        rounds = whole.late_rounds
        excess = late_difference(whole, subset, "gen_error", rounds)
        span = f"rounds {rounds[0]}–{rounds[-1]}" if len(rounds) > 1 else f"round {rounds[0]}"
        numbers = f"the whole pool's gen-error minus the subsets' is {excess:+.3f} in {span}"
        return excess.sign, numbers

    return _finding(on_record(records, "whole-pool", protocol), weigh)


def pairs_grow_harder(records: Records, protocol: str) -> Finding:
    """Whether test accuracy falls along the paper's easy, moderate and challenging pairs."""

    def weigh(easy: Condition, moderate: Condition, hard: Condition) -> tuple[int, str]:
        first = late_difference(easy, moderate, "test_accuracy")
        second = late_difference(moderate, hard, "test_accuracy")
        numbers = f"late test accuracy drops by {first:.1%} and then by {second:.1%}"
        return min(first.sign, second.sign), numbers

    return _finding(on_record(records, "main", protocol, labels=PAIRS), weigh)


def largest_switch(records: Records) -> Finding:
    """Whether one switch alone makes over half of the protocols' gap in late gen-error."""

    def weigh(written: Condition, released: Condition, *singles: Condition) -> tuple[int, str]:
        base = written.by_seed("gen_error")
        gaps = paired_difference(released.by_seed("gen_error"), base)
        gap = SeedMean.of(gaps)
        shifts = {
            switch: shift
            for switch, single in zip(SWITCHES, singles, strict=True)
            if (shift := paired_difference(single.by_seed("gen_error"), base))
        }
        if not gaps or not shifts:
            return 0, "too few runs finished"
        switch = max(shifts, key=lambda name: gap.mean * SeedMean.of(shifts[name]).mean)
        halves = {seed: value / 2 for seed, value in gaps.items()}
        beyond_half = SeedMean.of(paired_difference(shifts[switch], halves))
        support = gap.sign * beyond_half.sign
        # A switch whose runs diverged may be the one that matters.
        if any(len(single.finished) < LEAST_SEEDS for single in singles):
            support = max(support, 0)
        return support, (
            f"all four switches change the gen-error by {gap:+.3f}, and the one that goes "
            f"furthest that way alone is `{switch}`, with {SeedMean.of(shifts[switch]):+.3f}"
        )

    labels = ["as-written", "as-released", *SWITCHES]
    return _finding(on_record(records, "ablation", labels=labels), weigh)


def late_difference(
    first: Condition, second: Condition, quantity: str, rounds: Sequence[int] | None = None
) -> SeedMean:
    """First minus second, seed by seed, over these rounds or else the late ones."""
    return SeedMean.of(
        paired_difference(first.by_seed(quantity, rounds), second.by_seed(quantity, rounds))
    )
