"""SGD and Adam over flat buffers: float32 master weights, and the copies that a network reads.

``torch.optim`` needs weights and gradients of one type, which under mixed precision costs two
casts of every weight in every step. Here one pass reads the half-precision gradient, updates
the master weights and writes the half-precision copy.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from sslgen.training.settings import RunSettings

_ALIGNMENT = 64  # elements; vectorised kernels need each weight to start on a boundary
_ADAM_BETA2 = 0.999
_ADAM_EPSILON = 1e-8

Rule = Callable[[Tensor, Tensor, Tensor, list[Tensor], Tensor, Tensor], None]


def sgd(
    master: Tensor,
    working: Tensor,
    gradient: Tensor,
    moments: list[Tensor],
    constants: Tensor,
    steps: Tensor,
) -> None:
    """One step of SGD with momentum."""
    rate, momentum, decay = constants.unbind()
    velocity = moments[0].mul_(momentum).add_(gradient).addcmul_(master, decay)
    working.copy_(master.addcmul_(velocity, -rate))


def adam(
    master: Tensor,
    working: Tensor,
    gradient: Tensor,
    moments: list[Tensor],
    constants: Tensor,
    steps: Tensor,
) -> None:
    """One step of Adam, with weight decay added to the gradient."""
    rate, beta1, decay = constants.unbind()
    gradient = gradient.float().addcmul(master, decay)
    mean = moments[0].lerp_(gradient, 1 - beta1)
    square = moments[1].lerp_(gradient.square(), 1 - _ADAM_BETA2)
    scale = (square / (1 - _ADAM_BETA2**steps)).sqrt_().add_(_ADAM_EPSILON)
    working.copy_(master.addcmul_(mean / scale, -rate / (1 - beta1**steps)))


#: Each optimiser's rule, and the number of moments that it keeps.
RULES: dict[str, tuple[Rule, int]] = {"sgd": (sgd, 1), "adam": (adam, 2)}


class _Group:
    """Parameters that are read in one precision. Each becomes a view of ``working``."""

    def __init__(self, parameters: list[nn.Parameter], dtype: torch.dtype, moments: int) -> None:
        self.parameters = parameters
        self._strides = [torch.empty_like(p, device="meta").stride() for p in parameters]
        self._offsets = [0]
        for parameter in parameters:
            self._offsets.append(self._offsets[-1] - -parameter.numel() // _ALIGNMENT * _ALIGNMENT)
        self.master = torch.zeros(self._offsets.pop(), device=parameters[0].device)
        for view, parameter in zip(self._views(self.master), parameters, strict=True):
            view.copy_(parameter.detach())
        self.moments = [torch.zeros_like(self.master) for _ in range(moments)]
        self.working = self.master.to(dtype, copy=True)
        self.gradient = torch.zeros_like(self.working)
        self.point_at(self.working)
        self._orders = [sorted(range(len(s)), key=lambda d: -s[d]) for s in self._strides]
        self._slots = self._in_memory_order(self._views(self.gradient))

    def _views(self, flat: Tensor) -> list[Tensor]:
        layouts = zip(self.parameters, self._strides, self._offsets, strict=True)
        return [flat.as_strided(p.shape, strides, offset) for p, strides, offset in layouts]

    def _in_memory_order(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        return [t.permute(order).flatten() for t, order in zip(tensors, self._orders, strict=True)]

    def point_at(self, flat: Tensor) -> None:
        for parameter, view in zip(self.parameters, self._views(flat), strict=True):
            parameter.data = view

    def gather(self, gradients: Sequence[Tensor]) -> None:
        # With equal strides on both sides, all the copies are one kernel.
        torch._foreach_copy_(self._slots, self._in_memory_order(gradients))


class Optimiser:
    """Takes over the trainable parameters of ``model``, and updates them by ``rule``."""

    def __init__(
        self, model: nn.Module, settings: RunSettings, dtype: torch.dtype, rule: Rule
    ) -> None:
        # Exactly the weights that autocast would cast; normalisation stays in float32.
        cast = {m.weight for m in model.modules() if type(m) in (nn.Conv2d, nn.Linear)}
        by_type: dict[torch.dtype, list[nn.Parameter]] = {}
        for parameter in model.parameters():
            if parameter.requires_grad:
                kind = dtype if parameter in cast else torch.float32
                by_type.setdefault(kind, []).append(parameter)
        if not by_type:
            raise ValueError("The model has no trainable parameters.")
        moments = RULES[settings.optimiser][1]
        self._groups = [_Group(parameters, kind, moments) for kind, parameters in by_type.items()]
        self._parameters = [p for group in self._groups for p in group.parameters]
        self._rule = rule
        self.weights = [group.master for group in self._groups]
        # As tensors, so that one compiled step serves every learning rate and weight decay.
        constants = [settings.learning_rate, settings.momentum, settings.weight_decay]
        self._constants = self.weights[0].new_tensor(constants)
        self._steps = self.weights[0].new_zeros(())
        self.memory = [self._steps, *(moment for g in self._groups for moment in g.moments)]

    def minimise(self, loss: Tensor) -> None:
        """Take one step down the gradient of ``loss``."""
        gradients = iter(torch.autograd.grad(loss, self._parameters, materialize_grads=True))
        self._steps.add_(1)
        for group in self._groups:
            group.gather([next(gradients) for _ in group.parameters])
            self._rule(
                group.master,
                group.working,
                group.gradient,
                group.moments,
                self._constants,
                self._steps,
            )

    def refresh(self) -> None:
        """Bring the working copies up to date after ``weights`` were written to."""
        for group in self._groups:
            group.working.copy_(group.master)

    def release(self) -> None:
        """Give the model its float32 weights back."""
        for group in self._groups:
            group.point_at(group.master)
