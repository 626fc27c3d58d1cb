"""Each form of the convolution and normalisation against PyTorch's own layers."""

import copy

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from sslgen.training.layers import ConvNorm


def layer_and_stock_twin(inputs, outputs, kernel, stride):
    layer = ConvNorm(inputs, outputs, kernel, stride)
    # Away from the defaults, under which a forgotten scale or shift would go unnoticed.
    for tensor in (*layer.norm.parameters(), *layer.norm.buffers()):
        nn.init.uniform_(tensor, 0.5, 2)
    return layer, copy.deepcopy(nn.Sequential(layer.conv, layer.norm))


def everything_computed(module, features, call=None):
    """The output, every gradient, and the running statistics afterwards."""
    output = (module if call is None else call)(features).relu_()
    upstream = torch.linspace(-1, 1, output.numel()).sin().view(output.shape)
    gradients = torch.autograd.grad(output, [features, *module.parameters()], upstream.to(output))
    return output, *gradients, *module.buffers()


@settings(max_examples=100)
@given(
    shape=st.tuples(st.integers(3, 5), st.integers(1, 9), st.integers(1, 7), st.integers(1, 7)),
    outputs=st.sampled_from([1, 3, 8, 31, 32]),
    kernel_and_stride=st.sampled_from([(3, 1), (3, 2), (1, 2)]),
    training=st.booleans(),
    layout=st.sampled_from([torch.channels_last, torch.contiguous_format]),
)
def test_any_shape_gives_what_the_stock_layers_give(
    shape, outputs, kernel_and_stride, training, layout
):
    torch.manual_seed(0)
    modules = layer_and_stock_twin(shape[1], outputs, *kernel_and_stride)
    features = torch.randn(shape).double().contiguous(memory_format=layout).requires_grad_()
    ours, stock = (everything_computed(m.double().train(training), features) for m in modules)
    torch.testing.assert_close(ours, stock)


def test_a_mean_far_above_the_spread_does_not_spoil_the_variance():
    torch.manual_seed(0)
    layer, twin = layer_and_stock_twin(1, 4, 1, 2)
    features = 1000 + torch.randn(16, 1, 8, 8)
    expected = twin.double()(features.double())
    torch.testing.assert_close(layer(features).double(), expected, rtol=0, atol=2e-3)


@pytest.mark.parametrize("training", [False, True])
def test_the_compiler_traces_the_layer_as_one_graph(training):
    torch.manual_seed(0)
    layer, twin = (module.train(training) for module in layer_and_stock_twin(3, 8, 3, 2))
    features = torch.randn(4, 3, 6, 6, requires_grad=True)
    traced = torch.compile(layer, backend="aot_eager", fullgraph=True)
    torch.testing.assert_close(
        everything_computed(layer, features, traced),
        everything_computed(twin, features),
        rtol=1e-4,
        atol=1e-4,
    )
