from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenebrush.boosting.booster import Booster, Growth, Pool
from scenebrush.boosting.filters import (
    BINS,
    choose_thresholds,
    integrate,
    random_filters,
    respond,
    spanning,
    to_bins,
)
from scenebrush.boosting.head import Head, HeadFit
from scenebrush.boosting.lanes import padded
from scenebrush.boosting.splits import best_splits, leaf_values, sum_by_leaf
from scenebrush.boosting.trees import Trees
from scenebrush.boosting.vote import WINDOWS, Vote, VoteFit, responses

seeds = st.integers(0, 10_000)


def naive_response(planes, filter_, y, x):
    plane, top, left, bottom, right = filter_
    under = planes[plane, max(y + top, 0) : max(y + bottom, 0), max(x + left, 0) : max(x + right, 0)]
    return under.mean() if under.size else 0


def random_planes(rng, shape=None):
    return rng.integers(256, size=(3, *(shape or rng.integers(1, 12, 2)))).astype(np.uint8)


def every_cell(planes):
    return (axis.ravel() for axis in np.indices(planes.shape[1:], np.int32))


@given(seeds)
def test_responses_are_means_over_clipped_rectangles(seed):
    rng = np.random.default_rng(seed)
    planes, filters = random_planes(rng), random_filters(6, 3, 9, seed % 2 == 0, rng)
    ys, xs = every_cell(planes)
    expected = [[naive_response(planes, one, y, x) for y, x in zip(ys, xs, strict=True)] for one in filters]
    assert np.allclose(respond(integrate(planes, 0), filters, ys, xs), expected)


@given(seeds)
def test_bins_count_the_thresholds_passed(seed):
    rng = np.random.default_rng(seed)
    found = np.maximum(rng.normal(size=(4, 50)), 0).astype(np.float32)
    thresholds, bins = choose_thresholds(found), np.zeros((4, 53), np.uint8)
    to_bins(found, thresholds, bins, 3)
    assert np.array_equal(bins[:, 3:], (found[..., None] > thresholds[:, None]).sum(axis=2))
    assert np.array_equal(bins[:, 3:] == 0, found <= 1e-5)


@given(seeds, st.integers(1, 4), st.sampled_from([1, 5, 17, 40]), st.booleans())
def test_trees_score_as_a_walk_down_each_would(seed, depth, classes, separable):
    rng = np.random.default_rng(seed)
    planes = random_planes(rng)
    filters = rng.permutation(random_filters(3 * depth, 3, 9, False, rng)).reshape(3, depth, 5)
    if separable:
        filters = np.array([spanning(tree, rng.integers(2)) for tree in filters])
    thresholds = rng.uniform(80, 170, (3, depth)).astype(np.float32)
    trees = Trees(filters, thresholds, rng.normal(size=(3, 2**depth, classes)).astype(np.float32))
    expected = np.zeros((*planes.shape[1:], classes))
    for y, x, tree in np.ndindex(*planes.shape[1:], 3):
        answers = [naive_response(planes, one, y, x) for one in filters[tree]] > thresholds[tree]
        expected[y, x] += trees.leaves[tree, answers @ 2 ** np.arange(depth)]
    assert np.allclose(trees.scores(planes), expected, atol=1e-5)


def random_problem(seed, classes, leaves):
    rng = np.random.default_rng(seed)
    bins = rng.integers(BINS, size=(3, 60)).astype(np.uint8)
    slopes, curvatures = rng.normal(size=(60, classes)), rng.random((60, classes))
    return bins, slopes, curvatures, rng.integers(leaves, size=60).astype(np.uint8)


@given(seeds, st.sampled_from([2, 9, 21]), st.sampled_from([1, 4]))
def test_the_best_split_is_the_best_of_all_thresholds(seed, classes, leaves):
    bins, slopes, curvatures, reached = random_problem(seed, classes, leaves)
    moments = padded(np.hstack([slopes, curvatures]))
    totals = sum_by_leaf(moments, reached, leaves)
    gains, cuts = best_splits(bins, np.arange(3), moments, reached, totals, classes, 0.5, False)

    def gain(row, cut):
        groups = [(reached == leaf) & ((row > cut) == side) for leaf in range(leaves) for side in (0, 1)]
        return sum(
            (slopes[group].sum(axis=0) ** 2 / (curvatures[group].sum(axis=0) + 0.5)).sum() for group in groups
        )

    for row, found, cut in zip(bins, gains, cuts, strict=True):
        assert found == pytest.approx(max(gain(row, each) for each in range(BINS - 1)), rel=1e-3)
        assert found == pytest.approx(gain(row, cut), rel=1e-3)


