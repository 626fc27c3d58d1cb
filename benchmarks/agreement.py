"""Do the fast path and float32 agree within seed noise? python -m benchmarks.agreement DEVICE"""

import sys
from dataclasses import replace

import numpy as np

from sslgen.training import RunSettings, planned_settings, train_many
from sslgen.training.datasets import load_dataset

SEEDS = 5


def compare(device: str) -> None:
    """Print the last round's mean and standard deviation over seeds, on horse–ship."""
    settings = RunSettings(classes=("horse", "ship"), rounds=2, epochs=(60, 2))
    if device == "cpu":
        settings = replace(planned_settings("laptop")[0], rounds=2)
    data = load_dataset(settings.dataset, settings.classes)
    for fast in (True, False):
        jobs = [(replace(settings, seed=seed), data) for seed in range(SEEDS)]
        records = list(train_many(jobs, device=device, fast=fast))
        for quantity in ("test_accuracy", "gen_error"):
            values = np.array([record.curve(quantity)[-1] for record in records])
            print(f"fast={fast}: {quantity} {values.mean():.3f} ± {values.std(ddof=1):.3f}")


if __name__ == "__main__":
    compare(sys.argv[1])
