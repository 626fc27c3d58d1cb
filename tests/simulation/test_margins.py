"""The single-precision normals, their tails, and the sums over them."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from sslgen.claims import agree, frequency_agrees
from sslgen.simulation import estimate
from sslgen.simulation.margins import BLOCK, fill_with_normals, margin_means


def test_normals_have_the_right_body_tails_and_no_dependence():
    normals = np.empty(2**23, dtype=np.float32)
    fill_with_normals(np.random.default_rng(0), normals)
    assert stats.kstest(normals[::41], "norm").pvalue > 1e-4
    levels = np.array([0, 1, 2, 3, 4, 4.5])
    for side in (normals, -normals):
        counts = [np.count_nonzero(side > level) for level in levels]
        assert frequency_agrees(counts, len(normals), stats.norm.sf(levels))
    first, second = np.abs(normals.reshape(2, -1))
    assert agree(np.corrcoef(first, second)[0, 1], 0, stderr=len(first) ** -0.5)


def test_extreme_bits_give_finite_normals_that_reach_the_stated_tail():
    bits = np.array([0, 2**32 - 1, 0, 0], dtype=np.uint32).view(np.uint64)
    normals = np.empty(4, dtype=np.float32)
    fill_with_normals(
        SimpleNamespace(bit_generator=SimpleNamespace(random_raw=lambda _: bits)), normals
    )
    np.testing.assert_allclose(normals, [np.sqrt(66 * np.log(2)), 0, 0, 0], atol=1e-4)


@pytest.mark.parametrize(("m", "runs"), [(1, 9999), (37, 9999), (BLOCK + 3, 60)])
@pytest.mark.parametrize("signal", [-0.7, 0.0, 2.5, 100.0])
def test_margin_means_match_the_folded_normal(signal, m, runs):
    means = estimate(np.transpose(margin_means(np.random.default_rng(0), np.full(runs, signal), m)))
    expected = [stats.foldnorm(abs(signal)).mean(), 1 - 2 * stats.norm.sf(signal), 0]
    assert agree(means.mean, expected, stderr=means.stderr)
    assert means.stderr[2] == pytest.approx((m * runs) ** -0.5, rel=0.3)
