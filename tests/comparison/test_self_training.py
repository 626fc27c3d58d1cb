import numpy as np
import pytest

from sslgen import Setting, simulation
from sslgen.claims import agree
from sslgen.comparison import MeanSelfTraining, compare, draw_splits, problems


def test_it_errs_as_often_as_the_simulator_says():
    splits = draw_splits(problems.gaussians, per_class=1, unlabelled=6, test=50, splits=600, rng=0)
    errors = compare(MeanSelfTraining(rounds=2, random_state=0), splits).semi_supervised
    simulated = simulation.simulate(
        Setting(sigma=1 / 1.5, d=2, n=2, m=3), rounds=2, runs=20_000, rng=0
    )
    assert agree(errors.mean(), simulated.error_rate.mean[2], stderr=errors.std() / np.sqrt(600))


def test_each_round_uses_its_own_batch_alone():
    X, y = [[-1.0], [1.0], [-2.0], [4.0]], [0, 1, -1, -1]
    found = {MeanSelfTraining(rounds=5, random_state=s).fit(X, y).coef_[0] for s in range(10)}
    assert found == {2.0, 4.0}


def test_without_unlabelled_rows_it_is_the_signed_mean():
    model = MeanSelfTraining().fit([[-1.0, 2.0], [3.0, 4.0]], ["no", "yes"])
    np.testing.assert_allclose(model.coef_, [2, 1])
    assert model.predict([[1, 0], [-1, 0]]).tolist() == ["yes", "no"]


def test_three_classes_are_refused():
    with pytest.raises(ValueError, match="binary"):
        MeanSelfTraining().fit([[0], [1], [2]], [0, 1, 2])
