import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from sslgen.comparison import MeanSelfTraining, compare, compare_all, draw_splits, problems
from sslgen.learners import EMLinearDiscriminant

LEARNERS = {"mean": MeanSelfTraining(random_state=0), "EM": EMLinearDiscriminant()}
SAMPLES = {
    name: draw_splits(problem, per_class=3, unlabelled=40, test=200, splits=3, rng=0)
    for name, problem in [("moons", problems.moons), ("blobs", problems.gaussians)]
}


def test_workers_give_the_numbers_of_a_plain_loop():
    counterparts = {"EM": LogisticRegression()}
    grid = compare_all(LEARNERS, SAMPLES, supervised=counterparts, keep_models=["EM"])
    assert [len(grid[name]["moons"].models) for name in LEARNERS] == [0, 3]
    assert list(grid) == list(LEARNERS)
    for name, learner in LEARNERS.items():
        assert list(grid[name]) == list(SAMPLES)
        for task, splits in SAMPLES.items():
            alone = compare(learner, splits, supervised=counterparts.get(name))
            np.testing.assert_array_equal(grid[name][task].supervised, alone.supervised)
            np.testing.assert_array_equal(grid[name][task].semi_supervised, alone.semi_supervised)


def test_bad_requests_are_refused():
    with pytest.raises(ValueError, match="at least one"):
        compare_all(LEARNERS, {})
    with pytest.raises(ValueError, match="not among the learners"):
        compare_all(LEARNERS, SAMPLES, supervised={"em": LogisticRegression()})


OWNER = """
import os, time
from sslgen.comparison import MeanSelfTraining, compare_all, draw_splits, problems

class Stuck(MeanSelfTraining):
    def fit(self, X, y):
        print(os.getpid(), flush=True)
        time.sleep(600)

splits = draw_splits(problems.moons, per_class=3, unlabelled=40, test=20, splits=2, rng=0)
compare_all({"stuck": Stuck()}, {"moons": splits})
"""


def test_a_worker_does_not_outlive_a_killed_owner():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", OWNER], **pipes) as owner:
        assert int(owner.stdout.readline()) != owner.pid
        owner.kill()
        # The pipe ends only when the worker, which shares it, has gone too.
        assert owner.communicate(timeout=60)[0] == b""
