"""Colour statistics, and the permutation test over pairs of classes."""

import itertools
import os
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from sslgen.training import Dataset, RecordError, colours, load_dataset

RECORDS = Path(__file__).parents[2] / "book" / "records"


def test_colours_come_from_the_test_images_and_survive_a_round_trip(tmp_path):
    images = np.zeros((10, 3, 4, 4), np.uint8)
    images[0, 0, :2] = images[1, 2] = 255
    labels = np.arange(10)
    data = Dataset(255 - images, labels, images, labels, colours.CIFAR10_CLASSES, "")
    colours.write_colours(tmp_path, colours.measure_colours(data))
    read = colours.read_colours(tmp_path)
    np.testing.assert_array_equal(read["airplane"], [[0.5, 0, 0], [0.5, 0, 0]])
    np.testing.assert_array_equal(read["automobile"], [[0, 0, 1], [0, 0, 0]])
    path = tmp_path / colours.FILE_NAME
    text = path.read_text()
    for damaged in (text[:-20], text[: text.index("truck")], text.replace("0.5000000000", "nan")):
        path.write_text(damaged)
        with pytest.raises(RecordError, match="is damaged"):
            colours.read_colours(tmp_path)


def test_the_shipped_colours_are_those_of_cifar10():
    folder = os.environ.get("SSLGEN_DATA")
    if not folder or not (Path(folder) / "cifar-10-batches-bin" / "test_batch.bin").exists():
        pytest.skip("needs CIFAR-10 in SSLGEN_DATA")
    shipped, measured = (
        colours.read_colours(RECORDS),
        colours.measure_colours(load_dataset("cifar10")),
    )
    assert list(shipped) == list(measured)
    np.testing.assert_allclose(list(shipped.values()), list(measured.values()), atol=1e-9)


def test_the_p_value_is_that_of_every_relabelling():
    names = "abcde"
    pairs = list(itertools.combinations(names, 2))
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=10), rng.integers(0, 6, 10)
    first, second = (dict(zip(pairs, values, strict=True)) for values in (x, y))
    correlations = []
    for order in itertools.permutations(names):
        renamed = dict(zip(names, order, strict=True))
        moved = [first[tuple(sorted(map(renamed.get, pair)))] for pair in pairs]
        correlations.append(stats.spearmanr(moved, y).statistic)
    exact = np.mean(np.abs(correlations) >= abs(correlations[0]) - 1e-12)
    correlation, p_value = colours.pair_correlation(first, second, rng=0)
    assert correlation == pytest.approx(correlations[0])
    assert p_value == pytest.approx(exact, abs=0.02)
    del first["a", "b"], second["a", "b"]
    with pytest.raises(ValueError, match="each pair"):
        colours.pair_correlation(first, second)
