from itertools import product

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csgraph

from scenebrush.crf.borders import enlarge_labels
from scenebrush.crf.expansion import FORBIDDEN, Edges, expand, minimise
from scenebrush.crf.inference import CrfWeights, infer
from scenebrush.crf.potentials import ColourClusters, edge_costs, location_counts, location_scores
from scenebrush.crf.specks import drop_specks
from scenebrush.interaction.geodesic import distances, step_lengths
from scenebrush.lab import to_lab
from scenebrush.scaling import resize_image, resize_mask, resize_strokes, size_with

seeds = st.integers(0, 10_000)
tiny_shapes = st.sampled_from([(1, 1), (1, 6), (5, 1), (2, 4), (3, 3)])


def random_crf(seed, shape, count=3):
    rng = np.random.default_rng(seed)
    costs = rng.random((count, *shape), np.float32) * 3
    return (
        costs,
        Edges(*rng.random((2, *shape), np.float32)),
        rng.integers(count, size=shape).astype(np.uint8),
    )


def energy(costs, edges, labels):
    unary = np.take_along_axis(costs, labels[None], axis=0).sum(dtype=float)
    across = edges.right[:, :-1][labels[:, :-1] != labels[:, 1:]].sum(dtype=float)
    return unary + across + edges.down[:-1][labels[:-1] != labels[1:]].sum(dtype=float)


@given(seeds, tiny_shapes, st.integers(0, 2))
def test_an_expansion_is_the_best_of_all_possible_ones(seed, shape, label):
    costs, edges, labels = random_crf(seed, shape)
    moves = product([False, True], repeat=labels.size)
    best = min(energy(costs, edges, np.where(np.reshape(move, shape), label, labels)) for move in moves)
    expand(costs, edges, labels, label)
    assert energy(costs, edges, labels) == pytest.approx(best, abs=1e-5)


@given(seeds, st.sampled_from([0.0, 0.5, np.inf]))
def test_no_move_raises_the_energy_or_takes_a_forbidden_label(seed, doubt):
    costs, edges, labels = random_crf(seed, (9, 11), 4)
    forbidden = (np.random.default_rng(seed).random(costs.shape) < 0.2) & (
        labels != np.arange(4)[:, None, None]
    )
    costs[forbidden] = FORBIDDEN
    for label in [0, 1, 2, 3, 1, 0]:
        before = energy(costs, edges, labels)
        expand(costs, edges, labels, label, doubt)
        assert energy(costs, edges, labels) <= before + 1e-5
        assert not np.take_along_axis(forbidden, labels[None], axis=0).any()


@given(seeds, tiny_shapes)
def test_two_labels_are_solved_exactly(seed, shape):
    costs, edges, labels = random_crf(seed, shape, 2)
    best = min(energy(costs, edges, np.reshape(one, shape)) for one in product([0, 1], repeat=labels.size))
    minimise(costs, edges, labels)
    assert energy(costs, edges, labels) == pytest.approx(best, abs=1e-5)


def test_edge_costs_follow_the_papers_formula():
    lab = np.random.default_rng(0).random((60, 80, 3), np.float32) * 50
    across, down = (np.square(np.diff(lab, axis=axis)).sum(axis=2) for axis in (1, 0))
    beta = 1 / (2 * np.concatenate([across.ravel(), down.ravel()]).mean())
    edges = edge_costs(lab, 45, 10)
    assert np.allclose(edges.right[:, :-1], 45 * np.exp(-beta * across) + 10, rtol=0.01)
    assert np.allclose(edges.down[:-1], 45 * np.exp(-beta * down) + 10, rtol=0.01)


def test_the_colour_potential_favours_the_label_that_most_of_a_colour_has(scene):
    image, mask = scene(0)
    noisy = np.where(np.random.default_rng(0).random(mask.shape) < 0.3, (mask + 1) % 3, mask)
    assert np.array_equal(ColourClusters(to_lab(image)).costs(noisy, 3, 3).argmin(axis=0), mask)


def test_the_location_potential_is_the_smoothed_share_of_each_class():
    top = np.repeat(np.uint8([0, 255]), 21).reshape(42, 1)
    scores = location_scores(3 * location_counts(top, 2))
    assert np.exp(scores[0, 0]) == pytest.approx([1, 1 / 4]) and np.exp(scores[-1, 0]) == pytest.approx(
        [1, 1]
    )


