"""Self-training of neural networks on images. Only training itself loads torch."""

from sslgen.training.datasets import Dataset, load_dataset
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
from sslgen.training.summaries import Condition, on_record
from sslgen.training.sweeps import SweepError, sweep

__all__ = [
    "Condition",
    "Dataset",
    "PlannedRun",
    "Record",
    "RecordError",
    "RoundResult",
    "RunSettings",
    "SweepError",
    "check_device",
    "load_dataset",
    "on_record",
    "planned_runs",
    "planned_settings",
    "read_record",
    "read_records",
    "record_path",
    "sweep",
    "train",
    "train_many",
    "train_module",
    "write_record",
]
