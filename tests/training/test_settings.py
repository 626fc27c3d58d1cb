from dataclasses import fields, replace

import pytest

from sslgen.training import RunSettings, planned_runs, planned_settings
from sslgen.training.experiments import EXPERIMENTS, SCALES, TASKS
from sslgen.training.settings import SWITCHES


def differences(first: RunSettings, second: RunSettings) -> set[str]:
    return {f.name for f in fields(first) if getattr(first, f.name) != getattr(second, f.name)}


@pytest.mark.parametrize(
    "change",
    [
        {"dataset": "some/path"},
        {"classes": "cat"},
        {"classes": ("cat",)},
        {"classes": ("cat", "cat")},
        {"epochs": 20},
        {"epochs": (20, 0)},
        {"batch_size": 63},
        {"pool": 100},
        {"learning_rate": float("nan")},
        {"seed": -1},
        {"augment": "no"},
        {"select": "best"},
    ],
    ids=str,
)
def test_bad_settings_are_refused_by_name(change):
    with pytest.raises(ValueError, match=f"^{next(iter(change))} must"):
        RunSettings(**change)


def test_equal_settings_share_a_name_however_they_are_spelt():
    odd = RunSettings(classes=["cat", "dog"], labelled=5e2, weight_decay=0, epochs=[3.0])
    assert odd.name == RunSettings(classes=("cat", "dog"), epochs=(3,)).name


def test_names_stay_as_they_are_in_existing_folders():
    name = RunSettings(classes=("horse", "ship")).name
    assert name == "cifar10-horse-ship_as-written_w64_s0_e01a24516468"


def test_a_protocol_is_its_four_switches():
    released = RunSettings().under("as-released")
    assert differences(RunSettings(), released) == set(SWITCHES)
    assert replace(released, select="last").protocol == "mixed"
    with pytest.raises(ValueError, match="as-written, as-released"):
        released.under("as-printed")


def test_every_planned_run_has_a_file_of_its_own():
    runs = [settings for scale in SCALES for settings in planned_settings(scale)]
    assert len({settings.name for settings in runs}) == len(runs)


@pytest.mark.parametrize("scale", SCALES)
def test_the_main_panels_come_first_and_as_written_first_of_all(scale):
    runs = planned_runs(scale)
    assert tuple(dict.fromkeys(run.experiment for run in runs)) == EXPERIMENTS
    assert [(run.label, run.settings.protocol) for run in runs[:30:3]] == [
        (task, protocol) for protocol in ("as-written", "as-released") for task in TASKS
    ]
    assert len({run.settings.classes for run in planned_runs(scale, "pairs")}) == 45


@pytest.mark.parametrize("scale", SCALES)
def test_the_ablation_changes_one_switch_at_a_time(scale):
    runs = {r.label: r.settings for r in planned_runs(scale, "ablation") if r.settings.seed == 0}
    for switch in SWITCHES:
        assert differences(runs["as-written"], runs[switch]) == {switch}
    assert set(runs.values()) & set(planned_settings(scale, "main")) == {
        runs["as-written"],
        runs["as-released"],
    }


def test_unknown_sets_are_refused():
    with pytest.raises(ValueError, match="laptop, desktop, paper"):
        planned_runs("huge")
    with pytest.raises(ValueError, match="main, decay"):
        planned_runs("paper", "figure-9")
