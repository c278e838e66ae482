"""Each stage against a naive oracle."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenebrush.context import filtered, temporal
from scenebrush.context.gabor import gabor_energy, gabor_hsv
from scenebrush.context.pairs import DISPLACEMENTS, GRID, pair_shares
from scenebrush.context.search import any_in_cells
from scenebrush.context.tagger import MAX_EXAMPLES, examples_to_keep
from scenebrush.textons.descriptors import Appearance


@pytest.mark.parametrize(("scale", "direction"), list(product(range(3), range(4))))
def test_a_grating_excites_its_own_gabor_filter(scale, direction):
    y, x = np.indices((128, 128))
    along = x * np.cos(direction * np.pi / 4) + y * np.sin(direction * np.pi / 4)
    energy = gabor_energy(np.float32(50 + 20 * np.sin(2 * np.pi * along / (4 << scale))))
    assert (energy[8:-8, 8:-8].argmax(axis=2) == 4 * scale + direction).all()


def test_reds_on_either_side_of_hue_zero_are_alike():
    one, other, cyan = (
        gabor_hsv(Appearance(np.full((16, 16, 3), colour, np.uint8)))
        for colour in ((255, 5, 0), (255, 0, 5), (0, 255, 255))
    )
    assert np.abs(one - other).max() < 0.1
    assert one[0, 0, -3:] == pytest.approx([1, 0, 1], abs=0.05)
    assert cyan[0, 0, -3:] == pytest.approx([-1, 0, 1], abs=0.05)


def test_pair_shares_match_counting_every_pair_of_points():
    textons = np.random.default_rng(0).integers(3, size=(2 * GRID, GRID))
    counts = np.zeros((len(DISPLACEMENTS), 3, 3))
    for (y, x), (v, u) in product(np.ndindex(textons.shape), repeat=2):
        for index, (rows, columns) in enumerate(DISPLACEMENTS.values()):
            if v // 2 - y // 2 in rows and u - x in columns:
                counts[index, textons[y, x], textons[v, u]] += 1
    assert np.allclose(pair_shares(textons, 3), counts / counts.sum(axis=(1, 2), keepdims=True))


def test_the_filter_matches_summing_over_every_path(monkeypatch):
    monkeypatch.setattr(temporal, "_RATES", [0.3])
    chances = np.random.default_rng(0).dirichlet([1, 1, 1], 5)
    expected = np.zeros((5, 3))
    for path in map(np.array, product(range(3), repeat=5)):
        steps = 0.1 + 0.7 * (path[1:] == path[:-1])
        expected[range(5), path] += steps.prod() * chances[range(5), path].prod()
    assert np.allclose(filtered(chances), expected / expected.sum(axis=1, keepdims=True), atol=1e-3)


def noisy(truth, tags=5):
    """Chances that are as often right as they claim: 7 times in 10."""
    rng = np.random.default_rng(0)
    said = np.where(rng.random(len(truth)) < 0.625, truth, rng.integers(tags, size=len(truth)))
    return 0.075 + 0.625 * np.eye(tags)[said]


def test_the_filter_mends_runs_that_come_in_any_order():
    truth = np.repeat([3, 0, 4, 0, 2, 1, 3], 30)
    assert np.mean(noisy(truth).argmax(axis=1) == truth) < 0.75
    assert np.mean(filtered(noisy(truth)).argmax(axis=1) == truth) > 0.95


def test_the_filter_leaves_unrelated_photos_alone():
    chances = noisy(np.random.default_rng(1).integers(5, size=200))
    assert (filtered(chances).argmax(axis=1) == chances.argmax(axis=1)).all()


@pytest.mark.parametrize("frames", [0, 1, 20_000])
def test_the_filter_takes_any_length_and_chances_of_zero(frames):
    certain = np.eye(2)[np.arange(frames) // 50 % 2]
    assert np.allclose(filtered(certain), certain, atol=1e-3)


@given(st.tuples(*[st.integers(1, 40)] * 4), st.integers(0, 1599))
def test_no_flag_is_lost_or_moved_on_a_grid(sides, place):
    flags = np.zeros(sides[:2], bool)
    flags.flat[place % flags.size] = True
    cells = np.argwhere(any_in_cells(flags, sides[2:]))
    distances = np.abs((cells + 0.5) / sides[2:] - (np.argwhere(flags) + 0.5) / sides[:2])
    assert len(cells) and (distances <= 1 / np.minimum(sides[:2], sides[2:])).all()


def test_only_the_commonest_tag_is_thinned_out():
    tags = ["common"] * 30_000 + ["rare"] * 7
    kept = examples_to_keep(tags)
    assert len(set(kept)) == MAX_EXAMPLES and kept[-7:] == list(range(30_000, 30_007))
    assert np.diff(kept).max() <= 11
