import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

from sslgen.claims import agree
from sslgen.survey.curve_regression import neighbour_errors


def test_errors_match_scikit_learn_on_noisy_responses():
    rng, radii = np.random.default_rng(0), [0.3, 1.0]

    def embed(angles):
        waves = [r * np.exp(1j * j * angles) for j, r in enumerate(radii, 1)]
        return np.column_stack([*np.real(waves), *np.imag(waves)])

    def error():
        train, test = rng.uniform(0, 2 * np.pi, (2, 100))
        model = KNeighborsRegressor(20).fit(embed(train), np.sin(train) + rng.normal(0, 0.5, 100))
        return np.mean((model.predict(embed(test)) - np.sin(test)) ** 2)

    theirs = np.array([error() for _ in range(150)])
    ours = neighbour_errors(radii, 100, repeats=600, rng=1)
    assert agree(ours.supervised.mean(), theirs.mean(), stderr=theirs.std() / np.sqrt(150))
    assert ours.semi_supervised.mean() < ours.supervised.mean() / 2


@pytest.mark.parametrize("radii", [[], [0.0], [np.nan], [[1.0]]])
def test_bad_radii_are_refused(radii):
    with pytest.raises(ValueError, match="radii"):
        neighbour_errors(radii, 10, repeats=1, rng=0)
