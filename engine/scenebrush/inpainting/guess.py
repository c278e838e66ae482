"""A first, smooth guess at what a hole hides, from the straight lines that cross it.

A line that looks alike at both ends probably stays on one surface, so it counts for more. That carries a
horizon or the side of a wall through the hole at whatever angle it has.
"""

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Flags, Floats, Mask
from scenebrush.distances import depth_in
from scenebrush.parallel import in_parts, kernel

_LINES = 32
_UNLIKE = 0.05  # the difference between a line's ends that halves its weight
_OTHER_CLASS = 0.02  # the weight of a line whose ends are in different classes
_ONE_END = 0.03  # and of one that leaves the photo
_LEVEL = 6.0  # Scenes come in level layers, so level lines count this much more.


def guess(features: Floats, hole: Flags, wanted: Flags, classes: Mask, unknown: int) -> tuple[Floats, Floats]:
    """`features` with the `wanted` pixels of the hole filled, and for each in turn the classes' shares.

    `classes` count from 0, and `unknown`, the last, stands for unlabelled.
    """
    known = (~hole).astype(np.float32)
    calm = np.asarray(cv2.GaussianBlur(features * known[..., None], (0, 0), 1.5), np.float32)
    calm /= np.maximum(cv2.GaussianBlur(known, (0, 0), 1.5), 1e-6)[..., None]
    ys, xs = np.nonzero(wanted)
    values = np.tile(features[~hole][::7].mean(axis=0), (len(ys), 1))
    shares = np.zeros((len(ys), unknown + 1), np.float32)
    depth = depth_in(hole)
    in_parts(lambda a, b: _cross(calm, depth, classes, ys[a:b], xs[a:b], values[a:b], shares[a:b]), len(ys))
    filled = features.copy()
    filled[wanted] = values
    return filled, shares


def numbered(labels: Mask, hole: Flags) -> tuple[Mask, int]:
    """The classes near the hole numbered from 0, then one number for the rest, then one for unlabelled."""
    rim = cv2.dilate(hole.astype(np.uint8), np.ones((7, 7), np.uint8)).astype(bool) & ~hole
    near = np.setdiff1d(labels[rim], [UNLABELLED])[: UNLABELLED - 1]
    table = np.full(256, len(near), np.uint8)
    table[near], table[UNLABELLED] = np.arange(len(near)), len(near) + 1
    return np.where(hole, table[UNLABELLED], table[labels]), len(near) + 1


@kernel
def _exit(depth: Floats, y: int, x: int, dy: float, dx: float) -> tuple[int, int, float]:
    """Where a ray leaves the hole, and how far away. The row is -1 if it leaves the photo first."""
    length = 0.0
    while True:
        row, column = int(np.floor(y + dy * length + 0.5)), int(np.floor(x + dx * length + 0.5))
        if not (0 <= row < depth.shape[0] and 0 <= column < depth.shape[1]):
            return -1, 0, length
        if depth[row, column] == 0:
            return row, column, length
        length += max(1.0, depth[row, column] - 1)


@kernel
def _cross(
    calm: Floats, depth: Floats, classes: Mask, ys: np.ndarray, xs: np.ndarray, values: Floats, shares: Floats
) -> None:
    unknown = shares.shape[1] - 1
    angles = np.pi * np.arange(_LINES) / _LINES
    downs, rights = np.sin(angles), np.cos(angles)
    leanings = 1 + _LEVEL * rights**32
    sums = np.empty(calm.shape[2])
    for at in range(len(ys)):
        sums[:], total = 0, 0.0
        for line in range(_LINES):
            ay, ax, a_far = _exit(depth, ys[at], xs[at], downs[line], rights[line])
            by, bx, b_far = _exit(depth, ys[at], xs[at], -downs[line], -rights[line])
            if ay < 0 and by < 0:
                continue
            weight = leanings[line]
            if ay < 0:
                ay, ax, a_far, weight = by, bx, b_far, weight * _ONE_END
            elif by < 0:
                by, bx, b_far, weight = ay, ax, a_far, weight * _ONE_END
            a, b = classes[ay, ax], classes[by, bx]
            unlike = 0.0
            for k in range(len(sums)):
                unlike += (calm[ay, ax, k] - calm[by, bx, k]) ** 2
            weight /= 1 + unlike / _UNLIKE**2
            if a != b and a != unknown and b != unknown:
                weight *= _OTHER_CLASS
            a_weight, b_weight = weight / a_far, weight / b_far
            for k in range(len(sums)):
                sums[k] += a_weight * calm[ay, ax, k] + b_weight * calm[by, bx, k]
            shares[at, a] += a_weight
            shares[at, b] += b_weight
            total += a_weight + b_weight
        if total > 0:
            for k in range(len(sums)):
                values[at, k] = sums[k] / total
            for k in range(unknown + 1):
                shares[at, k] /= total