def test_inference_mends_noisy_scores(scene):
    image, mask = scene(0)
    scores = (np.eye(5)[mask * 2] + np.random.default_rng(0).normal(0, 0.6, (*mask.shape, 5))).astype(
        np.float32
    )
    assert np.mean(scores.argmax(axis=2) == mask * 2) < 0.8
    assert np.mean(infer(scores, to_lab(image), CrfWeights(2, 0.3, 0.7, 0)) == mask * 2) > 0.99


@pytest.mark.parametrize("factor", [1.5, 2, 5, 16])
def test_enlarged_borders_follow_the_full_size_photo(scene, factor):
    image, mask = scene(1, (600, 801))
    coarse = resize_mask(mask, (round(600 / factor), round(801 / factor)))
    blocky = np.count_nonzero(resize_mask(coarse, mask.shape) != mask)
    assert np.count_nonzero(enlarge_labels(coarse, image) != mask) < blocky / 5


@given(seeds, *[st.integers(1, 40)] * 4)
def test_enlarging_invents_no_label_at_any_size(seed, rows, columns, height, width):
    rng = np.random.default_rng(seed)
    labels = rng.choice(np.uint8([3, 7, 255]), (rows, columns))
    fine = enlarge_labels(labels, rng.integers(256, size=(height, width, 3), dtype=np.uint8))
    assert fine.shape == (height, width) and np.isin(fine, labels).all()


@given(st.integers(1, 30_000), st.integers(1, 30_000))
def test_the_working_size_keeps_to_its_budget(height, width):
    rows, columns = size_with(76_800, (height, width), 8)
    assert rows % 8 == columns % 8 == 0 and 0.5 < rows * columns / 76_800 < 1.6


def test_shrinking_keeps_thin_strokes_and_does_not_shift_the_photo():
    strokes = np.full((900, 900), 255, np.uint8)
    strokes[:, 301] = 4
    assert (resize_strokes(strokes, (30, 30))[:, 10] == 4).all()
    ramp = np.tile(np.linspace(0, 255, 2047, dtype=np.float32), (2047, 1))
    assert resize_image(ramp, (100, 100)).mean() == pytest.approx(127.5, abs=1)


@given(seeds, st.integers(1, 7), st.integers(1, 7))
def test_geodesic_distances_agree_with_dijkstra(seed, height, width):
    rng = np.random.default_rng(seed)
    features = rng.random((2, height, width), np.float32) * 5
    graph = np.zeros((height * width,) * 2)
    for (a, here), (b, there) in product(enumerate(np.ndindex(height, width)), repeat=2):
        if np.abs(np.subtract(here, there)).max() == 1:
            run = np.linalg.norm(np.subtract(here, there))
            graph[a, b] = 0.3 * run + max(
                np.linalg.norm(features[:, *here] - features[:, *there]) - 0.5 * run, 0
            )
    start = rng.integers(height * width)
    found = distances(
        step_lengths(features, 0.3, 0.5), np.arange(height * width).reshape(height, width) == start, 8
    )
    assert np.allclose(found.ravel(), csgraph.dijkstra(graph, indices=start), atol=1e-4)


@given(st.integers(0, 999), st.integers(1, 40), st.integers(1, 150), st.integers(0, 9))
def test_exactly_the_small_regions_take_a_label_beside_them(seed, height, width, least):
    labels = np.random.default_rng(seed).choice(np.uint8([0, 1, 255]), (height, width), p=[0.7, 0.2, 0.1])
    cleaned, square = labels.copy(), np.ones((3, 3), bool)
    drop_specks(cleaned, least)
    small = np.zeros(labels.shape, bool)
    for label in np.unique(labels):
        regions, _ = scipy.ndimage.label(labels == label, square)
        small |= (regions > 0) & (np.bincount(regions.ravel()) < min(least, labels.size))[regions]
    assert np.array_equal(cleaned != labels, small)
    for label in np.unique(cleaned[small]):
        regions, _ = scipy.ndimage.label((labels == label) | (cleaned == label), square)
        assert set(regions[cleaned == label]) <= set(regions[labels == label])
