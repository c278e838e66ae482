"""Copying the planned pieces into the hole at the photo's own size."""

from collections.abc import Sequence
from math import ceil

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Floats, Ints, Mask
from scenebrush.distances import depth_in
from scenebrush.inpainting.levels import shrunk
from scenebrush.inpainting.poisson import Links, corrections
from scenebrush.parallel import in_parts, kernel
from scenebrush.scaling import resize_mask, size_of

_CLASH = 0.05  # the difference in slope across a seam that halves the effort to hide it
_STEP = 0.2  # and the step that does
_BORDER = 0.005  # the effort between two classes
_STIFFNESS = 1e-5
_WANDER = 0.8  # in cells: how far a seam strays, so that it is no ruled line at full size
_FADE = 4.0  # in cells


def paste(
    pixels: Floats, hole: Flags, labels: Mask, offsets: Ints, avoided: Sequence[int]
) -> tuple[Floats, Mask]:
    """Copies of `pixels` and `labels` with the hole filled. `offsets` is on a grid of coarser cells."""
    size = size_of(offsets)
    cells = (offsets[..., 0] != 0) | (offsets[..., 1] != 0)
    box = (Box.around(cells) or Box.whole(size)).grown(1).clipped(Box.whole(size))
    small, classes = shrunk(pixels, size).copy(), resize_mask(labels, size)
    tints = np.zeros_like(small)
    down, right = (_links(small, classes, offsets, box, *step) for step in ((1, 0), (0, 1)))
    tints[box.slices] = corrections(cells[box.slices], down, right, _STIFFNESS)
    shifts = np.rint(offsets * np.divide(hole.shape, size)).astype(np.int32)
    ys, xs = np.nonzero(cells)
    small[ys, xs] = small[ys + offsets[ys, xs, 0], xs + offsets[ys, xs, 1]] + tints[ys, xs]
    filled, relabelled = pixels.copy(), labels.copy()
    rows = np.flatnonzero(hole.any(axis=1))
    round_it, square = shifts.astype(np.float32), np.ones((5, 5), np.uint8)
    seams = (cv2.dilate(round_it, square) != cv2.erode(round_it, square)).any(axis=2)
    in_parts(
        lambda start, stop: _copy(
            pixels, hole, labels, shifts, seams, tints, small, rows[start:stop], filled, relabelled
        ),
        len(rows),
    )
    if (reach := _FADE * (len(hole) / size[0] - 1)) > 1:
        _fade_rim(filled, hole, reach, labels, avoided)
    return filled, relabelled


def _links(small: Floats, classes: Mask, offsets: Ints, box: Box, dy: int, dx: int) -> Links:
    """Across a seam, the step between the two pieces. Where they have an edge in different places, evening
    it out would smear it, so the link is weak."""
    height, width = size_of(small)
    ours = offsets[box.slices]
    theirs = np.roll(ours, (-dy, -dx), (0, 1))
    seam = (ours != theirs).any(axis=2)
    here = np.argwhere(seam) + np.array([box.top, box.left])
    ours, theirs = ours[seam], theirs[seam]

    def within(places: Ints) -> tuple[Ints, ...]:
        return tuple(places.clip(0, (height - 1, width - 1)).T)

    def disagreement(places: Ints) -> Floats:
        return small[within(places + ours)] - small[within(places + theirs)]

    # The photo itself is known only on its own side of the seam.
    step = np.array([dy, dx])
    ours_fixed, theirs_fixed = (~each.any(axis=1, keepdims=True) for each in (ours, theirs))
    near = disagreement(here + step * theirs_fixed)
    far = disagreement(here + step * ~ours_fixed)
    beyond = here + step * (1 + theirs_fixed - 2 * ours_fixed)
    known = ~offsets[within(beyond)].any(axis=1, keepdims=True)
    clash = np.abs(near - np.where(known, disagreement(beyond), far)).max(axis=1, initial=0)
    links = Links(np.zeros((*box.shape, small.shape[2]), np.float32), np.ones(box.shape, np.float32))
    links.steps[seam] = steps = (near + far) / 2
    jump = np.abs(steps).max(axis=1, initial=0)
    links.weights[seam] = 1 / (1 + (clash / _CLASH) ** 2) / (1 + (jump / _STEP) ** 6)
    first, second = classes[within(here + ours)], classes[within(here + step + theirs)]
    links.weights[seam] *= np.where((first != second) & (np.maximum(first, second) != UNLABELLED), _BORDER, 1)
    return links


