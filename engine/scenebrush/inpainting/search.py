"""Finding for each patch of the hole one outside it, coarse to fine.

Searching (PatchMatch) alternates with averaging the patches found into a new estimate of the hole.
"""

from itertools import count

import cv2
import numpy as np

from scenebrush.arrays import Flags, Floats, Ints, Mask
from scenebrush.distances import depth_in
from scenebrush.inpainting.levels import FEATURES, RADIUS, Level, patch
from scenebrush.parallel import kernel

_SIDE = 2 * RADIUS + 1
_ROUNDS = (2, 3, 4, 6)  # from the finest level on
_WRONG_CLASS = 2.0  # added to a patch's squared difference
_OTHER_ROW = 6.0  # Things higher up in a photo are farther away, and their texture is finer.
_OTHER_COLUMN = 2.5
_REUSE = 0.2
_ANCHOR = 0.6  # How far each estimate is drawn back to the first guess, lest it drift to another surface,
_BROAD = 8.0  # in what is broader than this many pixels of the finest level.
_KNOWN = 4.0  # A real pixel counts this much more than an estimated one,
_RIM_VOTE = 20.0  # and so does the vote of a patch that is mostly real.


def search(level: Level, index: int, coarser: Ints) -> Ints:
    """The offset (down, right) from each pixel in or beside the hole to its source, (H, W, 2).

    `index` counts from the finest level, and `coarser` is zero where nothing is known.
    The level's estimate of the hole is improved in place.
    """
    height, width = level.hole.shape
    sources = level.sources()
    if not sources.any():
        sources = ~level.hole
    ys, xs = np.nonzero(cv2.dilate(level.hole.astype(np.uint8), patch()))
    offsets = np.zeros((height, width, 2), np.int32)
    offsets[ys, xs] = 2 * coarser[ys // 2, xs // 2]
    inherited = _start(offsets, ys, xs, sources, _nearest(sources))
    padded = np.pad(level.features, ((RADIUS, RADIUS), (RADIUS, RADIUS), (0, 0)), "edge")
    hole = np.pad(level.hole, RADIUS, "edge")
    depth = depth_in(level.hole)[ys, xs]
    known = cv2.blur((~level.hole).astype(np.float32), (_SIDE, _SIDE))[ys, xs]
    trust = (1.3 ** -np.minimum(depth, 12) * (1 + _RIM_VOTE * known**2)).astype(np.float32)
    weights = np.repeat(np.where(hole, np.float32(1), np.float32(_KNOWN)), FEATURES)
    guessed = padded.copy()
    _vote(padded, hole, offsets, ys, xs, trust * inherited)
    costs, sweeps = np.empty(len(ys), np.float32), count()
    for _ in range(_ROUNDS[min(index, len(_ROUNDS) - 1)]):
        crowding = _crowding(offsets, ys, xs)
        for _ in range(1 if index == 0 else 2):
            guides = sources, crowding, level.classes, level.rows, level.misfits
            _improve(padded, weights, offsets, ys, xs, *guides, costs, next(sweeps))
        likeness = 1 / (1 + costs / (1 + (_KNOWN - 1) * known) / (np.median(costs) + np.float32(1e-6))) ** 2
        _vote(padded, hole, offsets, ys, xs, (trust * likeness).astype(np.float32))
        drift = cv2.GaussianBlur(padded - guessed, (0, 0), _BROAD / 2**index + 0.5)
        padded[hole] -= _ANCHOR * drift[hole]
    level.features[level.hole] = padded[RADIUS:-RADIUS, RADIUS:-RADIUS][level.hole]
    return offsets


def _nearest(sources: Flags) -> Ints:
    """The row and column of the source nearest to each pixel."""
    _, numbers = cv2.distanceTransformWithLabels(
        (~sources).astype(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return np.argwhere(sources).astype(np.int32).take(np.asarray(numbers, np.int32) - 1, axis=0)


def _crowding(offsets: Ints, ys: Ints, xs: Ints) -> Floats:
    """The price of each source for being much used already; without it the dullest patch fills all."""
    height, width = offsets.shape[:2]
    used = (ys + offsets[ys, xs, 0]) * width + xs + offsets[ys, xs, 1]
    uses = np.bincount(used, minlength=height * width).reshape(height, width).astype(np.float32)
    return np.asarray(1 + _REUSE * cv2.blur(uses, (_SIDE, _SIDE)), np.float32)


@kernel
def _start(offsets: Ints, ys: Ints, xs: Ints, sources: Flags, nearest: Ints) -> Flags:
    """Point every offset at a source. Returns which ones had been given."""
    given = np.empty(len(ys), np.bool_)
    for at in range(len(ys)):
        y, x = ys[at], xs[at]
        given[at] = offsets[y, x, 0] != 0 or offsets[y, x, 1] != 0
        row = min(max(y + offsets[y, x, 0], 0), sources.shape[0] - 1)
        column = min(max(x + offsets[y, x, 1], 0), sources.shape[1] - 1)
        offsets[y, x, 0], offsets[y, x, 1] = nearest[row, column, 0] - y, nearest[row, column, 1] - x
    return given


@kernel
def _scrambled(state: np.uint64) -> np.uint64:
    state = (state ^ (state >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    return state ^ (state >> np.uint64(29))


@kernel
def _improve(
    padded: Floats,
    weights: Floats,
    offsets: Ints,
    ys: Ints,
    xs: Ints,
    sources: Flags,
    crowding: Floats,
    classes: Mask,
    rows: Ints,
    misfits: Floats,
    costs: Floats,
    sweep: int,
) -> None:
    """Each patch tries its neighbours' offsets, then random ones ever nearer to its best.

    The random numbers depend only on the place, so a slightly different hole gets nearly the same fill.
    """
    height, width = sources.shape
    flat, stride = padded.ravel(), np.uint64(padded.shape[1] * FEATURES)
    step = 1 if sweep % 2 == 0 else -1
    for turn in range(len(ys)):
        at = turn if step == 1 else len(ys) - 1 - turn
        y, x = ys[at], xs[at]
        state = _scrambled(np.uint64((sweep * height + y) * width + x))
        best, best_y, best_x = np.float32(1e30), y + offsets[y, x, 0], x + offsets[y, x, 1]
        reach, trial = max(height, width), 0
        while reach >= 1:
            row, column = best_y, best_x
            if trial == 1 or trial == 2:
                beside_y = min(max(y - step * (trial == 1), 0), height - 1)
                beside_x = min(max(x - step * (trial == 2), 0), width - 1)
                row, column = y + offsets[beside_y, beside_x, 0], x + offsets[beside_y, beside_x, 1]
            elif trial > 2:
                state = _scrambled(state)
                down = (np.int64(state & np.uint64(0xFFFF)) * (2 * reach + 1) >> 16) - reach
                right = (np.int64(state >> np.uint64(48)) * (2 * reach + 1) >> 16) - reach
                row, column = (y + down // 16, x + right) if trial == 3 else (row + down, column + right)
                reach //= 2
            trial += 1
            if trial > 1 and row == best_y and column == best_x:
                continue
            if not (0 <= row < height and 0 <= column < width and sources[row, column]):
                continue
            price = crowding[row, column] * np.float32(
                1 + (_OTHER_ROW * abs(row - y) + _OTHER_COLUMN * abs(column - x)) / height
            )
            cost = np.float32(_WRONG_CLASS) * misfits[rows[y, x], classes[row, column]] + np.float32(1e-3)
            here = np.uint64(y) * stride + np.uint64(x * FEATURES)
            there = np.uint64(row) * stride + np.uint64(column * FEATURES)
            for _ in range(_SIDE):
                if cost * price >= best:
                    break
                for k in range(_SIDE * FEATURES):
                    difference = flat[here + np.uint64(k)] - flat[there + np.uint64(k)]
                    cost += weights[here + np.uint64(k)] * difference * difference
                here, there = here + stride, there + stride
            if cost * price < best:
                best, best_y, best_x = cost * price, row, column
        offsets[y, x, 0], offsets[y, x, 1], costs[at] = best_y - y, best_x - x, best


@kernel
def _vote(padded: Floats, hole: Flags, offsets: Ints, ys: Ints, xs: Ints, weights: Floats) -> None:
    """Set each hole pixel to the weighted mean of what the patches that cover it say."""
    flat, stride = padded.ravel(), np.uint64(padded.shape[1] * FEATURES)
    sums, totals = np.zeros(len(flat), np.float32), np.zeros(hole.shape, np.float32)
    for at in range(len(ys)):
        y, x, weight = ys[at], xs[at], weights[at]
        here = np.uint64(y) * stride + np.uint64(x * FEATURES)
        there = np.uint64(y + offsets[y, x, 0]) * stride + np.uint64((x + offsets[y, x, 1]) * FEATURES)
        for i in range(_SIDE):
            for k in range(_SIDE * FEATURES):
                sums[here + np.uint64(k)] += weight * flat[there + np.uint64(k)]
            for j in range(_SIDE):
                totals[y + i, x + j] += weight
            here, there = here + stride, there + stride
    for y in range(hole.shape[0]):
        for x in range(hole.shape[1]):
            if hole[y, x] and totals[y, x] > 0:
                for k in range(FEATURES):
                    padded[y, x, k] = sums[(y * hole.shape[1] + x) * FEATURES + k] / totals[y, x]
