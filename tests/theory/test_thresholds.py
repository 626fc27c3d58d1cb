from dataclasses import replace

import numpy as np
import pytest

from sslgen import Setting, theory


def first_change(setting, method="mean-field"):
    return np.diff(theory.gen_error(setting, 1, method))[0]


@pytest.mark.parametrize("method", ["printed", "mean-field"])
@pytest.mark.parametrize("setting", [Setting(), Setting(d=5, n=40, m=300, reuse_labelled=True)])
def test_gen_error_starts_to_rise_at_the_critical_sigma(setting, method):
    critical = theory.critical_sigma(setting, method)
    below = [first_change(replace(setting, sigma=s), method) for s in np.linspace(0.1, critical, 9)]
    assert max(below[:-1]) < 0
    assert below[-1] == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize("setting", [Setting(), Setting(sigma=2.0), Setting(sigma=0.3, m=70)])
def test_crossover_is_the_first_n_of_a_plain_search(setting):
    first = next(n for n in range(1, 200) if first_change(replace(setting, n=n)) > 0)
    assert theory.crossover_n(setting) == first


def test_no_crossing_gives_none():
    assert theory.critical_sigma(Setting(d=50, n=2)) is None
    assert theory.crossover_n(Setting(sigma=0.05, reuse_labelled=True)) is None
