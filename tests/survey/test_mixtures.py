import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from sslgen.survey.mixtures import bayes_error, log_swap_probability, swap_exponent


@pytest.mark.parametrize(("mu", "eta"), [(0.5, 0.5), (0.5, 0.3), (1.5, 0.9)])
def test_closed_forms_match_integrals_of_the_densities(mu, eta):
    x = np.linspace(-12, 12, 100_001)
    ones, zeros = eta * norm.pdf(x, mu), (1 - eta) * norm.pdf(x, -mu)
    overlap = np.trapezoid(np.minimum(ones, zeros), x)
    assert bayes_error(mu, eta) == pytest.approx(overlap)
    assert np.exp(swap_exponent(mu, eta)) == pytest.approx(
        2 * np.trapezoid(np.sqrt(ones * zeros), x)
    )
    # One example misleads the test exactly when the Bayes rule gets it wrong.
    assert np.exp(log_swap_probability(1, mu, eta)) == pytest.approx(overlap)


@given(st.integers(1, 3000), st.floats(0.05, 4), st.floats(0.01, 0.99))
def test_the_exponent_bounds_the_chance_and_is_sharp(n, mu, eta):
    shortfall = n * swap_exponent(mu, eta) - log_swap_probability(n, mu, eta)
    assert 0 < shortfall < np.log(n) + 10


def test_a_missing_class_is_refused():
    with pytest.raises(ValueError, match="eta must be"):
        swap_exponent(1, 0)
