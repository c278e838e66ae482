"""Finding the best question for one level of a tree, from histograms of binned responses.

An example's *moments* are its slope for each class, then its curvature for each class, then padding.
"""

import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import Flags, Floats, Ints
from scenebrush.boosting.filters import BINS
from scenebrush.boosting.lanes import LANES, add_lanes
from scenebrush.parallel import kernel

Bytes = NDArray[np.uint8]


@kernel
def sum_by_leaf(moments: Floats, reached: Bytes, leaves: int) -> Floats:
    width = moments.shape[1]
    totals = np.zeros((leaves, width), np.float32)
    for i in range(len(reached)):
        for lane in range(0, width, LANES):
            add_lanes(totals, reached[i] * width + lane, moments, i * width + lane)
    return totals


@kernel
def add_leaves(scores: Floats, reached: Bytes, leaves: Floats) -> None:
    """Add to each example's scores the leaf that it reached. Both are padded to whole lanes."""
    width = scores.shape[1]
    for i in range(len(reached)):
        for lane in range(0, width, LANES):
            add_lanes(scores, i * width + lane, leaves, reached[i] * width + lane)


@kernel
def best_splits(
    bins: Bytes,
    candidates: Ints,
    moments: Floats,
    reached: Bytes,
    totals: Floats,
    classes: int,
    damping: float,
    shared: bool,
) -> tuple[Floats, Ints]:
    """For each candidate row of `bins`, the greatest gain and the threshold that gives it.

    An example goes above threshold t if its bin exceeds t. `totals` is `sum_by_leaf` of the moments.
    """
    leaves, width = totals.shape
    gains, cuts = np.full(len(candidates), -1, np.float32), np.zeros(len(candidates), np.int64)
    histogram = np.empty((BINS, leaves, width), np.float32)
    members = np.empty(classes, np.bool_)
    work, order = np.empty(classes, np.float32), np.arange(classes)
    for index in range(len(candidates)):
        row = bins[candidates[index]]
        histogram[:] = 0
        for i in range(len(row)):
            if row[i]:  # the lowest bin, often the fullest, is what the totals leave over
                at = (row[i] * leaves + reached[i]) * width
                for lane in range(0, width, LANES):
                    add_lanes(histogram, at + lane, moments, i * width + lane)
        order[:] = np.arange(classes)
        for cut in range(BINS - 2, -1, -1):
            above = histogram[cut + 1]
            if shared:
                gain = _shared_gain(above[0], totals[0], damping, work, order, members)
            else:
                gain = float(_gain(above, totals, classes, np.float32(damping)))
            if gain > gains[index]:
                gains[index], cuts[index] = gain, cut
            for at in range(0, leaves * width, LANES):
                add_lanes(histogram, cut * leaves * width + at, above, at)
    return gains, cuts


def leaf_values(totals: Floats, classes: int, damping: float, shared: bool) -> Floats:
    """The Newton step for each leaf and class, from `sum_by_leaf`."""
    slopes, curvatures = totals[:, :classes], totals[:, classes : 2 * classes]
    if not shared:
        return slopes / (curvatures + damping)
    members = np.empty(classes, np.bool_)
    _shared_gain(
        totals[1], totals.sum(axis=0), damping, np.empty(classes, np.float32), np.arange(classes), members
    )
    together = (slopes @ members) / (curvatures @ members + damping)
    alone = slopes.sum(axis=0) / (curvatures.sum(axis=0) + damping)
    return np.where(members, together[:, None], alone)


@kernel
def _gain(above: Floats, totals: Floats, classes: int, damping: np.float32) -> np.float32:
    gain = np.float32(0)
    for leaf in range(len(totals)):
        for c in range(classes):
            slope, curvature = above[leaf, c], above[leaf, np.uint64(classes + c)]
            rest = max(totals[leaf, np.uint64(classes + c)] - curvature, np.float32(0))
            gain += slope**2 / (curvature + damping) + (totals[leaf, c] - slope) ** 2 / (rest + damping)
    return gain


@kernel
def _shared_gain(
    above: Floats, total: Floats, damping: float, steps: Floats, order: Ints, members: Flags
) -> float:
    """The gain of the best set of classes to share one stump, which is left in `members`.

    The others get a constant. The sets tried are the two ends of the classes sorted by their own step.
    """
    classes = len(order)
    for c in range(classes):
        rest = max(total[classes + c] - above[classes + c], 0)
        steps[c] = above[c] / (above[classes + c] + damping) - (total[c] - above[c]) / (rest + damping)
    for i in range(1, classes):  # insertion sort: the last threshold left them nearly in order
        while i > 0 and steps[order[i]] < steps[order[i - 1]]:
            order[i], order[i - 1] = order[i - 1], order[i]
            i -= 1
    best, best_start, best_stop = -np.inf, 0, 0
    for from_top in (False, True):
        slope = curvature = all_slope = all_curvature = constants = 0.0
        for count in range(1, classes + 1):
            c = order[classes - count if from_top else count - 1]
            slope += above[c]
            curvature += above[classes + c]
            all_slope += total[c]
            all_curvature += total[classes + c]
            constants += total[c] ** 2 / (total[classes + c] + damping)
            gain = slope**2 / (curvature + damping) - constants
            gain += (all_slope - slope) ** 2 / (max(all_curvature - curvature, 0) + damping)
            if gain > best:
                best = gain
                best_start, best_stop = (classes - count, classes) if from_top else (0, count)
    for i in range(classes):
        members[order[i]] = best_start <= i < best_stop
    return best
