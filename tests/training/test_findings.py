"""Summaries and verdicts, on made-up records whose answers are known."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy import stats

from sslgen.claims import Verdict
from sslgen.plots import training as draw
from sslgen.training import Condition, Record, RoundResult, findings, on_record, planned_runs
from sslgen.training.findings import SeedMean

WRITTEN = "as-written"


def made_up(run, start=1.0, late=0.5, accuracy=0.9, diverged=False):
    """Round 0 has one gen-error and an accuracy of 0.8; every later round has other values."""
    wobble = 0.001 * run.seed
    first = (start, 0.8, None)
    rows = [first, *[(late + wobble, accuracy + wobble, 0.9)] * (run.rounds - 1)]
    rounds = [
        RoundResult(
            test_loss=0.1 + gap,
            train_loss=0.1,
            test_accuracy=right,
            train_accuracy=1.0,
            pseudo_label_accuracy=pseudo,
            epoch=1,
        )
        for gap, right, pseudo in rows[: 1 if diverged else None]
    ]
    described = dict.fromkeys(("data_digest", "device", "precision", "finished"), "")
    return Record(
        settings=run,
        diverged=diverged,
        rounds=tuple(rounds),
        confusion=((9, 1), (2, 8)),
        versions={},
        seconds=0.0,
        **described,
    )


def recorded(scale, experiment, outcome=lambda run: {}, keep=lambda run: True):
    planned = filter(keep, planned_runs(scale, experiment))
    return {run.settings: made_up(run.settings, **outcome(run)) for run in planned}


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.integers(-50, 50), min_size=3, max_size=8, unique=True))
def test_the_interval_is_that_of_a_t_test(values):
    estimate, test = SeedMean.of(dict(enumerate(values))), stats.ttest_1samp(values, 0)
    interval = estimate.mean - estimate.margin, estimate.mean + estimate.margin
    assert interval == pytest.approx(tuple(test.confidence_interval()), abs=1e-9)
    assert estimate.sign == np.sign(test.statistic) * (test.pvalue < 0.05)


def test_too_few_seeds_decide_nothing():
    assert SeedMean.of({0: 5.0, 1: 5.0}) == SeedMean(5.0, math.inf)
    assert SeedMean.of({0: 5.0, 1: 5.0}).sign == SeedMean.of({}).sign == 0
    assert f"{SeedMean(-0.5, 0.25):+.2f}, {SeedMean.of({0: 1}):.1f}" == "−0.50 ± 0.25, 1.0"


def test_the_largest_scale_is_chosen_and_scales_are_never_mixed():
    records = recorded("laptop", None)
    records |= recorded("paper", "main", keep=lambda run: run.settings.seed == 1)
    (horse_ship,) = on_record(records, "main", WRITTEN, labels=["horse-ship"]).values()
    assert (horse_ship.scale, horse_ship.describe_seeds()) == ("paper", "1 seed")
    assert horse_ship.late_rounds == range(40, 50)
    assert {each.scale for each in on_record(records, "decay", WRITTEN).values()} == {"laptop"}
    assert on_record(records, "decay", WRITTEN, scale="paper") == {}
    records |= recorded("desktop", None)
    assert {each.scale for each in on_record(records, "decay", WRITTEN).values()} == {"desktop"}
    assert on_record(records, "main", WRITTEN, labels=["horse-ship"])["horse-ship"] == horse_ship
    with pytest.raises(ValueError, match="has the labels"):
        on_record(records, "main", WRITTEN, labels=["cat-frog"])
    with pytest.raises(ValueError, match="differ in their seed alone"):
        on_record(records, "main")


def test_a_run_that_predicts_one_class_is_counted_and_stays_in_the_means():
    run = planned_runs("paper")[0].settings
    tables = [((9, 1), (10, 0)), ((10, 0), (10, 0)), ((9, 1), (0, 0))]
    records = [
        replace(made_up(replace(run, seed=seed)), confusion=table)
        for seed, table in enumerate(tables)
    ]
    assert [record.collapsed for record in records] == [False, True, False]
    condition = Condition(tuple(records))
    assert condition.describe_seeds() == "3 seeds, 1 collapsed"
    assert list(condition.change("gen_error")) == [0, 1, 2]
    axes = Figure().subplots()
    draw.draw_late_means(axes, {"a": condition}, "gen_error")
    assert axes.get_xticklabels()[0].get_text().split() == ["a", "1", "collapsed"]


def test_diverged_runs_are_counted_and_kept_out_of_the_means():
    run = planned_runs("paper")[0].settings
    records = made_up(run), made_up(replace(run, seed=1), start=9.0, diverged=True)
    condition = Condition(records, "paper")
    assert condition.describe_seeds() == "1 seed, and 1 that diverged"
    assert condition.change("gen_error") == {0: pytest.approx(-0.5)}
    figure = draw.protocol_panels({"a": condition, "b": Condition(records[1:]), "c": None}, 0.25)
    some, none, absent = figure.axes[:3]
    assert "1 that diverged" in some.get_title("left")
    np.testing.assert_allclose(some.lines[0].get_ydata(), [1.0] + [0.5] * 49)
    assert [axes.texts[0].get_text() for axes in (none, absent)] == [
        "every run diverged",
        "not on record",
    ]


def last_seed_diverges(run):
    return {"diverged": run.settings.seed == 2}


@pytest.mark.parametrize(
    ("records", "verdict"),
    [
        (recorded("paper", "main"), Verdict.HOLDS),
        (recorded("paper", "main", lambda run: {"late": 2.0}), Verdict.FAILS),
        (recorded("paper", "main", lambda run: {"late": 0.999}), Verdict.INCONCLUSIVE),
        (recorded("paper", "main", last_seed_diverges), Verdict.INCONCLUSIVE),
        (recorded("paper", "main", lambda run: {"diverged": True}), Verdict.INCONCLUSIVE),
        (recorded("laptop", "main"), Verdict.ILLUSTRATED),
        (recorded("desktop", "main"), Verdict.ILLUSTRATED),
        (recorded("laptop", "main", lambda run: {"late": 2.0}), Verdict.INCONCLUSIVE),
        ({}, Verdict.NOT_RUN),
    ],
)
def test_only_three_full_size_seeds_settle_a_trend(records, verdict):
    assert findings.trend(records, WRITTEN, "horse-ship", "gen_error", -1).verdict == verdict


@pytest.mark.parametrize(
    ("scale", "late", "verdict"),
    [
        ("paper", 0.29, Verdict.HOLDS),
        ("paper", 0.15, Verdict.FAILS),
        ("paper", 0.3115, Verdict.INCONCLUSIVE),
        ("laptop", 0.25, Verdict.NOT_RUN),
    ],
)
def test_a_plateau_is_judged_at_full_size(scale, late, verdict):
    records = recorded(scale, "main", lambda run: {"late": late})
    assert findings.plateau(records, WRITTEN, "mnist").verdict == verdict


def decay(run):
    return 100 * run.settings.weight_decay


@pytest.mark.parametrize(("sign", "verdict"), [(1, Verdict.HOLDS), (-1, Verdict.FAILS)])
@pytest.mark.parametrize(
    ("find", "experiment", "field", "effect"),
    [
        (findings.decay_slows_the_rise, "main", "late", lambda run: -decay(run)),
        (findings.decay_raises_accuracy, "main", "accuracy", decay),
        (findings.decay_lowers_gen_error, "decay", "late", lambda run: -decay(run)),
        (findings.whole_pool_is_worse, "whole-pool", "late", lambda run: run.label != "subset"),
        (
            findings.pairs_grow_harder,
            "main",
            "accuracy",
            lambda run: ("horse" in run.label) - ("cat" in run.label),
        ),
    ],
)
def test_each_comparison_points_the_right_way(find, experiment, field, effect, sign, verdict):
    records = recorded("paper", experiment, lambda run: {field: 0.5 + sign * effect(run) / 4})
    assert find(records, WRITTEN).verdict == verdict


@pytest.mark.parametrize(("share", "verdict"), [(0.8, Verdict.HOLDS), (0.3, Verdict.FAILS)])
def test_the_switch_that_matters_is_named(share, verdict):
    shifts = {"as-released": -0.4, "normalisation": -0.4 * share, "select": 0.9}
    records = recorded("paper", "ablation", lambda run: {"late": 1 + shifts.get(run.label, 0)})
    finding = findings.largest_switch(records)
    assert finding.verdict == verdict
    assert "alone is `normalisation`" in finding.evidence
