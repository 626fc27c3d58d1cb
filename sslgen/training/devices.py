"""Choosing a device, and moving values to and from it without making the host wait."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor


def resolve(name: str) -> torch.device:
    """The device with this name, or a ``ValueError`` that says why it cannot be used."""
    if not re.fullmatch(r"cpu|cuda(:(0|[1-9]\d?))?", str(name)):
        raise ValueError(f"device must be cpu, cuda or cuda:N, not {name!r}")
    device = torch.device(name)
    if device.type == "cpu":
        return device
    if not torch.cuda.is_available():
        cause = "it finds no GPU or driver" if torch.version.cuda else "it was built without CUDA"
        raise ValueError(
            f"PyTorch {torch.__version__} cannot use {name}: {cause}. Train on the device cpu, "
            "or install a CUDA build of PyTorch on a machine with an NVIDIA GPU."
        )
    index, count = device.index or 0, torch.cuda.device_count()
    if index >= count:
        raise ValueError(f"There is no GPU {name}. Choose from cuda:0 to cuda:{count - 1}.")
    return torch.device("cuda", index)


def describe(device: torch.device) -> str:
    """The hardware, in words that identify no particular machine."""
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"CPU ({torch.backends.cpu.get_cpu_capability()}, threads: {torch.get_num_threads()})"


def fastest_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has instructions for it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device) >= (8, 0)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


@contextmanager
def cpu_threads(count: int) -> Iterator[None]:
    """Run PyTorch's CPU operations on this many threads."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def explaining_full_memory() -> Iterator[None]:
    """Turn CUDA's several out-of-memory errors into one that gives the remedy."""
    try:
        yield
    except RuntimeError as error:
        if not re.search("out of memory|ALLOC_FAILED", str(error)):
            raise
        raise MemoryError(
            "The GPU is out of memory. Stop other programs that use it, let fewer runs share it, "
            "or lower the width or the batch size. Finished runs and saved rounds are kept."
        ) from error


def upload(values: NDArray[Any] | Tensor, device: torch.device) -> Tensor:
    """Queue a copy to the device."""
    tensor = torch.as_tensor(values)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


class Download:
    """A queued copy of a tensor to the host. Its ``value`` is valid once it is ``ready``."""

    def __init__(self, tensor: Tensor) -> None:
        self.value = tensor.to("cpu", non_blocking=True, copy=True)
        self._event = torch.cuda.current_stream().record_event() if tensor.is_cuda else None

    def ready(self) -> bool:
        return self._event is None or self._event.query()
