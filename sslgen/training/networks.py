"""ResNet-10 and ResNet-6 for small images, at any width."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sslgen.training.layers import ConvNorm

STAGES = {"resnet10": 4, "resnet6": 2}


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
        logits: Tensor = self.head(self.blocks(features).permute(0, 2, 3, 1).mean((1, 2)))
        return logits
