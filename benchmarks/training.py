"""Self-training against a plain PyTorch DataLoader loop, on the CPU and on a GPU if there is one.

The images are random: speed does not depend on what they show.
"""

import math
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.plain_training import PlainRun, plain_network
from benchmarks.timing import Row, best_time
from sslgen.training import (
    RunSettings,
    planned_settings,
    read_records,
    train,
    train_many,
    train_module,
    write_record,
)
from sslgen.training.datasets import Dataset
from sslgen.training.runs import DEFAULT_SHARING


def noise(train_count: int, test_count: int) -> Dataset:
    rng = np.random.default_rng(0)
    parts = []
    for count in (train_count, test_count):
        parts += [rng.integers(256, size=(count, 3, 32, 32), dtype=np.uint8), np.arange(count) % 2]
    return Dataset(*parts, ("a", "b"), "noise")


def against_plain_loop(case: str, settings: RunSettings, data: Dataset) -> Row:
    brief = replace(settings, labelled=64, rounds=1, epochs=(1,))
    PlainRun(brief, noise(64, 64), "cpu").run()
    record = train(brief, noise(64, 64), threads=2)
    plain = best_time(lambda: PlainRun(settings, data, "cpu").run(), repeats=1)
    tuned = best_time(lambda: train(settings, data, threads=2), repeats=2)
    return Row(case, tuned, plain, f"two threads each; {record.precision} against float32")


def on_cpu() -> Iterator[Row]:
    torch.set_num_threads(2)
    full = RunSettings(labelled=128, per_round=128, rounds=2, epochs=(3, 2))
    yield against_plain_loop("`train`, ResNet-10, 14 steps", full, noise(256, 128))
    narrow = RunSettings(width=8, labelled=512, per_round=1024, rounds=3, epochs=(8, 1))
    data = noise(2000, 2000)
    yield against_plain_loop("`train`, width 8, 128 steps", narrow, data)
    arrays = (data.train_images, data.train_labels, data.test_images, data.test_labels)
    seconds = best_time(lambda: train_module(plain_network(8), *arrays, narrow, threads=2), 1)
    yield Row("`train_module`, the same run with the plain network", seconds)


def bookkeeping() -> Iterator[Row]:
    yield Row("`planned_settings`, a whole scale", best_time(lambda: planned_settings("paper")))
    tiny = RunSettings(width=2, labelled=2, per_round=1, rounds=1, epochs=(1,))
    first = train(tiny, noise(4, 4))
    records = [
        replace(first, settings=replace(tiny, seed=seed, rounds=50), rounds=first.rounds * 50)
        for seed in range(200)
    ]
    with tempfile.TemporaryDirectory() as folder:
        seconds = best_time(lambda: [write_record(folder, record) for record in records], 1)
        yield Row("`write_record`, 200 records of 50 rounds", seconds)
        yield Row("`read_records`, the same", best_time(lambda: read_records(folder)))


def arithmetic_rate() -> float:
    """Floating-point operations a second in a large bfloat16 matrix product."""
    matrix = torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16)

    def multiply() -> None:
        for _ in range(10):
            matrix @ matrix
        torch.cuda.synchronize()

    return 10 * 2 * len(matrix) ** 3 / best_time(multiply)


def operations(images: int, backward: bool) -> int:
    with torch.device("meta"), FlopCounterMode(display=False) as counter:
        logits = plain_network(64)(torch.empty(images, 3, 32, 32))
        if backward:
            logits.sum().backward()
    return counter.get_total_flops()


def shared_epoch(settings: RunSettings, data: Dataset, sharing: int) -> float:
    """Seconds for an epoch of a late round, with its share of labelling, scoring and saving."""

    def seconds(rounds: int) -> float:
        runs = [replace(settings, seed=seed, rounds=rounds) for seed in range(sharing)]
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            jobs = ((run, data) for run in runs)
            records = list(train_many(jobs, device="cuda", folder=folder, sharing=sharing))
            elapsed = time.perf_counter() - start
        assert not any(record.diverged for record in records)
        return elapsed

    train(replace(settings, rounds=1), data, device="cuda")  # compiles
    return (seconds(4) - seconds(2)) / (sharing * 2 * settings.epochs[-1])


def plain_epoch(settings: RunSettings, data: Dataset) -> float:
    plain = PlainRun(settings, data, "cuda")
    loaders = plain.loaders(1)
    return best_time(lambda: plain.epoch(*loaders), repeats=3)


def on_gpu() -> Iterator[Row]:
    data, rate = noise(10_000, 2000), arithmetic_rate()
    # A low learning rate keeps frozen normalisation from diverging, and costs the same.
    written = RunSettings(epochs=(2, 1, 20), learning_rate=0.001)
    steps = math.ceil(written.per_round / (written.batch_size // 2))
    step_floor = operations(written.batch_size, backward=True) / rate
    card = f"{torch.cuda.get_device_name()}, {rate / 1e12:.0f} TFLOP/s"
    plain = plain_epoch(written, data) / steps
    for sharing in (1, DEFAULT_SHARING):
        step = shared_epoch(written, data, sharing) / steps
        note = f"{step / step_floor:.1f}× the arithmetic floor; {card}"
        yield Row(f"`as-written` step, {sharing} on the card", step, plain, note)
    released = written.under("as-released")
    predicted = written.per_round + len(data.test_labels)
    floor = steps * step_floor + operations(predicted, backward=False) / rate
    epoch = shared_epoch(released, data, DEFAULT_SHARING)
    note = f"{epoch / floor:.1f}× the arithmetic floor"
    case = f"`as-released` epoch, {DEFAULT_SHARING} on the card"
    yield Row(case, epoch, plain_epoch(released, data), note)


def run() -> Iterator[Row]:
    yield from on_cpu()
    yield from bookkeeping()
    if torch.cuda.is_available():
        yield from on_gpu()
