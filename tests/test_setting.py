import dataclasses

import numpy as np
import pytest

from sslgen import Setting


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("sigma", 0),
        ("sigma", float("nan")),
        ("sigma", "0.6"),
        ("d", 2.5),
        ("d", True),
        ("n", 0),
        ("m", float("inf")),
        ("l2", -1),
        ("reuse_labelled", "false"),
    ],
)
def test_a_bad_value_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        Setting(**{name: value})


def test_whole_floats_and_numpy_scalars_become_plain_numbers():
    setting = Setting(sigma=np.float32(0.5), n=1e3, d=np.int64(3))
    assert setting == Setting(sigma=0.5, n=1000, d=3)
    assert [type(setting.sigma), type(setting.n), type(setting.d)] == [float, int, int]


def test_a_setting_is_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        Setting().n = 3
