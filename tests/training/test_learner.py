"""The tuned step against PyTorch's own layers and optimisers, in float32."""

import pytest
import torch
from torch.nn import functional
from torch.nn.utils import parameters_to_vector

from sslgen.training import RunSettings
from sslgen.training.execution import build_network
from sslgen.training.learner import Learner

GPU = pytest.param(
    "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
)


def textbook_logits(network, images, training):
    """The network's function, written out with no regard for speed."""

    def unit(layer, features, stride):
        weight, norm = layer.conv.weight, layer.norm
        features = functional.conv2d(features, weight, None, stride, weight.shape[-1] // 2)
        statistics = (norm.running_mean, norm.running_var)
        return functional.batch_norm(features, *statistics, norm.weight, norm.bias, training)

    features = unit(network.stem, images / 255, 1).relu()
    for stage, block in enumerate(network.blocks):
        residual = unit(block.second, unit(block.first, features, 2 if stage else 1).relu(), 1)
        features = (residual + (unit(block.shortcut, features, 2) if stage else features)).relu()
    return network.head(functional.adaptive_avg_pool2d(features, 1).flatten(1))


def flat(tensors):
    return parameters_to_vector([t.detach().cpu().contiguous() for t in tensors])


def error(found, expected):
    return float((found - expected).norm() / expected.norm())


def three_batches(size, device):
    generator = torch.Generator().manual_seed(0)
    labels = torch.randint(2, (3, 64), generator=generator)
    noise = torch.randint(128, (3, 64, 3, size, size), generator=generator)
    return (noise + 100 * labels[..., None, None, None]).to(device, torch.uint8), labels.to(device)


def outcome(settings, model, logits):
    """The change in the weights, the normalisation's statistics, and some logits."""
    start = flat(build_network(settings, 3, 2).parameters())
    return flat(model.parameters()) - start, flat(model.buffers()), flat([logits.float()])


def by_textbook(settings, images, labels, frozen, autocast):
    model = build_network(settings, 3, 2).to(images.device)
    shared = {"lr": settings.learning_rate, "weight_decay": settings.weight_decay}
    if settings.optimiser == "sgd":
        optimiser = torch.optim.SGD(model.parameters(), momentum=settings.momentum, **shared)
    else:
        optimiser = torch.optim.Adam(model.parameters(), **shared)
    logits = torch.autocast(images.device.type, torch.bfloat16, autocast)(textbook_logits)
    for step in range(3):
        optimiser.zero_grad()
        found = logits(model, images[step], not (frozen and step))
        functional.cross_entropy(found.float(), labels[step]).backward()
        optimiser.step()
    return outcome(settings, model, logits(model, images.flatten(end_dim=1)[:150], False))


def by_learner(settings, images, labels, frozen, fast):
    learner = Learner(build_network(settings, 3, 2), settings, images.device, fast)
    for step in range(3):
        learner.step(images[step], labels[step], frozen=frozen and step > 0)
    logits = learner.predict(images.flatten(end_dim=1)[:150])
    learner.export(learner.copy_weights())
    return outcome(settings, learner.model, logits)


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("optimiser", ["sgd", "adam"])
def test_float32_steps_equal_those_of_torch_optim(optimiser, frozen):
    settings = RunSettings(width=3, optimiser=optimiser, learning_rate=0.01, weight_decay=0.1)
    case = (settings, *three_batches(9, "cpu"), frozen)
    assert max(map(error, by_learner(*case, fast=False), by_textbook(*case, autocast=False))) < 1e-3


@pytest.mark.parametrize("frozen", [False, True])
def test_the_form_that_is_compiled_is_the_same_function(frozen, monkeypatch):
    case = (RunSettings(width=3, learning_rate=0.01), *three_batches(9, "cpu"), frozen)
    expected = by_textbook(*case, autocast=False)
    monkeypatch.setattr(torch.compiler, "is_compiling", lambda: True)
    assert max(map(error, by_learner(*case, fast=False), expected)) < 1e-3


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("device", ["cpu", GPU])
def test_fast_steps_are_as_close_to_float32_as_stock_mixed_precision(device, frozen):
    width, size = (64, 32) if device == "cuda" else (8, 16)
    with torch.cuda.stream(torch.cuda.Stream() if device == "cuda" else None):
        case = (RunSettings(width=width, learning_rate=0.005), *three_batches(size, device), frozen)
        exact = by_textbook(*case, autocast=False)
        ours = list(map(error, by_learner(*case, fast=True), exact))
        stock = list(map(error, by_textbook(*case, autocast=True), exact))
    print(f"Relative errors in weights, statistics and logits: {ours}; with autocast: {stock}")
    # A warm-up step that was not undone would put the first error near 1.
    assert all(found < 2 * allowed < 0.4 for found, allowed in zip(ours, stock, strict=True))


@pytest.mark.parametrize(
    ("network", "channels", "classes", "count"),
    [("resnet10", 3, 10, 4_903_242), ("resnet6", 1, 10, 306_122)],
)
def test_the_networks_have_the_standard_sizes(network, channels, classes, count):
    model = build_network(RunSettings(network=network), channels, classes)
    assert sum(parameter.numel() for parameter in model.parameters()) == count
