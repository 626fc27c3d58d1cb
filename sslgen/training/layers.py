"""A convolution with its batch normalisation: one function, in the form that suits each device."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

# PyTorch's CPU normalisation vectorises over one pixel's channels, so it is slow below this many.
_FEW_CHANNELS = 32
_PIXELS_IN_A_ROW = 8
# With more weights than this to each of an image's features, scaling the features is cheaper.
_WEIGHTS_PER_FEATURE = 16


def _rows(features: Tensor) -> Tensor:
    """Channels-last features as a matrix, with several neighbouring pixels in each row."""
    channels = features.shape[1]
    pixels = math.gcd(features.numel() // channels, _PIXELS_IN_A_ROW)
    return features.permute(0, 2, 3, 1).reshape(-1, pixels * channels)


def _unrows(rows: Tensor, like: Tensor) -> Tensor:
    count, channels, height, width = like.shape
    return rows.view(count, height, width, channels).permute(0, 3, 1, 2)


def _affine(rows: Tensor, mean: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    """``(rows - mean) * scale + shift`` for each channel, in float32 and in one pass."""
    columns = torch.stack([mean, scale, shift]).repeat(1, rows.shape[1] // len(mean))
    mean, scale, shift = columns.unbind()
    unit = torch.ones_like(mean)
    return torch.native_batch_norm(rows, scale, shift, mean, unit, False, 0, 0)[0]


class _NarrowNorm(torch.autograd.Function):
    """Batch normalisation in training mode, on rows that are long enough to vectorise."""

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, bias: Tensor, norm: Any) -> Tensor:
        rows, channels = _rows(features), len(weight)
        # Running statistics in float32 make the kernel return float32 too.
        unused = weight.new_zeros(2, rows.shape[1])
        means, variances = torch.batch_norm_update_stats(rows, unused[0], unused[1], 0)
        between, mean = torch.var_mean(means.view(-1, channels), 0, correction=0)
        variance = variances.view(-1, channels).mean(0) + between
        _update_running_statistics(norm, mean, variance, features.numel() // channels)
        precision = (variance + norm.eps).rsqrt()
        scale = weight * precision
        ctx.save_for_backward(rows, mean, precision, scale)
        # Detached, because autograd lets nobody write to a view that a Function returns.
        return _unrows(_affine(rows, mean, scale, bias), features).detach()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        rows, mean, precision, scale = ctx.saved_tensors
        upstream, channels = _rows(gradients[0]), len(mean)
        pixels, count = rows.shape[1] // channels, rows.numel() // channels
        statistics = torch.stack([mean, precision]).repeat(1, pixels).unbind()
        _, *sums = torch.ops.aten.native_batch_norm_backward(
            upstream, rows, statistics[1], None, None, *statistics, True, 0, [False, True, True]
        )
        by_weight, by_bias = torch.stack(sums).view(2, pixels, channels).sum(1).unbind()
        # Both terms take the same rounded scale, so that they still cancel over the batch.
        rounded = scale.to(rows.dtype)
        share = rounded.to(scale.dtype) / -count
        by_rows = _affine(rows, mean, share * precision * by_weight, share * by_bias)
        by_rows.addcmul_(upstream, rounded.repeat(pixels))
        return _unrows(by_rows, gradients[0]), by_weight, by_bias, None


@torch.no_grad()
def _update_running_statistics(norm: Any, mean: Tensor, variance: Tensor, count: int) -> None:
    norm.running_mean.lerp_(mean, norm.momentum)
    norm.running_var.lerp_(variance * (count / (count - 1)), norm.momentum)


def _scale_and_shift(norm: Any, mean: Tensor, variance: Tensor) -> tuple[Tensor, Tensor]:
    scale = norm.weight * (variance + norm.eps).rsqrt()
    return scale, norm.bias - mean * scale


class ConvNorm(nn.Module):
    """A convolution and its batch normalisation."""

    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, bias=False)
        self.norm: Any = nn.BatchNorm2d(outputs)
        # Nothing reads this counter, and on a GPU each increment is a kernel of its own.
        self.norm.num_batches_tracked = None

    def forward(self, features: Tensor) -> Tensor:
        # This form pays only once its operations are fused.
        if torch.compiler.is_compiling():
            return self._normalise(self._convolve(features))
        conv, norm, on_cpu = self.conv, self.norm, features.device.type == "cpu"
        output: Tensor
        if on_cpu and self.training and conv.out_channels < _FEW_CHANNELS:
            normalise: Any = _NarrowNorm.apply
            output = normalise(conv(features), norm.weight, norm.bias, norm)
        elif on_cpu and not self.training and self._has_few_weights(features):
            output = self._folded(features)
        else:
            output = norm(conv(features))
        return output

    def _has_few_weights(self, features: Tensor) -> bool:
        # Judged by one image, so that an image's logits do not depend on the size of its batch.
        return self.conv.weight.numel() < _WEIGHTS_PER_FEATURE * math.prod(features.shape[1:])

    def _folded(self, features: Tensor) -> Tensor:
        """With fixed statistics, scale the weights in place of the features."""
        conv, norm = self.conv, self.norm
        scale, shift = _scale_and_shift(norm, norm.running_mean, norm.running_var)
        weight = conv.weight * scale[:, None, None, None]
        return functional.conv2d(features, weight, shift, conv.stride, conv.padding)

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
        if not self.training:
            normalised: Tensor = self.norm.forward(features)
            return normalised
        exact = features.float()
        mean = exact.mean((0, 2, 3))
        variance = (exact.square().mean((0, 2, 3)) - mean.square()).clamp_min(0)
        _update_running_statistics(self.norm, mean, variance, features[:, 0].numel())
        scale, shift = _scale_and_shift(self.norm, mean, variance)
        return (exact * scale[:, None, None] + shift[:, None, None]).to(features.dtype)
