"""One round of self-training, under any setting of the protocol switches.

The functions here are generators. They queue work on the device and yield, so that several runs
can take turns. One that yields a ``Download`` must not be resumed until that is ready.
"""

import math
from collections.abc import Generator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sslgen.training.batches import Crops, Indices, Purpose, epoch_rows, stream
from sslgen.training.devices import Download, upload
from sslgen.training.learner import Learner
from sslgen.training.records import RoundResult
from sslgen.training.settings import RunSettings

# Enough queued work to keep a GPU busy while the host prepares another run's round.
_STEPS_IN_A_TURN = 16

T = TypeVar("T")
Work = Generator[Download | None, None, T]


class Diverged(ArithmeticError):
    """A loss is no longer finite."""


@dataclass(frozen=True)
class Task:
    """A run's data: the training images on the host, and the test images on the device."""

    images: Tensor
    labels: Tensor
    labelled: Indices
    pool: Indices
    test_images: Tensor
    test_labels: Tensor
    classes: int


@dataclass(frozen=True)
class Outcome:
    """A round's reported model, with its scores."""

    weights: list[Tensor]
    result: RoundResult
    confusion: list[list[int]]


def _finite(download: Download) -> Work[list[float]]:
    yield download
    values: list[float] = download.value.flatten().tolist()
    if not all(map(math.isfinite, values)):
        raise Diverged
    return values


def _scores(logits: Tensor, labels: Tensor) -> list[Tensor]:
    accuracy = (logits.argmax(1) == labels).double().mean()
    return [functional.cross_entropy(logits.double(), labels), accuracy]


class _BestOnTest:
    """The epoch of best test accuracy, the latest on ties, chosen without asking the host."""

    def __init__(self, learner: Learner, task: Task) -> None:
        self._learner, self._task = learner, task
        self._correct = task.test_labels.new_zeros(())
        self.epoch = task.test_labels.new_zeros(())
        self.weights = learner.copy_weights()

    def consider(self, epoch: int) -> None:
        predicted = self._learner.predict(self._task.test_images).argmax(1)
        correct = (predicted == self._task.test_labels).sum()
        better = correct >= self._correct
        self._correct = self._correct.maximum(correct)
        self.epoch.masked_fill_(better, epoch)
        for best, current in zip(self.weights, self._learner.weights, strict=True):
            torch.where(better, current, best, out=best)


class Round:
    """Round ``number``: pseudo-label a fresh subset with ``teacher``, train, and measure."""

    def __init__(
        self,
        number: int,
        settings: RunSettings,
        task: Task,
        learner: Learner,
        teacher: list[Tensor],
    ) -> None:
        self._number, self._settings, self._task = number, settings, task
        self._learner, self._teacher = learner, teacher
        self._unlabelled = settings.per_round if number else 0
        rng = stream(settings, Purpose.SUBSET, number)
        subset = rng.choice(task.pool, self._unlabelled, replace=False)
        self._images = upload(task.images[np.concatenate([task.labelled, subset])], learner.device)
        self._crops = Crops(self._images) if settings.augment else None
        self._relabels = number > 0 and settings.augment and settings.pseudo_labels == "augmented"
        # The subset's true labels score the pseudo-labels, and reach nothing else.
        self._truth = upload(task.labels[subset], learner.device)
        self._labels = upload(task.labels[task.labelled], learner.device)
        if number:
            pseudo_labels = self._teach(self._images[settings.labelled :])
            self._labels = torch.cat([self._labels, pseudo_labels])

    def _teach(self, images: Tensor) -> Tensor:
        logits = self._learner.predict_with(self._teacher, images.flatten(end_dim=-4))
        return logits.argmax(1).view(images.shape[:-3])

    def _examples(
        self, rng: np.random.Generator, rows: Indices, first_unlabelled: int
    ) -> tuple[Tensor, Tensor]:
        """The images at ``rows`` as training sees them, with the labels that it gives them."""
        index = upload(rows, self._learner.device)
        images = self._crops.draw(rng, rows) if self._crops else self._images[index]
        labels = self._labels[index]
        if self._relabels:
            # The teacher is fixed for the round, so it can label all the batches at once.
            labels[:, first_unlabelled:] = self._teach(images[:, first_unlabelled:])
        return images, labels

    def run(self) -> Work[Outcome]:
        """Train for the round's epochs, or raise ``Diverged``."""
        settings, learner = self._settings, self._learner
        order = stream(settings, Purpose.ORDER, self._number)
        augmentation = stream(settings, Purpose.AUGMENTATION, self._number)
        best = _BestOnTest(learner, self._task) if settings.select == "best-test" else None
        epochs = settings.epochs_in(self._number)
        losses = []
        for epoch in range(1, epochs + 1):
            frozen = settings.normalisation == "frozen" and (self._number, epoch) != (0, 1)
            rows = epoch_rows(order, settings, self._unlabelled)
            batches = self._examples(augmentation, rows, settings.batch_size // 2)
            for step, (images, labels) in enumerate(zip(*batches, strict=True), start=1):
                learner.step(images, labels, frozen=frozen)
                if step % _STEPS_IN_A_TURN == 0:
                    yield None
            if best:
                best.consider(epoch)
            losses.append(Download(learner.total_loss))
            # A GPU is checked one epoch late, so that it always has work queued.
            while losses and (len(losses) > 1 or losses[0].ready()):
                yield from _finite(losses.pop(0))
        if best:
            return (yield from self._measure(best.weights, best.epoch))
        last = self._labels.new_full((), epochs)
        return (yield from self._measure(learner.copy_weights(), last))

    def _measure(self, weights: list[Tensor], epoch: Tensor) -> Work[Outcome]:
        settings, learner, task = self._settings, self._learner, self._task
        images, labels = self._images, self._labels
        if settings.train_loss_on == "augmented":
            rng = stream(settings, Purpose.MEASUREMENT, self._number)
            batch = self._examples(rng, np.arange(len(images))[None], settings.labelled)
            images, labels = batch[0][0], batch[1][0]
        test_logits = learner.predict_with(weights, task.test_images)
        scores = _scores(test_logits, task.test_labels)
        scores += _scores(learner.predict_with(weights, images), labels)
        scores += [(labels[settings.labelled :] == self._truth).sum(), epoch, learner.total_loss]
        cells = Download(task.test_labels * task.classes + test_logits.argmax(1))
        values = yield from _finite(Download(torch.stack([score.double() for score in scores])))
        test_loss, test_accuracy, train_loss, train_accuracy, correct, reported, _ = values
        result = RoundResult(
            test_loss=round(test_loss, 6),
            test_accuracy=round(test_accuracy, 6),
            train_loss=round(train_loss, 6),
            train_accuracy=round(train_accuracy, 6),
            pseudo_label_accuracy=round(correct / self._unlabelled, 6) if self._number else None,
            epoch=int(reported),
        )
        counts = cells.value.bincount(minlength=task.classes**2)
        return Outcome(weights, result, counts.view(task.classes, -1).tolist())
