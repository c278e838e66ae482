from itertools import product

import numpy as np
import pytest

from scenebrush.inpainting import pieces, search
from scenebrush.inpainting.levels import FEATURES, RADIUS
from scenebrush.inpainting.poisson import Links, corrections

SIDE = 2 * RADIUS + 1


def test_corrections_are_the_least_squares_answer():
    rng, shape = np.random.default_rng(0), (5, 6)
    free = rng.random(shape) < 0.7
    down, right = (Links(rng.normal(size=(*shape, 2)), rng.uniform(0.1, 1, shape)) for _ in range(2))
    unit = np.eye(free.size).reshape(*shape, -1)[..., free.ravel()]
    rows, targets = list(0.1 * unit[free]), [(0, 0)] * free.sum()
    for (links, dy, dx), (y, x) in product(((down, 1, 0), (right, 0, 1)), np.ndindex(shape)):
        if y + dy < shape[0] and x + dx < shape[1]:
            rows.append(np.sqrt(links.weights[y, x]) * (unit[y + dy, x + dx] - unit[y, x]))
            targets.append(np.sqrt(links.weights[y, x]) * links.steps[y, x])
    result = corrections(free, down, right, 0.01)
    assert np.allclose(result[free], np.linalg.lstsq(np.array(rows), np.array(targets))[0], atol=1e-5)
    assert not result[~free].any()


def test_a_vote_is_the_weighted_mean_of_the_patches():
    rng = np.random.default_rng(0)
    padded = rng.random((20, 34, FEATURES), np.float32)
    hole = np.zeros((20, 34), bool)
    hole[6:9, 6:9] = True
    ys, xs = np.nonzero(np.ones((8, 8)))
    offsets = rng.integers((0, 12), (6, 20), (14, 28, 2), np.int32)
    weights = rng.random(64, np.float32)
    sums, totals = np.zeros(padded.shape), np.zeros((20, 34, 1))
    for y, x, weight in zip(ys, xs, weights, strict=True):
        down, right = offsets[y, x]
        sums[y : y + SIDE, x : x + SIDE] += weight * padded[y + down :, x + right :][:SIDE, :SIDE]
        totals[y : y + SIDE, x : x + SIDE] += weight
    expected = np.where(hole[..., None], sums / np.maximum(totals, 1e-9), padded)
    search._vote(padded, hole, offsets, ys, xs, weights)
    assert np.allclose(padded, expected, atol=1e-5)


def test_a_move_prices_every_choice_as_the_seams_would():
    rng, shape = np.random.default_rng(0), (12, 20)
    features = rng.uniform(0, 0.02, (*shape, FEATURES)).astype(np.float32)
    hole = np.zeros(shape, bool)
    hole[3:6, 3:6] = True
    offsets = (rng.integers((0, 6), (2, 8), (*shape, 2)) * hole[..., None]).astype(np.int32)
    guides = np.zeros_like(features), np.zeros(shape, np.uint8), np.zeros(shape, np.int32)
    extra, (right, down), free = pieces._move(
        features, *guides, np.zeros((1, 1), np.float32), hole, ~hole, offsets, (0, 0, 9, 9), 3, 9
    )

    def seams(taking):
        chosen, total = np.where(taking[..., None], (3, 9), offsets[:9, :9]), 0
        for (y, x), (dy, dx) in product(np.ndindex(8, 8), ((0, 1), (1, 0))):
            for place in ((y, x), (y + dy, x + dx)):
                a, b = (features[tuple(place + offset)] for offset in (chosen[y, x], chosen[y + dy, x + dx]))
                if distance := np.linalg.norm(a - b):
                    total += distance + pieces._BREAK * distance**2 + pieces._SEAM
        return total

    assert np.array_equal(free, hole[:9, :9])
    for _ in range(10):
        taking = free & (rng.random(free.shape) < 0.5)
        cut = right[:, :-1][np.diff(taking, axis=1)].sum() + down[:-1][np.diff(taking, axis=0)].sum()
        assert extra[taking].sum() + cut == pytest.approx(
            seams(taking) - seams(np.zeros_like(free)), abs=1e-4
        )
