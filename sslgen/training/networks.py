"""ResNet-10 and ResNet-6 for small images, at any width."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

STAGES = {"resnet10": 4, "resnet6": 2}


class ConvNorm(nn.Module):
    """A convolution and its batch normalisation."""

    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, bias=False)
        self.norm = nn.BatchNorm2d(outputs)
        # Nothing reads this counter, and on a GPU each increment is a kernel of its own.
        self.norm.num_batches_tracked = None

    def forward(self, features: Tensor) -> Tensor:
        # The same function, in a form that pays only once its operations are fused.
        if torch.compiler.is_compiling():
            return self._normalise(self._convolve(features))
        return self.norm.forward(self.conv(features))

    def _convolve(self, features: Tensor) -> Tensor:
        conv = self.conv
        weight: Tensor = conv.weight
        if spare := -conv.in_channels % 8:
            # Tensor cores read channels eight at a time.
            padding = [0, 0, 0, 0, 0, spare]
            features, weight = functional.pad(features, padding), functional.pad(weight, padding)
        if conv.kernel_size == (1, 1):
            # With its stride, the backward pass would write a gradient that is mostly zeros.
            kept = features[:, :, ::2, ::2].contiguous(memory_format=torch.channels_last)
            return functional.conv2d(kept, weight)
        return functional.conv2d(features, weight, None, conv.stride, conv.padding)

    def _normalise(self, features: Tensor) -> Tensor:
        """Batch normalisation from plain sums, which reduce faster than Welford's recurrence."""
        norm: Any = self.norm
        if not self.training:
            return self.norm.forward(features)
        exact, count = features.float(), features[:, 0].numel()
        mean = exact.mean((0, 2, 3))
        variance = (exact.square().mean((0, 2, 3)) - mean.square()).clamp_min(0)
        with torch.no_grad():
            norm.running_mean.lerp_(mean, norm.momentum)
            norm.running_var.lerp_(variance * (count / (count - 1)), norm.momentum)
        scale: Tensor = norm.weight * (variance + norm.eps).rsqrt()
        shift: Tensor = norm.bias - mean * scale
        return (exact * scale[:, None, None] + shift[:, None, None]).to(features.dtype)


class Block(nn.Module):
    """A basic residual block. One that widens also halves the resolution."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = 1 if inputs == outputs else 2
        self.first = ConvNorm(inputs, outputs, 3, stride)
        self.second = ConvNorm(outputs, outputs, 3)
        self.shortcut = nn.Identity() if stride == 1 else ConvNorm(inputs, outputs, 1, stride)

    def forward(self, features: Tensor) -> Tensor:
        residual = self.second(self.first(features).relu_())
        return functional.relu(residual.add_(self.shortcut(features)), inplace=True)


class ResNet(nn.Module):
    """A 3×3 stem, one block in each stage, global average pooling and a linear layer."""

    def __init__(self, stages: int, width: int, channels: int, classes: int) -> None:
        super().__init__()
        widths = [width * 2**stage for stage in range(stages)]
        self.stem = ConvNorm(channels, width, 3)
        self.blocks = nn.Sequential(*map(Block, [width, *widths], widths))
        self.head = nn.Linear(widths[-1], classes)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, images: Tensor) -> Tensor:
        features = self.stem(images.contiguous(memory_format=torch.channels_last)).relu_()
        logits: Tensor = self.head(self.blocks(features).mean((2, 3)))
        return logits
