"""The baseline: self-training as a PyTorch tutorial would write it, in float32 with DataLoader."""

import copy
import itertools

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, TensorDataset

from sslgen.training import RunSettings
from sslgen.training.datasets import Dataset


def conv_norm(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs))


class PlainBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        first, second = conv_norm(inputs, outputs, 3, stride), conv_norm(outputs, outputs, 3, 1)
        self.body = nn.Sequential(first, nn.ReLU(), second)
        self.shortcut = nn.Identity() if stride == 1 else conv_norm(inputs, outputs, 1, stride)

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(self.body(features) + self.shortcut(features))


def plain_network(width: int) -> nn.Module:
    widths = [width, width, 2 * width, 4 * width, 8 * width]
    blocks = itertools.starmap(PlainBlock, itertools.pairwise(widths))
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(widths[-1], 2)]
    return nn.Sequential(conv_norm(3, width, 3, 1), nn.ReLU(), *blocks, *head)


class Augmented(TensorDataset):
    def __getitem__(self, index: int) -> tuple[Tensor, Tensor]:
        image, label = super().__getitem__(index)
        top, left = torch.randint(9, (2,)).tolist()
        crop = functional.pad(image, [4] * 4)[:, top : top + 32, left : left + 32]
        return (crop.flip(2) if torch.rand(()) < 0.5 else crop), label


class PlainRun:
    """The work of ``train`` under ``as-written``, and of an epoch under either protocol."""

    def __init__(self, settings: RunSettings, data: Dataset, device: str) -> None:
        self.settings, self.device = settings, device
        self.images = torch.from_numpy(data.train_images)
        self.labels = torch.from_numpy(data.train_labels)
        self.test = torch.from_numpy(data.test_images), torch.from_numpy(data.test_labels)
        self.model = plain_network(settings.width).to(device)
        self.optimiser = torch.optim.SGD(
            self.model.parameters(), settings.learning_rate, settings.momentum
        )

    @torch.no_grad()
    def predict(self, images: Tensor) -> Tensor:
        self.model.eval()
        loader = DataLoader(TensorDataset(images), batch_size=100)
        return torch.cat([self.model(batch.to(self.device) / 255).cpu() for (batch,) in loader])

    def score(self, images: Tensor, labels: Tensor) -> float:
        return functional.cross_entropy(self.predict(images), labels).item()

    def loaders(self, round_number: int) -> list[DataLoader]:
        count, size = self.settings.labelled, self.settings.batch_size
        sets = [Augmented(self.images[:count], self.labels[:count])]
        if round_number:
            subset = count + torch.randperm(len(self.images) - count)[: self.settings.per_round]
            images = self.images[subset]
            sets.append(Augmented(images, self.predict(images).argmax(1)))
            self.teacher = copy.deepcopy(self.model)
        return [DataLoader(part, size // len(sets), shuffle=True) for part in sets]

    def epoch(self, labelled: DataLoader, unlabelled: DataLoader | None = None) -> None:
        released = self.settings.protocol == "as-released"
        self.model.train(not released)
        endless = itertools.chain.from_iterable(itertools.repeat(labelled))
        for batch in unlabelled or labelled:
            images, labels = (part.to(self.device) for part in batch)
            if unlabelled:
                if released:
                    with torch.no_grad():
                        labels = self.teacher(images / 255).argmax(1)
                more_images, more_labels = (part.to(self.device) for part in next(endless))
                images, labels = torch.cat([more_images, images]), torch.cat([more_labels, labels])
            self.optimiser.zero_grad()
            loss = functional.cross_entropy(self.model(images / 255), labels)
            loss.backward()
            self.optimiser.step()
        loss.item()
        if released:
            self.score(*self.test)

    def run(self) -> None:
        for round_number in range(self.settings.rounds):
            loaders = self.loaders(round_number)
            for _ in range(self.settings.epochs_in(round_number)):
                self.epoch(*loaders)
            self.score(*self.test)
            for loader in loaders:
                self.score(*loader.dataset.tensors)
