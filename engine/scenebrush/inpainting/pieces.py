"""Turning the many small patches of a search into a few large pieces, joined where it shows least.

Averaged patches are blurred and single ones are confetti. A piece is copied as it is, so it is sharp at any
size. Each offset in turn is offered to the pixels round it, and a graph cut decides who takes it.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from scenebrush.arrays import Box, Flags, Floats, Ints, Mask
from scenebrush.crf.expansion import Edges, cut
from scenebrush.distances import depth_in
from scenebrush.inpainting.levels import Level
from scenebrush.parallel import kernel

_FAITHFUL = 0.15  # the weight of the difference from the search's estimate, against that of seams
_WRONG_CLASS = 0.2
_BREAK = 3.0  # One broken edge shows more than a long seam in texture.
_SEAM = 0.01  # what even a perfect seam costs
_SPACINGS = (1.5, 0.6, 0.25)  # of the offers, as a share of the hole's depth


def joined(level: Level, offsets: Ints) -> Ints:
    """Offsets that are the same over large parts of the hole, and zero outside it."""
    offsets = offsets * level.hole[..., None]
    searched, sources = offsets.copy(), level.sources()
    calm = np.asarray(cv2.GaussianBlur(level.features, (0, 0), 1.5), np.float32)
    guides = level.features, calm, level.classes, level.rows, level.misfits, level.hole, sources
    for box, (down, right) in _offers(level.hole, searched):
        extra, edges, free = _move(*guides, offsets, (box.left, box.top, box.right, box.bottom), down, right)
        taking = cut(extra, Edges(*edges), np.zeros(box.shape, np.uint8), 1, free)
        offsets[box.slices][taking] = down, right
    return offsets


def _offers(hole: Flags, offsets: Ints) -> Iterator[tuple[Box, tuple[int, int]]]:
    """For the cells of ever finer grids, the commonest offset in each and the box that may take it."""
    whole, depth = Box.whole(hole.shape), float(depth_in(hole).max())
    bounds = (Box.around(hole) or whole).grown(1).clipped(whole)
    codes = offsets.view(np.int64)[..., 0]
    for spacing in sorted({max(8, round(depth * share)) for share in _SPACINGS}, reverse=True):
        for top in range(bounds.top // spacing * spacing, bounds.bottom, spacing):
            for left in range(bounds.left // spacing * spacing, bounds.right, spacing):
                cell = Box(left, top, left + spacing, top + spacing)
                found, counts = np.unique(codes[cell.slices][hole[cell.slices]], return_counts=True)
                if len(found):
                    down, right = found[[counts.argmax()]].view(np.int32).tolist()
                    yield cell.grown(spacing * 3 // 4).clipped(bounds), (down, right)


@kernel
def _offset(offsets: Ints, y: int, x: int) -> tuple[int, int]:
    return np.int64(offsets[y, x, 0]).item(), np.int64(offsets[y, x, 1]).item()


@kernel
def _apart(features: Floats, y: int, x: int, a: tuple[int, int], b: tuple[int, int]) -> float:
    """How much two offsets disagree about a pixel."""
    last_y, last_x = features.shape[0] - 1, features.shape[1] - 1
    ay, ax = min(max(y + a[0], 0), last_y), min(max(x + a[1], 0), last_x)
    by, bx = min(max(y + b[0], 0), last_y), min(max(x + b[1], 0), last_x)
    if a == b:
        return 0.0
    total = np.float32(0)
    for k in range(features.shape[2]):
        total += (features[ay, ax, k] - features[by, bx, k]) ** 2
    return np.sqrt(total) + _BREAK * total + _SEAM


@kernel
def _move(
    features: Floats,
    calm: Floats,
    classes: Mask,
    rows: Ints,
    misfits: Floats,
    hole: Flags,
    sources: Flags,
    offsets: Ints,
    box: tuple[int, int, int, int],
    down: int,
    right: int,
) -> tuple[Floats, Floats, Flags]:
    """What taking the offset costs each pixel in the box, the weights of their edges, and who may take it."""
    left, top = box[0], box[1]
    height, width = box[3] - top, box[2] - left
    extra, edges = np.zeros((height, width), np.float32), np.zeros((2, height, width), np.float32)
    free, change = np.zeros((height, width), np.bool_), np.empty((height, width), np.float32)
    new, none = (down, right), (0, 0)
    for i in range(height):
        for j in range(width):
            y, x = top + i, left + j
            old = _offset(offsets, y, x)
            change[i, j] = _apart(features, y, x, old, new)
            inside = 0 <= y + down < hole.shape[0] and 0 <= x + right < hole.shape[1]
            rim = (i == 0 and y > 0) or (i == height - 1 and y < hole.shape[0] - 1)
            rim |= (j == 0 and x > 0) or (j == width - 1 and x < hole.shape[1] - 1)
            if hole[y, x] and inside and not rim and old != new and sources[y + down, x + right]:
                free[i, j] = True
                row = rows[y, x]
                misfit = misfits[row, classes[y + down, x + right]]
                misfit -= misfits[row, classes[y + old[0], x + old[1]]]
                unlike = _apart(calm, y, x, none, new) - _apart(calm, y, x, none, old)
                extra[i, j] = _FAITHFUL * unlike + _WRONG_CLASS * misfit
    for axis in range(2):
        dy, dx = axis, 1 - axis
        for i in range(height - dy):
            for j in range(width - dx):
                if not (free[i, j] or free[i + dy, j + dx]):
                    continue
                y, x = top + i, left + j
                a = _offset(offsets, y, x)
                b = _offset(offsets, y + dy, x + dx)
                if a == b:
                    edges[axis, i, j] = change[i, j] + change[i + dy, j + dx]
                    continue
                now = _apart(features, y, x, a, b) + _apart(features, y + dy, x + dx, a, b)
                first = _apart(features, y, x, new, b) + change[i + dy, j + dx]
                second = change[i, j] + _apart(features, y + dy, x + dx, a, new)
                weight = max((first + second - now) / 2, 0.0)
                edges[axis, i, j] = weight
                extra[i, j] += first - now - weight
                extra[i + dy, j + dx] += second - now - weight
    return extra, edges, free
