import itertools

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from sslgen.training import RunSettings
from sslgen.training.batches import Crops, epoch_rows, split


@given(st.integers(2, 90), st.integers(1, 200), st.integers(1, 40))
def test_an_epoch_is_one_pass_over_the_subset_in_half_labelled_batches(labelled, subset, half):
    run = RunSettings(labelled=labelled, batch_size=2 * half)
    known, unknown = np.hsplit(epoch_rows(np.random.default_rng(0), run, subset), 2)
    assert sorted(unknown.ravel()[:subset]) == list(range(labelled, labelled + subset))
    assert unknown.shape[1] == half and unknown.size < subset + half
    uses = np.bincount(known.ravel(), minlength=labelled)
    assert len(uses) == labelled and np.ptp(uses) <= 1


def test_round_zero_is_one_pass_over_the_labels():
    rows = epoch_rows(np.random.default_rng(0), RunSettings(), 0)
    assert rows.shape == (8, 64) and sorted(rows.ravel()[:500]) == list(range(500))


def test_the_split_is_disjoint_and_depends_on_the_seed_alone():
    labelled, pool = split(RunSettings(pool=3000), 10_000)
    assert (len(labelled), len(pool), len({*labelled, *pool})) == (500, 3000, 3500)
    assert (split(RunSettings().under("as-released"), 10_000)[0] == labelled).all()
    assert (split(RunSettings(seed=1), 10_000)[0] != labelled).any()


def test_more_labels_than_images_is_refused():
    with pytest.raises(ValueError, match=r"500 labelled .* only 400 training images\. Lower"):
        split(RunSettings(), 400)


def test_augmentation_draws_every_padded_crop_and_flip_of_the_right_image_evenly():
    rng = np.random.default_rng(0)
    images = rng.integers(1, 256, size=(3, 2, 6, 7), dtype=np.uint8)
    padded = np.pad(images[1], [(0, 0), (4, 4), (4, 4)])
    counts = {
        padded[:, top : top + 6, left : left + 7][:, :, ::direction].tobytes(): 0
        for top, left, direction in itertools.product(range(9), range(9), (1, -1))
    }
    drawn = Crops(torch.from_numpy(images)).draw(rng, np.ones((162, 100), np.int64))
    for crop in drawn.flatten(end_dim=1).numpy():
        counts[crop.tobytes()] += 1
    assert len(counts) == 162 and 50 < min(counts.values()) < max(counts.values()) < 150
