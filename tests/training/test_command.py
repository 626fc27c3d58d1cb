"""``sslgen train``, as typed."""

import argparse
import sys

import numpy as np
import pytest
from PIL import Image

from sslgen.training import command, planned_settings, read_records

TINY = "--width 2 --rounds 2 --epochs 1 --workers 1"


@pytest.fixture
def train(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    # Folders that are there are used offline, so nothing here can start a download.
    monkeypatch.setenv("SSLGEN_DATA", str(tmp_path / "data"))
    for name in ("cifar-10-batches-bin", "mnist"):
        (tmp_path / "data" / name / "stray").mkdir(parents=True)

    def run(line):
        parser = argparse.ArgumentParser()
        command.add_arguments(parser)
        command.run(parser.parse_args(line.split()))
        return capsys.readouterr().out

    return run


def test_options_reach_the_records_and_a_second_call_trains_nothing(train):
    line = (
        f"digits --classes 8 3 --seeds 4 5 --protocol as-released --select last {TINY} "
        "--optimiser adam --weight-decay 5e-4 --labelled 100"
    )
    output = train(line)
    records = read_records("runs")
    assert sorted(run.seed for run in records) == [4, 5]
    for run in records:
        assert (run.classes, run.select, run.normalisation) == (("8", "3"), "last", "frozen")
        assert (run.learning_rate, run.weight_decay, run.per_round) == (0.001, 0.0005, 185)
    assert f"{np.mean([record.rounds[1].gen_error for record in records.values()]):.4f}" in output
    assert "2 of 2 runs are on record; training 0." in train(line)


def test_a_small_folder_trains_by_default_and_a_changed_one_trains_again(train, tmp_path):
    rng = np.random.default_rng(0)

    def add_image(label, number):
        (tmp_path / "pets" / label).mkdir(parents=True, exist_ok=True)
        pixels = rng.integers(0, 256, (10 + number, 12, 3), dtype=np.uint8)
        Image.fromarray(pixels).save(tmp_path / "pets" / label / f"{number}.png")

    for number in range(10):
        add_image(("cat", "dog")[number % 2], number)
    assert "8 training and 2 test images of 3×32×32" in train(f"pets {TINY}")
    assert "training 0." in train(f"./pets/ {TINY}")
    add_image("dog", 10)
    assert "training 1." in train(f"pets {TINY}")
    assert [run.protocol for run in read_records("runs")] == ["as-written"] * 2


def test_a_diverged_run_is_reported_not_raised(train):
    output = train("digits --classes 0 1 --learning-rate 1e6 --protocol as-released --width 2")
    assert "diverged in round 0" in output
    assert "of which 1 diverged" in output


def test_a_dry_run_lists_what_a_set_lacks(train):
    names = [run.name for run in planned_settings("paper", "decay")]
    *listed, total = train("--set paper --experiment decay --dry-run").splitlines()
    assert listed == names
    assert total == f"runs lacks {len(names)} of {len(names)} runs."


def test_a_set_trains_its_missing_runs(train, monkeypatch):
    train(f"digits --classes 0 1 {TINY}")
    (done,) = read_records("runs")
    planned = [done, done.under("as-released")]
    monkeypatch.setattr(command, "planned_settings", lambda *_: planned)
    assert "1 of 2 runs are on record; training 1." in train("--set laptop")
    assert set(read_records("runs")) == set(planned)


def test_a_scheduler_address_sends_runs_to_its_workers(train, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, processes=False, **options) as cluster:
        address = cluster.scheduler_address
        train(f"digits --classes 0 1 {TINY} --scheduler {address} --worker-folder {tmp_path}/far")
    assert len(read_records("runs")) == 1
    assert read_records("runs") == read_records("far")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cifar10 --classes cat dgo", "no class 'dgo'"),
        ("--set laptop", r"data_batch_1\.bin is missing.*SSLGEN_DATA"),
        ("digits --labelled 5000", r"5,?000.*1,?438|1,?438.*5,?000"),
        ("digits --device cuda:99", "cuda:99"),
        ("digits --rounds 0", "rounds must be a whole number"),
        ("digits --workers 0", "workers must be a whole number"),
        ("nowhere", "no data set, folder or file called 'nowhere'"),
        ("--set laptop --width 4", "drop --width"),
        ("digits --experiment main", "needs --set"),
        ("digits --worker-folder here", "needs --scheduler"),
        ("digits --scheduler tcp://127.0.0.1:1", "dask extra"),
    ],
)
def test_bad_input_is_explained(train, monkeypatch, line, message):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises((ValueError, OSError, RuntimeError), match=message):
        train(line)
    assert not read_records("runs")
