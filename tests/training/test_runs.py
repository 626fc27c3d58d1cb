"""Whole runs: what they measure, what they may see, and how they survive being stopped."""

import copy
import itertools
import subprocess
import sys
from dataclasses import asdict, replace

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from sslgen.training import (
    RecordError,
    RunSettings,
    check_device,
    read_records,
    train,
    train_many,
    train_module,
)
from sslgen.training.batches import Purpose, split, stream
from sslgen.training.datasets import load_dataset
from sslgen.training.devices import explaining_full_memory
from sslgen.training.learner import Learner
from sslgen.training.settings import PROTOCOLS, SWITCHES

SMALL = RunSettings(
    dataset="digits",
    classes=("3", "8"),
    network="resnet6",
    width=4,
    labelled=32,
    per_round=48,
    rounds=3,
    epochs=(8, 3),
    first_batch_size=16,
    batch_size=32,
)
RELEASED = replace(SMALL.under("as-released"), optimiser="adam", learning_rate=0.01)
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture(scope="module")
def data():
    return load_dataset("digits", SMALL.classes)


def arrays(data):
    return data.train_images, data.train_labels, data.test_images, data.test_labels


def own_model():
    torch.manual_seed(0)
    layers = [nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.Dropout(0.1)]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(144, 2))


def trained(data, settings, **options):
    model = own_model()
    return model.eval(), train_module(model, *arrays(data), settings, **options)


def same_weights(first, second):
    return all(map(torch.equal, first.state_dict().values(), second.state_dict().values()))


def timeless(record):
    return replace(record, seconds=0, finished="")


@pytest.fixture
def steps(monkeypatch):
    """Every step taken: a copy of the model before it, the images, the labels, and ``frozen``."""
    taken, step = [], Learner.step

    def spy(self, images, labels, *, frozen):
        taken.append((copy.deepcopy(self.model).eval(), images, labels, frozen))
        step(self, images, labels, frozen=frozen)

    monkeypatch.setattr(Learner, "step", spy)
    return taken


def interrupt(monkeypatch, after_steps):
    counter, step = itertools.count(), Learner.step

    def interrupted(*arguments, **options):
        if next(counter) == after_steps:
            raise KeyboardInterrupt
        step(*arguments, **options)

    monkeypatch.setattr(Learner, "step", interrupted)


def test_self_training_learns():
    settings = replace(SMALL, classes=(), width=16, labelled=200, per_round=400, augment=False)
    record = train(settings, load_dataset("digits"))
    assert record.rounds[-1].test_accuracy > 0.85 < record.rounds[-1].pseudo_label_accuracy


def test_by_default_the_test_set_has_no_influence_on_the_model(data):
    other = replace(data, test_labels=1 - data.test_labels, test_images=255 - data.test_images)
    assert same_weights(trained(data, SMALL)[0], trained(other, SMALL)[0])
    assert (train(SMALL, data).curve("train_loss") == train(SMALL, other).curve("train_loss")).all()


def test_selecting_on_the_test_set_lets_its_labels_in(data):
    leaky = replace(SMALL, select="best-test")
    flipped = replace(data, test_labels=1 - data.test_labels)
    assert not same_weights(trained(data, leaky)[0], trained(flipped, leaky)[0])


@pytest.mark.parametrize("settings", [SMALL, RELEASED], ids=list(PROTOCOLS))
def test_the_true_labels_of_the_pool_only_score_the_pseudo_labels(data, settings):
    labels = data.train_labels.copy()
    labels[split(settings, len(labels))[1]] ^= 1
    model, record = trained(data, settings)
    other_model, other = trained(replace(data, train_labels=labels), settings)
    assert same_weights(model, other_model)
    total = record.curve("pseudo_label_accuracy") + other.curve("pseudo_label_accuracy")
    assert total[1:] == pytest.approx(1)


@torch.no_grad()
def test_the_record_holds_the_scores_of_the_returned_model(data):
    teacher, _ = trained(data, replace(SMALL, rounds=1), fast=False)
    model, record = trained(data, replace(SMALL, rounds=2), fast=False)
    images, labels, test_images, test_labels = map(torch.from_numpy, arrays(data))
    labelled, pool = split(SMALL, len(labels))
    subset = stream(SMALL, Purpose.SUBSET, 1).choice(pool, SMALL.per_round, replace=False)
    pseudo_labels = teacher(images[subset] / 255).argmax(1)
    targets = torch.cat([labels[labelled], pseudo_labels])
    logits, test_logits = model(images[[*labelled, *subset]] / 255), model(test_images / 255)
    expected = {
        "test_loss": functional.cross_entropy(test_logits, test_labels),
        "test_accuracy": (test_logits.argmax(1) == test_labels).float().mean(),
        "train_loss": functional.cross_entropy(logits, targets),
        "train_accuracy": (logits.argmax(1) == targets).float().mean(),
        "pseudo_label_accuracy": (pseudo_labels == labels[subset]).float().mean(),
        "epoch": 3,
    }
    expected = {name: float(value) for name, value in expected.items()}
    assert asdict(record.rounds[1]) == pytest.approx(expected, abs=1e-5)
    assert record.confusion[0][1] == ((test_labels == 0) & (test_logits.argmax(1) == 1)).sum()


