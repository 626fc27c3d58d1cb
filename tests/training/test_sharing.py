"""The GPU's turn-taking, padding and warm-up, on the CPU with stand-ins for streams and graphs."""

import contextlib
import random
from dataclasses import replace

import torch

from sslgen.training import RunSettings, execution, learner, load_dataset, train
from sslgen.training.devices import Download


class Replay:
    """Like a CUDA graph, it warms up once, and then keeps its shapes and its mode."""

    def __init__(self, function, examples, undoing):
        self.function, self.model = function, function.__self__.model
        self.training, self.shapes = self.model.training, [x.shape for x in examples]
        with undoing:
            function(*examples)

    def __call__(self, *inputs):
        assert [x.shape for x in inputs] == self.shapes
        self.model.train(self.training)
        return self.function(*inputs)


class Capturing(learner.Learner):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._captures = True


def test_runs_that_take_turns_equal_runs_alone(monkeypatch):
    data = load_dataset("digits", ("3", "8"))
    small = RunSettings(
        network="resnet6", width=4, labelled=32, per_round=48, rounds=3, epochs=(3,), batch_size=32
    )
    runs = [
        small,
        replace(small, learning_rate=1e6, weight_decay=100),
        replace(small.under("as-released"), optimiser="adam", learning_rate=0.01),
        replace(small, seed=1, rounds=1),
    ]
    alone = {settings: train(settings, data).rounds for settings in runs}

    chance = random.Random(0)
    monkeypatch.setattr(Download, "ready", lambda self: chance.random() < 0.3)
    monkeypatch.setattr(torch.cuda, "Stream", contextlib.nullcontext)
    monkeypatch.setattr(execution, "Learner", Capturing)
    monkeypatch.setattr(learner, "Graph", Replay)
    monkeypatch.setattr(learner, "compiled", lambda function: function)
    cpu = torch.device("cpu")
    work = (execution.whole_run(settings, data, cpu, None, True) for settings in runs)
    with execution.cpu_threads(1):
        records = list(execution._share_card(work, cpu, 3))

    assert {record.settings: record.rounds for record in records} == alone
    assert [record.settings for record in records] != runs
    assert [record.settings for record in records if record.diverged] == [runs[1]]
