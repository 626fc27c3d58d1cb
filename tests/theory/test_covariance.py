import numpy as np
import pytest

from sslgen import Setting, simulation, theory
from sslgen.claims import agree


@pytest.mark.parametrize(
    "setting", [Setting(), Setting(1.5, 1, 2), Setting(2.0, 6, 5, 50, l2=0.2, reuse_labelled=True)]
)
def test_an_isotropic_covariance_gives_theorem_3(setting):
    ours = theory.gen_error_with_covariance(setting, setting.sigma**2 * np.eye(setting.d), 8)
    np.testing.assert_allclose(ours, theory.gen_error(setting, 8, "mean-field"), atol=1e-3)


@pytest.mark.parametrize("reuse", [False, True])
def test_a_tilted_covariance_matches_the_literal_procedure(reuse):
    setting = Setting(sigma=0.9, n=40, m=400, reuse_labelled=reuse)
    tilted = 0.9**2 * np.array([[0.6, 0.3], [0.3, 0.8]])
    simulated = simulation.simulate_literal(setting, 5, 4000, rng=0, covariance=tilted).gen_error
    for covariance, matches in [(tilted, True), (np.diag(np.diag(tilted)), False)]:
        ours = theory.gen_error_with_covariance(setting, covariance, 5)
        assert bool(agree(ours, simulated.mean, stderr=simulated.stderr)) == matches


@pytest.mark.parametrize(
    ("covariance", "cause"),
    [
        (np.eye(3), "shape"),
        ([[1, 2], [2, 1]], "positive definite"),
        ([[1e-9, 5e-10], [0, 1e-9]], "symmetric"),
        ([[np.nan, 0], [0, 1]], "finite"),
    ],
)
def test_a_bad_covariance_is_refused(covariance, cause):
    with pytest.raises(ValueError, match=cause):
        theory.gen_error_with_covariance(Setting(), covariance)