@torch.no_grad()
def test_as_released_follows_the_best_epoch_while_the_student_goes_on(data, steps):
    settings = replace(RELEASED, rounds=2, learning_rate=0.05)
    _, record = trained(data, settings, fast=False)
    # An epoch of round 0 is two steps, and the model before a step is the one after the last.
    after_epoch = [model for model, *_ in steps[2:17:2]]
    test_images = torch.from_numpy(data.test_images) / 255
    accuracy = [(m(test_images).argmax(1).numpy() == data.test_labels).mean() for m in after_epoch]
    best = max(range(8), key=lambda epoch: (accuracy[epoch], epoch))
    assert record.rounds[0].epoch == best + 1 < 8
    assert record.rounds[0].test_accuracy == pytest.approx(accuracy[best], abs=1e-6)
    assert not same_weights(after_epoch[best], after_epoch[-1])
    for _, images, labels, _ in steps[16:]:
        assert torch.equal(labels[16:], after_epoch[best](images[16:] / 255).argmax(1))
    assert [frozen for *_, frozen in steps] == [False] * 2 + [True] * (14 + 9)
    assert torch.equal(after_epoch[0][1].running_var, steps[-1][0][1].running_var)


@pytest.mark.parametrize("switch", SWITCHES)
def test_each_switch_acts_alone(data, switch):
    # Long enough for the teacher to tell the classes apart, and for accuracy to fluctuate.
    settings = replace(SMALL, epochs=(30, 6), learning_rate=0.1)
    base = train(settings, data, fast=False)
    other = train(replace(settings, **{switch: PROTOCOLS["as-released"][switch]}), data, fast=False)
    assert (base.curve("train_loss") != other.curve("train_loss")).any()
    same_model = base.curve("test_loss") == other.curve("test_loss")
    assert same_model.all() == (switch == "train_loss_on")
    assert same_model[0] or switch != "pseudo_labels"


def test_a_diverging_run_stops_at_once_and_is_recorded(data, steps, tmp_path):
    settings = replace(SMALL, normalisation="frozen", learning_rate=1e6, epochs=(500,))
    record = train(settings, data, folder=tmp_path)
    assert record.diverged and not record.rounds and len(steps) < 10
    assert read_records(tmp_path) == {settings: record}


@pytest.mark.parametrize("settings", [SMALL, RELEASED], ids=list(PROTOCOLS))
def test_an_interrupted_run_resumes_from_its_last_round(data, settings, tmp_path, monkeypatch):
    unbroken_model, unbroken = trained(data, settings)
    interrupt(monkeypatch, after_steps=16 + 9 + 4)
    with pytest.raises(KeyboardInterrupt):
        trained(data, settings, folder=tmp_path)
    interrupt(monkeypatch, after_steps=9)
    model, record = trained(data, settings, folder=tmp_path)
    assert timeless(record) == timeless(unbroken) and same_weights(model, unbroken_model)
    assert [path.suffix for path in tmp_path.rglob("*") if path.is_file()] == [".json"]