def test_sharing_comes_close_to_trying_every_set_of_classes():
    """Against JointBoost's weighted squared error, with its closed forms for the steps and constants."""
    ratios = []
    for seed in range(20):
        bins, signs, weights, reached = random_problem(seed, 4, 1)
        signs = np.sign(signs)
        moments = padded(np.hstack([weights * signs, weights]))
        totals = sum_by_leaf(moments, reached, 1)
        (gain,), (cut,) = best_splits(bins, np.arange(1), moments, reached, totals, 4, 1e-9, True)
        above = bins[0] > cut
        constants = (weights * signs).sum(axis=0) / weights.sum(axis=0)

        def fall(guesses, signs=signs, weights=weights, constants=constants):
            return (weights * ((signs - constants) ** 2 - (signs - guesses) ** 2)).sum()

        falls = []
        for members in map(np.array, list(product([False, True], repeat=4))[1:]):
            sides = [
                np.average(signs[side][:, members], weights=weights[side][:, members])
                for side in (~above, above)
            ]
            falls.append(fall(np.where(members, np.take(sides, above)[:, None], constants)))
        values = leaf_values(sum_by_leaf(moments, above.view(np.uint8), 2), 4, 1e-9, True)
        assert fall(values[above.view(np.uint8)]) == pytest.approx(gain, rel=1e-2)
        ratios.append(gain / max(falls))
    assert max(ratios) < 1.01 and np.mean(ratios) > 0.95


@pytest.mark.parametrize(("depth", "shared"), [(1, True), (3, False)])
def test_boosting_learns_and_its_trees_give_the_scores_that_it_kept(depth, shared):
    rng = np.random.default_rng(0)
    labels = np.kron(rng.integers(3, size=(5, 5)), np.ones((6, 6), int))
    planes = (random_planes(rng, (30, 30)) // 2 + 60 * (labels == np.arange(3)[:, None, None])).astype(
        np.uint8
    )
    filters = random_filters(200, 3, 2, True, rng)
    found = respond(integrate(planes, 0), filters, *every_cell(planes))
    pool = Pool(filters, choose_thresholds(found), np.empty(found.shape, np.uint8))
    to_bins(found, pool.thresholds, pool.bins, 0)
    growth = Growth(
        depth, shared, rate=0.5, damping=1e-3, block=10, sample=500, tried=100, shortlist=20, wildcards=5
    )
    targets = np.eye(3, dtype=np.float32)[labels.ravel()]
    booster = Booster(targets, np.zeros_like(targets), np.ones(900, np.float32), growth)
    trees = Trees.joined([booster.grow_block(pool, rng) for _ in range(6)])
    assert np.allclose(trees.scores(planes).reshape(900, 3), booster.scores, atol=1e-4)
    assert np.mean(booster.scores.argmax(axis=1) == labels.ravel()) > 0.9


def test_the_vote_learns_and_scores_as_a_sum_over_its_responses():
    rng = np.random.default_rng(0)
    labels = np.indices((12, 12))[1] // 6
    textons = (np.kron(labels, np.ones((2, 2))) * 4 + rng.integers(4, size=(2, 24, 24))).astype(np.uint16)
    found = responses(textons, 8, *(axis.ravel() for axis in np.indices((12, 12))))
    targets = np.eye(2, dtype=np.float32)[labels.ravel()]
    fit = VoteFit(found, targets, np.zeros_like(targets), np.ones(144, np.float32))
    *_, vote = fit.steps(np.arange(144), 40, rng)
    assert np.array_equal(vote.scores(textons).argmax(axis=2), labels)

    exact = [0, 2, len(WINDOWS) - 1]  # the others are interpolated
    part = Vote(WINDOWS[exact], vote.weights[:, exact], vote.biases[exact])
    expected = np.tensordot(found[:, :, exact] / 255, part.weights, 3) + part.biases.sum(axis=0)
    assert np.allclose(part.scores(textons).reshape(144, 2), expected, atol=0.1)


def random_head(rng, hidden):
    first, second = rng.normal(size=(6, 3 + hidden)), rng.normal(size=(hidden, 4, 3))
    return Head(first.astype(np.float32), second.astype(np.float32))


@given(seeds)
def test_a_head_scores_each_quarter_of_each_patch(seed):
    rng = np.random.default_rng(seed)
    head, patches = random_head(rng, 4), rng.normal(size=(*rng.integers(1, 4, 2), 5)).astype(np.float16)
    scores = head.scores(patches)
    for y, x in np.ndindex(scores.shape[:2]):
        both = np.append(patches[y // 2, x // 2], 1) @ head.first
        expected = both[:3] + np.maximum(both[3:], 0) @ head.second[:, y % 2 * 2 + x % 2]
        assert np.allclose(scores[y, x], expected, atol=1e-3)
    other = random_head(rng, 2)
    mean = Head.mean([head, other], 1).scores(patches)
    assert np.allclose(mean, (scores + other.scores(patches)) / 2, atol=1e-3)


def test_a_head_learns_what_no_line_separates_and_tells_quarters_apart():
    rng = np.random.default_rng(0)
    signs, quarters = rng.choice([-1, 1], (2000, 2)), rng.integers(4, size=2000)
    features = (signs.repeat(50, axis=1) + rng.normal(5, 0.3, (2000, 100))).astype(np.float16)
    labels = np.where(quarters == 1, 2, signs.prod(axis=1) > 0)
    targets = np.eye(3, dtype=np.float32)[labels]
    fit = HeadFit(
        list(features), quarters, targets, 0 * targets, np.ones(2000, np.float32), np.ones(100, np.float32)
    )
    *_, head = fit.steps(np.arange(1500), 200, 32, rng)
    scores = head.scores(features[1500:, None]).reshape(500, 4, 3)[np.arange(500), quarters[1500:]]
    assert np.array_equal(scores.argmax(axis=1), labels[1500:])
