"""Removing the specks that enlarged borders shed. Most are wrong, and each would be exported as an object."""

from functools import partial

import numpy as np

from scenebrush.arrays import Ints, Mask
from scenebrush.parallel import in_parts, kernel

LEAST_REGION = 20
_STRETCH = 64


def drop_specks(labels: Mask, least: int) -> None:
    """Give each 8-connected region of under `least` pixels a label that it touches."""
    if least > 1:
        for changes in in_parts(partial(_find, labels, least), len(labels)):
            labels[changes[:, 0], changes[:, 1]] = changes[:, 2]


@kernel
def _find(labels: Mask, least: int, start: int, stop: int) -> Ints:
    """The y, x and new label of each pixel of the specks that begin in these rows."""
    width = labels.shape[1]
    region, changes = np.empty((least, 2), np.int64), [0][:0]
    for y in range(start, stop):
        for left in range(0, width, _STRETCH):
            here, above = labels[y, left : left + _STRETCH], labels[max(y - 1, 0), left : left + _STRETCH]
            differing = np.uint8(y == 0)
            for x in range(len(here)):
                differing |= here[x] ^ above[x]
            for x in range(len(here) if differing else 0):
                if (y == 0 or here[x] != above[x]) and (x == 0 or here[x] != here[x - 1]):
                    size, beside = _speck_from(labels, y, left + x, region)
                    for pixel in range(size):
                        changes.extend([region[pixel, 0], region[pixel, 1], beside])
    return np.array(changes).reshape(-1, 3)


@kernel
def _speck_from(labels: Mask, top: int, left: int, region: Ints) -> tuple[int, int]:
    """The size of the region whose first pixel this is, if it fits in `region`, and a label beside it."""
    height, width = labels.shape
    region[0, 0], region[0, 1] = top, left
    label, size, done, beside = labels[top, left], 1, 0, -1
    while done < size:
        for y in range(max(region[done, 0] - 1, 0), min(region[done, 0] + 2, height)):
            for x in range(max(region[done, 1] - 1, 0), min(region[done, 1] + 2, width)):
                if labels[y, x] != label:
                    beside = labels[y, x] if beside < 0 else beside
                    continue
                known = False
                for pixel in range(size):
                    known |= (region[pixel, 0] == y) & (region[pixel, 1] == x)
                if not known:
                    if size + 1 == len(region) or y * width + x < top * width + left:
                        return 0, beside
                    region[size, 0], region[size, 1] = y, x
                    size += 1
        done += 1
    return size * (beside >= 0), beside
