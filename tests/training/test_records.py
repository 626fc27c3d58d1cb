import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sslgen.files import atomic_write
from sslgen.training import (
    Record,
    RecordError,
    RoundResult,
    RunSettings,
    planned_settings,
    read_record,
    read_records,
    record_path,
    write_record,
)

SHIPPED = Path(__file__).parents[2] / "book" / "records"
ROUND = RoundResult(
    test_loss=0.75,
    test_accuracy=0.8,
    train_loss=0.25,
    train_accuracy=0.9,
    pseudo_label_accuracy=None,
    epoch=3,
)
RECORD = Record(
    settings=RunSettings(classes=("chat", "chien é"), rounds=2),
    diverged=False,
    rounds=(ROUND, replace(ROUND, pseudo_label_accuracy=0.7)),
    confusion=((4, 1), (1, 4)),
    data_digest="abc",
    versions={"sslgen": "0"},
    device="CPU",
    precision="float32",
    seconds=1.5,
    finished="2022-01-01T00:00:00+00:00",
)


@pytest.mark.parametrize(
    "record", [RECORD, replace(RECORD, diverged=True, rounds=(), confusion=())]
)
def test_a_record_survives_the_disk(tmp_path, record):
    assert write_record(tmp_path / "new", record) == record_path(tmp_path / "new", record.settings)
    (tmp_path / "new" / "._stray.json").write_bytes(b"\0")
    assert read_records(tmp_path / "new") == {record.settings: record}


def test_curves_have_gaps_where_a_run_has_no_value():
    diverged = replace(RECORD, settings=replace(RECORD.settings, rounds=3), diverged=True)
    np.testing.assert_equal(diverged.curve("gen_error"), [0.5, 0.5, np.nan])
    np.testing.assert_equal(diverged.curve("pseudo_label_accuracy"), [np.nan, 0.7, np.nan])
    with pytest.raises(ValueError, match="gen_error, test_loss"):
        diverged.curve("loss")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda c: c.pop("device"), "device"),
        (lambda c: c["settings"].pop("seed"), "seed"),
        (lambda c: c["settings"].update(rounds=3), "2 of 3 rounds"),
        (lambda c: c["rounds"]["test_loss"].pop(), "damaged"),
        (lambda c: c["rounds"].update(test_loss=[1, float("nan")]), "test_loss"),
        (lambda c: c["rounds"].update(test_accuracy=[1, 80]), "test_accuracy"),
        (lambda c: c["confusion"].pop(), "square"),
        (lambda c: c.update(format=2), "Upgrade"),
    ],
)
def test_a_damaged_record_is_named_with_its_fault(tmp_path, damage, cause):
    path = write_record(tmp_path, RECORD)
    content = json.loads(path.read_text())
    damage(content)
    path.write_text(json.dumps(content))
    with pytest.raises(RecordError, match=cause) as caught:
        read_records(tmp_path)
    assert path.name in str(caught.value)


@given(share=st.floats(0, 0.99), ending=st.sampled_from([b"", b"\xff\x00", b"]"]))
def test_a_truncated_record_is_never_read(tmp_path_factory, share, ending):
    path = write_record(tmp_path_factory.mktemp("records"), RECORD)
    content = path.read_bytes()
    path.write_bytes(content[: int(share * len(content))] + ending)
    with pytest.raises(RecordError, match="delete it"):
        read_record(path)


def test_an_interrupted_write_leaves_the_old_file_alone(tmp_path):
    path = write_record(tmp_path, RECORD)
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"{")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert read_record(path) == RECORD


def test_the_shipped_records_are_planned_runs_and_cover_the_cpu_sets():
    shipped = read_records(SHIPPED)
    on_cpu = {*planned_settings("laptop"), *planned_settings("desktop")}
    assert on_cpu <= set(shipped) <= on_cpu | set(planned_settings("paper"))
    assert set(SHIPPED.glob("*.json")) == {record_path(SHIPPED, run) for run in shipped}


def test_reading_records_loads_no_torch():
    program = (
        "import sys; from sslgen.training import read_records; "
        "read_records(sys.argv[1]); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program, SHIPPED], check=False).returncode == 0
