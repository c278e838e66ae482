"""Enlarging labels so that their borders follow the edges of the full-size photo."""

from functools import partial

import numpy as np

from scenebrush.arrays import Box, Floats, Image, Ints, Mask
from scenebrush.crf.specks import LEAST_REGION, drop_specks
from scenebrush.parallel import in_parts, kernel
from scenebrush.scaling import halve, resize_image, resize_mask

_SPREAD = 1.0  # of the weights by distance, in coarse pixels
_UNLIKE = np.float32(24)  # the summed difference in R, G and B that leaves an eighth of a weight


def enlarge_labels(labels: Mask, image: Image, box: Box | None = None, least: int = LEAST_REGION) -> Mask:
    """`labels` at the size of `image`, or of the `box` of it that they cover, doubled step by step.

    In each step a pixel near a border takes the label of the 4x4 coarse pixels round it that it looks most
    like (joint bilateral upsampling), so the work follows the length of the borders. Regions of under `least`
    pixels are then dropped.
    """
    box = box or Box.whole(image.shape)
    (rows, columns), (height, width) = labels.shape, box.shape
    if rows >= height and columns >= width:
        return resize_mask(labels, box.shape)
    if height >= 3 * rows and width >= 3 * columns:
        coarse, steps = halve(image[box.slices]), (0.5, 0.5)
        labels = enlarge_labels(labels, coarse, least=least)
    else:
        coarse, steps = resize_image(image[box.slices], (rows, columns)), (rows / height, columns / width)
    ys, down = _windows(labels.shape[0], height, steps[0])
    xs, across = _windows(labels.shape[1], width, steps[1])
    labels, image, fine = (
        np.ascontiguousarray(labels),
        np.ascontiguousarray(image),
        np.empty(box.shape, np.uint8),
    )
    windows = ys, down.repeat(4, axis=1), xs, np.tile(across, 4)
    in_parts(partial(_vote, labels, coarse, image, box.top, box.left, *windows, fine), len(labels) + 1)
    drop_specks(fine, least)
    return fine


def _windows(coarse: int, fine: int, step: float) -> tuple[Ints, Floats]:
    """Along one axis, window n is the coarse pixels n - 2 to n + 1. Returns the first fine pixel in the
    middle of each window, and each fine pixel's four weights."""
    centres = (np.arange(fine) + 0.5) * step - 0.5
    offsets = (np.floor(centres) - centres)[:, None] + np.arange(-1, 3)
    weights = np.exp(-0.5 * (offsets / _SPREAD) ** 2, dtype=np.float32)
    return np.searchsorted(centres, np.arange(-1, coarse + 1)), weights


@kernel
def _vote(
    labels: Mask,
    coarse: Image,
    image: Image,
    top: int,
    left: int,
    ys: Ints,
    down: Floats,
    xs: Ints,
    across: Floats,
    fine: Mask,
    start: int,
    stop: int,
) -> None:
    """Fill the rows of `fine` that lie in the rows of windows from `start` to `stop`."""
    height, width = labels.shape
    mixed, rivals = np.empty(width + 1, np.uint8), np.empty(16, np.uint8)
    colours, shares = np.empty((3, 16), np.float32), np.empty((16, 16), np.float32)
    for row in range(start, stop):
        _find_mixed(labels, row, mixed)
        plain, middle = 0, labels[min(row, height - 1)]
        for column in range(width + 1):
            if not mixed[column]:
                continue
            if plain < column:  # The windows since the last mixed one all hold one label.
                fine[ys[row] : ys[row + 1], xs[plain] : xs[column]] = middle[plain]
            plain, count = column + 1, 0
            for k in range(16):
                y, x = min(max(row - 2 + k // 4, 0), height - 1), min(max(column - 2 + k % 4, 0), width - 1)
                for channel in range(3):
                    colours[channel, k] = coarse[y, x, channel]
                rival, rivals[count] = 0, labels[y, x]
                while rivals[rival] != labels[y, x]:
                    rival += 1
                if rival == count:
                    shares[rival] = 0
                    count += 1
                shares[rival, k] = 1
            for y in range(ys[row], ys[row + 1]):
                for x in range(xs[column], xs[column + 1]):
                    red = np.float32(image[top + y, left + x, 0])
                    green = np.float32(image[top + y, left + x, 1])
                    blue = np.float32(image[top + y, left + x, 2])
                    most = remaining = np.float32(0)
                    for rival in range(count):
                        votes = total = np.float32(0)
                        for k in range(down.shape[1]):  # A constant length would not be vectorised.
                            gap = _UNLIKE + abs(colours[0, k] - red) + abs(colours[1, k] - green)
                            gap += abs(colours[2, k] - blue)
                            weight = down[y, k] * across[x, k] / (gap * gap * gap)
                            votes += weight * shares[rival, k]
                            total += weight
                        remaining = (remaining if rival else total) - votes
                        if votes > most:
                            most, fine[y, x] = votes, rivals[rival]
                        if remaining > most and rival == count - 2:
                            fine[y, x] = rivals[rival + 1]
                        if remaining <= most or rival == count - 2:
                            break


@kernel
def _find_mixed(labels: Mask, row: int, mixed: Mask) -> None:
    """Mark the windows of a row that may hold two labels. Those at the ends are always marked."""
    height, width = labels.shape
    mixed[:] = 1
    inner, middle = mixed[2:-2], labels[min(row, height - 1)]
    inner[:] = 0
    for y in range(max(row - 2, 0), min(row + 2, height)):
        a, b, c, d = labels[y], labels[y, 1:], labels[y, 2:], labels[y, 3:]
        for x in range(width - 3):
            inner[x] |= (a[x] ^ middle[x]) | (b[x] ^ middle[x]) | (c[x] ^ middle[x]) | (d[x] ^ middle[x])
