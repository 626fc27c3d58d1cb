"""Loading images, sweeping runs and reading their records."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.timing import Row, best_time
from sslgen import training
from sslgen.training import colours

RECORDS = Path(__file__).parents[1] / "book" / "records"


def plain_read(folder: Path) -> np.ndarray:
    files = sorted(folder.glob("*/*.jpg"))
    return np.stack([Image.open(file).convert("RGB").resize((32, 32)) for file in files])


def loading(scratch: Path) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    for count, side in ((2000, 32), (20_000, 32), (60, 2400)):
        folder = scratch / f"{count}"
        for number in range(count):
            (folder / f"{number % 2}").mkdir(parents=True, exist_ok=True)
            image = Image.fromarray(rng.integers(0, 256, (32, 32, 3), dtype=np.uint8))
            image.resize((side, side), Image.NEAREST).save(folder / f"{number % 2}/{number}.jpg")
        yield Row(
            f"load_dataset, {count:,} JPEGs of {side} px",
            best_time(partial(training.load_dataset, folder), 1),
            best_time(partial(plain_read, folder), 1),
            "against a plain Pillow loop, which neither splits nor removes repeats",
        )
    for count, classes in ((10_000, 10), (100_000, 1000)):
        images = rng.integers(0, 256, (count, 32, 32, 3), dtype=np.uint8)
        np.savez(scratch / "images.npz", x=images, y=np.arange(count) % classes)
        seconds = best_time(partial(training.load_dataset, scratch / "images.npz"), 1)
        yield Row(f"load_dataset, .npz of {count:,} images in {classes:,} classes", seconds)
    if "SSLGEN_DATA" in os.environ:
        for name, classes in (("cifar10", ["cat", "dog"]), ("cifar10", None), ("mnist", None)):
            seconds = best_time(partial(training.load_dataset, name, classes))
            yield Row(f"load_dataset, {name}, {len(classes or range(10))} classes", seconds)


def sweeping(scratch: Path) -> Iterator[Row]:
    run = training.RunSettings(
        dataset="digits", network="resnet6", width=16, augment=False,
        labelled=100, per_round=1000, rounds=8, epochs=(60, 4),
    )  # fmt: skip
    runs = [replace(run, seed=seed) for seed in range(4)]
    data = training.load_dataset("digits")
    training.train(replace(run, rounds=1), data)
    one_by_one = best_time(lambda: [training.train(each, data) for each in runs], 1)
    sweep = partial(training.sweep, runs, scratch / "runs", data=data)
    note = "against one run after another, without checkpoints or start-up"
    yield Row("sweep, 4 short runs on every core", best_time(sweep, 1), one_by_one, note)
    yield Row("sweep, nothing missing", best_time(sweep))


def reading() -> Iterator[Row]:
    records = training.read_records(RECORDS)
    seconds = best_time(lambda: training.on_record(records, "pairs"))
    yield Row(f"on_record, 45 pairs among {len(records)} records", seconds)
    pairs = list(combinations("abcdefghij", 2))
    measures = [
        dict(zip(pairs, row, strict=True)) for row in np.random.default_rng(0).random((2, 45))
    ]
    yield Row("pair_correlation, 45 pairs", best_time(lambda: colours.pair_correlation(*measures)))


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from loading(Path(scratch))
        yield from sweeping(Path(scratch))
    yield from reading()
