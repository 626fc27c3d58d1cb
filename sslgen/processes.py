"""Worker processes that never outlive the process that started them."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection


@contextmanager
def tied_pool(make_pool: Callable[..., Executor]) -> Iterator[Executor]:
    """A process pool whose workers stop at once when its owner fails, or even is killed."""
    lifeline, our_end = multiprocessing.Pipe(duplex=False)
    with our_end, lifeline, make_pool(initializer=_follow, initargs=(lifeline,)) as pool:
        try:
            yield pool
        except BaseException:
            our_end.close()
            raise


def _follow(lifeline: Connection) -> None:
    def exit_when_cut() -> None:
        with suppress(EOFError):
            lifeline.recv()
        os._exit(1)

    # Ctrl-C reaches the whole process group, and only the owner should answer it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_when_cut, daemon=True).start()