KILLED_RUN = """
import itertools, os, signal, sys
import numpy as np
from sslgen.training import RunSettings, train
from sslgen.training.datasets import Dataset
from sslgen.training.learner import Learner

counter, step = itertools.count(), Learner.step
def doomed(*arguments, **options):
    if next(counter) == 16 + 9 + 4:
        os.kill(os.getpid(), signal.SIGKILL)
    step(*arguments, **options)
Learner.step = doomed
data = Dataset(*np.load(sys.argv[1] + "/data.npz").values(), ("3", "8"), sys.argv[2])
train({settings!r}, data, folder=sys.argv[1])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_run_killed_mid_round_gives_the_same_record(data, tmp_path, monkeypatch):
    np.savez(tmp_path / "data.npz", *arrays(data))
    command = [sys.executable, "-c", KILLED_RUN.format(settings=RELEASED), tmp_path, data.digest]
    assert subprocess.run(command, check=False).returncode == -9
    unbroken = train(RELEASED, data)
    interrupt(monkeypatch, after_steps=9)
    assert timeless(train(RELEASED, data, folder=tmp_path)) == timeless(unbroken)


def test_a_checkpoint_serves_only_its_own_data_and_damage_is_reported(data, tmp_path, monkeypatch):
    interrupt(monkeypatch, after_steps=20)
    with pytest.raises(KeyboardInterrupt):
        train(SMALL, data, folder=tmp_path)
    [checkpoint] = tmp_path.rglob("*.npz")
    other = replace(data, train_images=255 - data.train_images, digest="other")
    assert train(SMALL, other, folder=tmp_path).rounds == train(SMALL, other).rounds
    content = checkpoint.read_bytes()
    for damaged in (b"", b"text", content[:-100], content[:500] + b"\xff" * 8 + content[508:]):
        checkpoint.write_bytes(damaged)
        with pytest.raises(RecordError, match=f"{checkpoint.name} is damaged. Delete it"):
            train(SMALL, data, folder=tmp_path)


def test_a_record_is_on_disk_before_the_next_job_is_taken(data, tmp_path):
    def jobs():
        yield SMALL, data
        assert SMALL in read_records(tmp_path)
        yield replace(SMALL, labelled=10_000), data

    with pytest.raises(ValueError, match="10,000 labelled"):
        list(train_many(jobs(), folder=tmp_path))


def test_training_leaves_global_state_alone(data):
    model, threads = own_model(), torch.get_num_threads()
    state = torch.get_rng_state()
    train(SMALL, data, threads=threads + 1)
    train_module(model, *arrays(data), SMALL)
    assert torch.equal(state, torch.get_rng_state()) and torch.get_num_threads() == threads


def test_own_models_keep_float32_and_their_frozen_layers(data, tmp_path):
    model = own_model()
    model[0].requires_grad_(False)
    before = copy.deepcopy(model)
    tensors = [torch.from_numpy(array) for array in arrays(data)]
    tensors[0], tensors[2] = tensors[0].double() / 255, tensors[2] / 255
    train_module(model, *tensors, SMALL, folder=tmp_path)
    assert same_weights(model[0], before[0]) and not same_weights(model[-1], before[-1])
    assert not torch.equal(model[-1].weight, model[-1].weight.bfloat16().float())
    trained(data, SMALL, folder=tmp_path)
    assert len(read_records(tmp_path)) == 2


@pytest.mark.parametrize(
    ("position", "spoil", "message"),
    [
        (0, lambda images: images[:, 0], "N×C×H×W"),
        (0, lambda images: images.astype(int), "uint8 or floating-point"),
        (0, lambda images: images * np.nan, "finite"),
        (1, lambda labels: np.append(labels, 0), "one label for each"),
        (1, lambda labels: 2 * labels - 1, "count the classes from 0"),
        (2, lambda images: images / 255, "must be alike"),
        (3, lambda labels: labels + 1, "only 2 outputs"),
    ],
)
def test_bad_tensors_are_refused(data, position, spoil, message):
    given = list(arrays(data))
    given[position] = spoil(given[position])
    with pytest.raises(ValueError, match=message):
        train_module(own_model(), *given, SMALL)


def test_settings_and_data_must_name_the_same_classes(data):
    with pytest.raises(ValueError, match="same classes"):
        train(replace(SMALL, classes=("8", "3")), data)


def test_an_absent_or_full_gpu_is_explained():
    with pytest.raises(ValueError, match=r"Train on the device cpu|Choose from cuda:0"):
        check_device("cuda:99")
    with pytest.raises(ValueError, match="cpu, cuda or cuda:N"):
        check_device("gpu")
    with pytest.raises(MemoryError, match="fewer runs"), explaining_full_memory():
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")


@needs_gpu
def test_a_really_full_gpu_is_explained(data):
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(1e-6)
    try:
        with pytest.raises(MemoryError, match="out of memory"):
            train(replace(SMALL, width=512), data, device="cuda")
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


@needs_gpu
def test_runs_sharing_a_gpu_agree_with_float32_on_the_cpu(data, tmp_path):
    runs = [replace(SMALL, seed=seed, learning_rate=0.002) for seed in range(5)]
    runs.insert(1, replace(SMALL, learning_rate=1e6, weight_decay=100))
    jobs = ((settings, data) for settings in runs)
    records = list(train_many(jobs, device="cuda", folder=tmp_path, sharing=3))
    assert {record.settings for record in records} == set(runs)
    for record in records:
        plain = train(record.settings, data, fast=False)
        assert record.diverged == plain.diverged
        for quantity in ("test_loss", "train_loss"):
            np.testing.assert_allclose(record.curve(quantity), plain.curve(quantity), atol=0.03)


@needs_gpu
def test_an_own_model_trains_and_resumes_on_a_gpu(data, tmp_path, monkeypatch):
    settings = replace(SMALL, augment=False, select="best-test")
    interrupt(monkeypatch, after_steps=16 + 9 + 4)
    with pytest.raises(KeyboardInterrupt):
        trained(data, settings, device="cuda", folder=tmp_path)
    interrupt(monkeypatch, after_steps=9)
    model, record = trained(data, settings, device="cuda", folder=tmp_path)
    predicted = model(torch.from_numpy(data.test_images) / 255).argmax(1).numpy()
    assert (predicted == data.test_labels).mean() > 0.9 < record.rounds[-1].test_accuracy
