"""The small model of each step, against a decomposition of the whole covariance matrix."""

import numpy as np
import pytest

from sslgen.learners import EMLinearDiscriminant, MixtureThenLabel, PessimisticLinearDiscriminant
from sslgen.learners.subspace import Spectrum


def many_features():
    rng = np.random.default_rng(0)
    truth = np.arange(400) % 3
    noise = rng.normal(size=(400, 150))
    means = 0.3 * rng.normal(size=(3, 150))[truth]
    mixing = np.geomspace(0.03, 1, 150)[:, None] ** 1.2 * rng.normal(size=(150, 150))
    return {
        "no variance near the floor": (noise + means, truth),
        "variances on both sides of the floor": ((noise + means) @ mixing, truth),
        "more features than rows": ((noise + means)[:60], truth[:60]),
        "constant features": ((noise + means) * (np.arange(150) % 5 > 0), truth),
        "nothing varies": (np.ones_like(noise), truth),
    }


@pytest.mark.parametrize("case", many_features())
@pytest.mark.parametrize(
    "learner",
    [
        EMLinearDiscriminant(max_iter=8),
        MixtureThenLabel(max_iter=8, n_init=1, random_state=0),
        PessimisticLinearDiscriminant(max_iter=3),
    ],
    ids=lambda learner: type(learner).__name__,
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_subspace_changes_nothing(learner, case, monkeypatch):
    X, truth = many_features()[case]
    y = np.where(np.arange(len(X)) < 30, truth, -1)

    def outcome():
        joint = learner.fit(X, y).predict_joint_log_proba(X)
        return np.append(joint, [learner.n_iter_, getattr(learner, "worst_case_gain_", 0)])

    assert Spectrum.saves_time(features=X.shape[1], classes=3)
    quick = outcome()
    monkeypatch.setattr(Spectrum, "saves_time", lambda **_: False)
    np.testing.assert_allclose(quick, outcome(), rtol=1e-7, atol=1e-6)
