"""A network with its optimiser on one device: all that the self-training loop asks of it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from sslgen.training.devices import fastest_precision
from sslgen.training.graphs import Graph, compiled
from sslgen.training.optimisers import RULES, Optimiser
from sslgen.training.settings import RunSettings


def _prediction_batches(device: torch.device, width: int) -> int:
    """Enough to fill a GPU, and few enough for their features to stay in a CPU's cache."""
    return 8 if device.type == "cuda" else max(1, 32 // max(width, 8))


def _logits(model: nn.Module, images: Tensor, dtype: torch.dtype) -> Tensor:
    pixels = images / 255 if images.dtype == torch.uint8 else images
    with torch.autocast(images.device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
        logits: Tensor = model(pixels)
    return logits.float()


def _loss(model: nn.Module, images: Tensor, labels: Tensor, dtype: torch.dtype) -> Tensor:
    return functional.cross_entropy(_logits(model, images, dtype), labels)


class Learner:
    """Takes over ``model``. With ``fast`` false, every step is eager and in float32."""

    def __init__(
        self, model: nn.Module, settings: RunSettings, device: torch.device, fast: bool
    ) -> None:
        self.model = model.to(device, torch.float32)
        self.device = device
        self.dtype = fastest_precision(device) if fast else torch.float32
        self._captures = fast and device.type == "cuda"
        self._graphs: dict[object, Graph] = {}
        rule = self._prepared(RULES[settings.optimiser][0])
        self._optimiser = Optimiser(model, settings, self.dtype, rule)
        self._chunk = _prediction_batches(device, settings.width) * settings.batch_size
        #: The sum of every step's loss. Once it is not finite it stays so.
        self.total_loss = torch.zeros((), device=device)
        #: What predictions depend on, and then everything that training depends on.
        self.weights = [*self._optimiser.weights, *model.buffers()]
        self.state = [*self.weights, *self._optimiser.memory, self.total_loss]

    def _prepared(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return compiled(function) if self._captures else function

    def _call(self, function: Callable[..., Tensor], training: bool, *inputs: Tensor) -> Tensor:
        key = (function.__name__, training, inputs[0].shape)
        if key in self._graphs:
            return self._graphs[key](*inputs)
        if self.model.training != training:
            self.model.train(training)
        if not self._captures:
            return function(*inputs)
        self._graphs[key] = Graph(function, inputs, self._restoring(self.state))
        return self._graphs[key](*inputs)

    @torch.enable_grad()
    def _step(self, images: Tensor, labels: Tensor) -> Tensor:
        loss = self._prepared(_loss)(self.model, images, labels, self.dtype)
        self._optimiser.minimise(loss)
        return self.total_loss.add_(loss.detach())

    @torch.no_grad()
    def _predict(self, images: Tensor) -> Tensor:
        logits: Tensor = self._prepared(_logits)(self.model, images, self.dtype)
        return logits

    def step(self, images: Tensor, labels: Tensor, *, frozen: bool) -> None:
        """Learn from one batch, in evaluation mode if ``frozen``."""
        self._call(self._step, not frozen, images, labels)

    def predict(self, images: Tensor) -> Tensor:
        """The logits of any number of images, in evaluation mode."""
        logits = []
        for chunk in images.split(self._chunk):
            count = len(chunk)
            if self._captures and count < self._chunk:
                chunk = functional.pad(chunk, [0, 0] * 3 + [0, self._chunk - count])
            logits.append(self._call(self._predict, False, chunk)[:count].clone())
        return torch.cat(logits)

    def load(self, values: Sequence[Tensor]) -> None:
        """Overwrite ``weights``, or all of ``state``, with earlier copies."""
        torch._foreach_copy_(self.state[: len(values)], list(values))
        self._optimiser.refresh()

    def copy_weights(self) -> list[Tensor]:
        return [tensor.clone() for tensor in self.weights]

    @contextmanager
    def _restoring(self, tensors: list[Tensor]) -> Iterator[None]:
        saved = [tensor.clone() for tensor in tensors]
        yield
        self.load(saved)

    def predict_with(self, weights: Sequence[Tensor], images: Tensor) -> Tensor:
        """Like ``predict``, under other weights."""
        with self._restoring(self.weights):
            self.load(weights)
            return self.predict(images)

    def export(self, weights: Sequence[Tensor]) -> dict[str, Tensor]:
        """End training, and return these weights as the model's float32 ``state_dict``."""
        self.load(weights)
        self._optimiser.release()
        return self.model.state_dict()
