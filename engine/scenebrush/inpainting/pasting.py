"""Copying the planned pieces into the hole at the photo's own size."""

import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Floats, Ints, Mask
from scenebrush.inpainting.levels import shrunk
from scenebrush.inpainting.poisson import Links, corrections
from scenebrush.parallel import in_parts, kernel
from scenebrush.scaling import resize_mask, size_of

_CLASH = 0.05  # the difference in slope across a seam that halves the effort to hide it
_STEP = 0.2  # and the step that does
_BORDER = 0.005  # the effort between two classes
_STIFFNESS = 1e-5


def paste(pixels: Floats, hole: Flags, labels: Mask, offsets: Ints) -> tuple[Floats, Mask]:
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
    in_parts(
        lambda start, stop: _copy(
            pixels, hole, labels, shifts, tints, small, rows[start:stop], filled, relabelled
        ),
        len(rows),
    )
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
    tints: Floats,
    coarse: Floats,
    rows: Ints,
    filled: Floats,
    relabelled: Mask,
) -> None:
    """Each pixel mixes what its four nearest cells say, which differs only along a seam.

    Where all four point into the hole, as rounding can make them, the `coarse` result stands in.
    """
    height, width, channels = pixels.shape
    sums = np.empty(channels, np.float32)
    for y in rows:
        v = (y + 0.5) * shifts.shape[0] / height - 0.5
        for x in range(width):
            if not hole[y, x]:
                continue
            relabelled[y, x] = UNLABELLED
            u = (x + 0.5) * shifts.shape[1] / width - 0.5
            top, left = int(np.floor(v)), int(np.floor(u))
            sums[:], total, heaviest = 0, 0.0, 0.0
            for i in range(max(top, 0), min(top + 2, shifts.shape[0])):
                for j in range(max(left, 0), min(left + 2, shifts.shape[1])):
                    row = min(max(y + shifts[i, j, 0], 0), height - 1)
                    column = min(max(x + shifts[i, j, 1], 0), width - 1)
                    if hole[row, column]:
                        continue
                    weight = (1 - abs(v - i)) * (1 - abs(u - j)) + 1e-9
                    for k in range(channels):
                        sums[k] += weight * (pixels[row, column, k] + tints[i, j, k])
                    total += weight
                    if weight > heaviest:
                        heaviest, relabelled[y, x] = weight, labels[row, column]
            for k in range(channels):
                plain = coarse[y * len(coarse) // height, x * coarse.shape[1] // width, k]
                filled[y, x, k] = max(sums[k] / total, 0) if total else plain
