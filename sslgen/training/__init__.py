"""Self-training of neural networks on images. Only training itself loads torch."""

from sslgen.training.experiments import PlannedRun, planned_runs, planned_settings
from sslgen.training.records import (
    Record,
    RecordError,
    RoundResult,
    read_record,
    read_records,
    record_path,
    write_record,
)
from sslgen.training.runs import check_device, train, train_many, train_module
from sslgen.training.settings import RunSettings

__all__ = [
    "PlannedRun",
    "Record",
    "RecordError",
    "RoundResult",
    "RunSettings",
    "check_device",
    "planned_runs",
    "planned_settings",
    "read_record",
    "read_records",
    "record_path",
    "train",
    "train_many",
    "train_module",
    "write_record",
]
