"""Run the benchmarks and print Markdown tables: python -m benchmarks [NAME ...]."""

import importlib
import sys

NAMES = [
    "theory",
    "bounds",
    "simulation",
    "survey",
    "learners",
    "training_data",
    "training",
    "commands",
]


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


for name in sys.argv[1:] or NAMES:
    print(f"\n## {name.capitalize()}\n\n| Case | Time | Speed-up | Note |\n|---|---|---|---|")
    for row in importlib.import_module(f"benchmarks.{name}").run():
        ratio = f"{row.baseline / row.seconds:,.1f}×" if row.baseline else ""
        print(f"| {row.case} | {duration(row.seconds)} | {ratio} | {row.note} |", flush=True)
