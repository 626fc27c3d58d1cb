"""Cut simulations into batches and run them on an executor.

Neither the cut nor a batch's random stream depends on the executor, and answers are used in order.
That is why a seed gives the same numbers on any number of cores.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TypeVar

import joblib
import numpy as np

from sslgen.simulation.literal import LiteralSimulator
from sslgen.simulation.reduced import ReducedSimulator
from sslgen.simulation.results import Array, Moments, Runs
from sslgen.validation import integer_in_range

MAX_ROUNDS = 10_000
MAX_RUNS = 10**9
MAX_DRAWS = 10**12
MAX_DRAWS_PER_RUN = 10**10
"""A run cannot be split or interrupted, so this bounds the wait after Ctrl-C."""
MAX_IN_FLIGHT = 512

Simulator = LiteralSimulator | ReducedSimulator
Seed = int | np.random.Generator | np.random.SeedSequence | None
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Batch:
    """Some of the runs of the simulation at position ``owner`` in a call."""

    owner: int
    simulator: Simulator
    rounds: int
    runs: int
    seed: np.random.SeedSequence

    def moments(self) -> Moments:
        """Summarise each round as it ends. The arrays are indexed by round and quantity."""
        rounds = [Moments.of(np.array(outcome), axis=1) for outcome in self._play()]
        means, squares = [each.mean for each in rounds], [each.squares for each in rounds]
        return Moments(self.runs, np.array(means), np.array(squares))

    def outcomes(self) -> Array:
        """Keep everything, indexed by quantity, run and round."""
        return np.stack(list(self._play()), axis=-1)

    def _play(self) -> Iterator[Runs]:
        rng = np.random.Generator(np.random.SFC64(self.seed))
        return self.simulator.play(self.rounds, self.runs, rng)


def checked_size(simulators: Sequence[Simulator], rounds: int, runs: int) -> tuple[int, int]:
    """Return ``rounds`` and ``runs`` as ints, or raise ``ValueError`` if the job is too large."""
    rounds = integer_in_range("rounds", rounds, 0, MAX_ROUNDS)
    runs = integer_in_range("runs", runs, 2, MAX_RUNS)
    draws = [simulator.draws_per_run(rounds) for simulator in simulators]
    if max(draws, default=0) > MAX_DRAWS_PER_RUN:
        raise ValueError(
            f"one run needs {max(draws):.3g} random draws, and the limit is "
            f"{MAX_DRAWS_PER_RUN:.0e}: lower m or rounds, or use sslgen.theory"
        )
    if runs * sum(draws) > MAX_DRAWS:
        raise ValueError(
            f"this simulation needs {runs * sum(draws):.3g} random draws, and the limit is "
            f"{MAX_DRAWS:.0e}: lower runs, m or rounds, or use sslgen.theory"
        )
    return rounds, runs


def cut(simulators: Sequence[Simulator], rounds: int, runs: int, rng: Seed) -> Iterator[Batch]:
    """Yield the batches of each simulation in turn, each with a stream of its own."""
    entropy = np.random.default_rng(rng).integers(2**63, size=2).tolist()
    for owner, simulator in enumerate(simulators):
        size = simulator.batch_size
        for start in range(0, runs, size):
            seed = np.random.SeedSequence(entropy, spawn_key=(owner, start))
            yield Batch(owner, simulator, rounds, min(size, runs - start), seed)


def run_in_order(
    task: Callable[[Batch], Answer], batches: Iterator[Batch], executor: Executor | None
) -> Generator[tuple[int, Answer], None, None]:
    """Yield each batch's owner and answer. ``Executor.map`` would queue every batch at once."""
    pending: deque[tuple[int, Future[Answer]]] = deque()
    with nullcontext(executor) if executor else ThreadPoolExecutor(joblib.cpu_count()) as pool:
        try:
            for batch in batches:
                pending.append((batch.owner, pool.submit(task, batch)))
                if len(pending) == MAX_IN_FLIGHT:
                    owner, future = pending.popleft()
                    yield owner, future.result()
            while pending:
                owner, future = pending.popleft()
                yield owner, future.result()
        finally:
            for _, future in pending:
                future.cancel()
