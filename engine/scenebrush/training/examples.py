"""The cells of the views that a classifier learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Flags, Floats, Ints, Mask
from scenebrush.boosting.losses import softmax
from scenebrush.datasets.mask_file import values_in
from scenebrush.parallel import each
from scenebrush.scaling import resize_scores, size_of
from scenebrush.training.views import View

_REGION_POWER = 0.25
_ANCHOR_SHARE = 0.3
UNCHECKED_ODDS = {"textons": 0.75, "pretrained": 0.95}
"""Against "none of these", the weight of a class that it does not rule out. At 1, nothing would teach it.

They were chosen with `benchmarks/own_classes.py --tune`.
"""


@dataclass(frozen=True)
class Examples:
    """In the order of their views."""

    starts: Ints
    """Where each view's examples start, and where the last one's end."""
    ys: Ints
    xs: Ints
    weights: Floats
    targets: Floats
    """Class probabilities, or the weights of several allowed classes: see `losses.resolved`."""
    offsets: Floats
    """The prior's scores, or zeros."""
    held_out: Flags

    def __len__(self) -> int:
        return len(self.ys)

    def of(self, view: int) -> slice:
        return slice(self.starts[view], self.starts[view + 1])


def choose_examples(
    views: Sequence[View], cell: int, count: int, class_weights: Floats, rng: np.random.Generator
) -> Examples:
    """About `count` cells, drawn by importance.

    Views with a prior add unlabelled cells that ask for no change, so that what it knows is not unlearned.
    """
    classes = len(class_weights)
    grids = each(lambda view: view.labels(cell), views)
    scale = count / sum(each(lambda grid: float(_importance(grid, class_weights).sum()), grids))

    def choose(job: tuple[View, Mask, np.random.Generator]) -> tuple[np.ndarray, ...]:
        view, grid, own_rng = job
        importance = _importance(grid, class_weights) * scale
        if view.prior is not None:
            importance[grid == UNLABELLED] = _ANCHOR_SHARE * count / len(views) / grid.size
        ys, xs = np.nonzero(own_rng.random(grid.shape) < importance)
        targets = (grid[ys, xs, None] == np.arange(classes)).astype(np.float32)
        if view.unchecked:
            odds = UNCHECKED_ODDS["textons" if view.patches is None else "pretrained"]
            targets[np.ix_(grid[ys, xs] == classes - 1, view.unchecked)] = odds
        offsets = np.zeros_like(targets)
        if view.prior is not None:
            offsets = resize_scores(view.prior, size_of(grid))[ys, xs]
            anchors = grid[ys, xs] == UNLABELLED
            targets[anchors] = softmax(offsets[anchors])
        return ys, xs, np.maximum(importance[ys, xs], 1), targets, offsets, np.full(len(ys), view.held_out)

    return _joined(each(choose, zip(views, grids, rng.spawn(len(views)), strict=True)))


def choose_lines(
    views: Sequence[View], cell: int, axis: int, count: int, classes: int, rng: np.random.Generator
) -> Examples:
    """About `count` whole columns (`axis` 0) or rows (1). A line's targets are 1 for each class in it."""

    def choose(job: tuple[View, np.random.Generator]) -> tuple[np.ndarray, ...]:
        present = (job[0].labels(cell)[..., None] == np.arange(classes)).any(axis=axis)
        lines = np.sort(job[1].permutation(np.flatnonzero(present.any(axis=1)))[: -(-count // len(views))])
        targets, first = present[lines].astype(np.float32), np.zeros_like(lines)
        ys, xs = (lines, first) if axis else (first, lines)
        return (
            ys,
            xs,
            np.ones(len(lines), np.float32),
            targets,
            np.zeros_like(targets),
            first.astype(np.bool_),
        )

    return _joined(each(choose, zip(views, rng.spawn(len(views)), strict=True)))


def frequencies_of(areas: Ints) -> Floats:
    """Each class's share of the labelled pixels, with a floor: a single dot must not outweigh all else."""
    return np.maximum(areas / areas.sum(), 1e-3).astype(np.float32)


def _joined(chosen: Sequence[tuple[np.ndarray, ...]]) -> Examples:
    starts = np.cumsum([0, *(len(columns[0]) for columns in chosen)])
    ys, xs, weights, targets, offsets, held_out = (np.concatenate(part) for part in zip(*chosen, strict=True))
    return Examples(
        starts, ys.astype(np.int32), xs.astype(np.int32), weights / weights.mean(), targets, offsets, held_out
    )


def _importance(grid: Mask, class_weights: Floats) -> Floats:
    """Small regions count for more than their area, so a thick stroke does not drown a thin one."""
    importance = np.zeros(grid.shape, np.float32)
    for label in set(values_in(grid)) - {UNLABELLED}:
        _, regions = cv2.connectedComponents((grid == np.uint8(label)).view(np.uint8))
        factors = class_weights[label] * (np.bincount(regions.ravel()) / grid.size + 0.002) ** -_REGION_POWER
        factors[0] = 0
        importance += factors.astype(np.float32)[regions]
    return importance
