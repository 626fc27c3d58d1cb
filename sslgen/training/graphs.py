"""Compiling a function for the GPU, and capturing it so that a call is a single launch."""

import gc
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any

import torch
from torch import Tensor


@cache
def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """``function`` with fused kernels. Runs whose networks have one shape share the code."""
    # The online softmax is for thousands of classes; with two it only prints a warning.
    options: dict[str, Any] = {"max_autotune_pointwise": True, "online_softmax": False}
    return torch.compile(function, dynamic=False, options=options)


@contextmanager
def _tuning() -> Iterator[None]:
    # Past its default of eight shapes, the compiler would quietly stop compiling.
    with (
        torch._dynamo.config.patch(recompile_limit=256),
        torch.backends.cudnn.flags(enabled=True, benchmark=True),
    ):
        yield


class Graph:
    """One call of ``function``, captured on the current stream and replayed on new inputs.

    The call that warms up the compiler and cuDNN really runs, so it happens inside ``undoing``.
    """

    def __init__(
        self,
        function: Callable[..., Tensor],
        examples: tuple[Tensor, ...],
        undoing: AbstractContextManager[None],
    ) -> None:
        self._inputs = [example.clone() for example in examples]
        self._graph = torch.cuda.CUDAGraph()
        # Kernels are chosen by timing them, which the work of other runs would disturb.
        torch.cuda.synchronize()
        with _tuning():
            with undoing:
                function(*self._inputs)
            # Collecting a finished run's graphs in the middle of a capture would abort it.
            collecting = gc.isenabled()
            gc.disable()
            try:
                with torch.cuda.graph(self._graph, stream=torch.cuda.current_stream()):
                    self._output = function(*self._inputs)
            except RuntimeError as error:
                error.add_note("A model that cannot be captured in a CUDA graph needs fast=False.")
                raise
            finally:
                if collecting:
                    gc.enable()

    def __call__(self, *inputs: Tensor) -> Tensor:
        """Queue the call. The next one overwrites the tensor that is returned."""
        for slot, value in zip(self._inputs, inputs, strict=True):
            slot.copy_(value)
        self._graph.replay()
        return self._output
