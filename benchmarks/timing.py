"""What every benchmark shares: a row of results, a timer and a memory gauge."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One measurement. ``baseline`` is the time of the same work done the ordinary way."""

    case: str
    seconds: float
    baseline: float | None = None
    note: str = ""


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall time of several calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def time_and_peak_megabytes(program: str) -> tuple[float, float]:
    """Wall time and peak resident memory of a program in a fresh interpreter, on Linux."""
    # ru_maxrss would carry over this process's peak; VmHWM starts afresh.
    report = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", program + report], text=True)
    return time.perf_counter() - start, int(output.split()[-1]) / 1000