@kernel
def _copy(
    pixels: Floats,
    hole: Flags,
    labels: Mask,
    shifts: Ints,
    seams: Flags,
    tints: Floats,
    coarse: Floats,
    rows: Ints,
    filled: Floats,
    relabelled: Mask,
) -> None:
    """Each pixel mixes what the cells round it say, which differs only along a seam.

    Where they all point into the hole, as rounding can make them, the `coarse` result stands in.
    """
    height, width, channels = pixels.shape
    pieces, weights = np.empty((16, 2), np.int32), np.empty(16, np.float32)
    piece_tints, sums = np.empty((16, channels), np.float32), np.empty(channels, np.float32)
    wander = _WANDER * (1 - len(shifts) / height)
    for y in rows:
        for x in range(width):
            if not hole[y, x]:
                continue
            v, u = (y + 0.5) * shifts.shape[0] / height - 0.5, (x + 0.5) * shifts.shape[1] / width - 0.5
            i, j = min(max(int(v), 0), len(seams) - 2), min(max(int(u), 0), seams.shape[1] - 2)
            if min(i, j) >= 0 and not seams[i, j]:  # most pixels: one piece, whose tint is smooth
                row, column = y + shifts[i, j, 0], x + shifts[i, j, 1]
                if 0 <= row < height and 0 <= column < width and not hole[row, column]:
                    for k in range(channels):
                        upper = tints[i, j, k] + (u - j) * (tints[i, j + 1, k] - tints[i, j, k])
                        lower = tints[i + 1, j, k] + (u - j) * (tints[i + 1, j + 1, k] - tints[i + 1, j, k])
                        filled[y, x, k] = max(pixels[row, column, k] + upper + (v - i) * (lower - upper), 0)
                    relabelled[y, x] = labels[row, column]
                    continue
            v, u = v + wander * _wobble(u, v), u + wander * _wobble(v + 9, u)
            count = _gather(shifts, tints, v, u, pieces, weights, piece_tints)
            relabelled[y, x] = UNLABELLED
            sums[:], total, heaviest = 0, 0.0, 0.0
            for piece in range(count):
                row = min(max(y + pieces[piece, 0], 0), height - 1)
                column = min(max(x + pieces[piece, 1], 0), width - 1)
                if hole[row, column]:
                    continue
                weight = np.float64(weights[piece]) ** 2  # narrows the seam
                for k in range(channels):
                    sums[k] += weight * (pixels[row, column, k] + piece_tints[piece, k] / weights[piece])
                total += weight
                if weight > heaviest:
                    heaviest, relabelled[y, x] = weight, labels[row, column]
            for k in range(channels):
                plain = coarse[y * len(coarse) // height, x * coarse.shape[1] // width, k]
                filled[y, x, k] = max(sums[k] / total, 0) if total else plain


@kernel
def _gather(
    shifts: Ints, tints: Floats, v: float, u: float, pieces: Ints, weights: Floats, piece_tints: Floats
) -> int:
    """Count the pieces in the 4x4 cells round (v, u), and list their shifts, weights and weighted tints.

    The weights are a cubic B-spline's, which rounds off the cells' corners.
    """
    top, left, count = int(np.floor(v)) - 1, int(np.floor(u)) - 1, 0
    for i in range(max(top, 0), min(top + 4, shifts.shape[0])):
        row_weight = _spline(abs(v - i))
        for j in range(max(left, 0), min(left + 4, shifts.shape[1])):
            down, right, at = shifts[i, j, 0], shifts[i, j, 1], 0
            while at < count and (pieces[at, 0] != down or pieces[at, 1] != right):
                at += 1
            if at == count:
                pieces[at, 0], pieces[at, 1], weights[at] = down, right, 0
                for k in range(tints.shape[2]):
                    piece_tints[at, k] = 0
                count += 1
            weight = row_weight * _spline(abs(u - j)) + 1e-6
            weights[at] += weight
            for k in range(tints.shape[2]):
                piece_tints[at, k] += weight * tints[i, j, k]
    return count


@kernel
def _spline(distance: float) -> float:
    return (max(2 - distance, 0) ** 3 - 4 * max(1 - distance, 0) ** 3) / 6


@kernel
def _wobble(along: float, across: float) -> float:
    """From -1 to 1, with no period that the eye finds."""
    return (np.sin(0.53 * along + 0.2 * across) + np.sin(1.21 * along - 0.3 * across)) / 2


def _fade_rim(filled: Floats, hole: Flags, reach: float, labels: Mask, avoided: Sequence[int]) -> None:
    """Within `reach` pixels of the hole's rim, fade to the mirror image of what is outside.

    What the fill fails to continue then ends softly, not in a cut along the hole's outline.
    An avoided class ends in a narrow fade, as if that were its own outline.
    """
    whole = Box.whole(hole.shape)
    near = (Box.around(hole) or whole).grown(ceil(reach) + 1).clipped(whole).slices
    filled, hole = filled[near], hole[near]
    depth = depth_in(hole)
    ys, xs = np.nonzero(hole & (depth < reach))
    last_y, last_x = hole.shape[0] - 1, hole.shape[1] - 1
    depths = depth[ys, xs]
    down = (depth[np.minimum(ys + 2, last_y), xs] - depth[np.maximum(ys - 2, 0), xs]) / 4
    right = (depth[ys, np.minimum(xs + 2, last_x)] - depth[ys, np.maximum(xs - 2, 0)]) / 4
    far = (2 * depths - 0.5) / np.maximum(np.hypot(down, right), 1e-3)
    rows = np.rint(ys - far * down).astype(np.intp).clip(0, last_y)
    columns = np.rint(xs - far * right).astype(np.intp).clip(0, last_x)
    reaches = np.where(np.isin(labels[near][rows, columns], avoided), reach / _FADE, reach)
    shares = np.maximum(1 - depths / reaches, 0).astype(np.float32) ** 2 * ~hole[rows, columns]
    filled[ys, xs] += shares[:, None] * (filled[rows, columns] - filled[ys, xs])
