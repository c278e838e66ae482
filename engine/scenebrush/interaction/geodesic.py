"""Distances that follow the photo: short through even areas, long across edges."""

import cv2
import numpy as np

from scenebrush.arrays import Flags, Floats
from scenebrush.parallel import kernel

FAR = np.float32(1e6)
_NEIGHBOURS = ((0, -1), (-1, -1), (-1, 0), (-1, 1))
"""Half of a pixel's eight neighbours, as (dy, dx): those that come before it."""


def straight_distances(seeds: Flags) -> Floats:
    """From the nearest seed in pixels, whatever lies between; `FAR` with none."""
    return np.minimum(cv2.distanceTransform((~seeds).view(np.uint8), cv2.DIST_L2, 3), FAR, dtype=np.float32)


def depths(region: Flags) -> Floats:
    """How far each pixel is inside `region`. The array's edge is a border too."""
    return straight_distances(~np.pad(region, 1))[1:-1, 1:-1]


@kernel
def step_lengths(features: Floats, plain: float, noise: float) -> Floats:
    """The length of the step from each pixel to each of `_NEIGHBOURS`, (4, H, W), for `features` (n, H, W).

    It is `plain` for each pixel travelled, plus whatever the features change by beyond `noise`.
    """
    depth, height, width = features.shape
    lengths = np.full((4, height, width), FAR, np.float32)
    squares = np.empty(width, np.float32)
    for side in range(4):
        dy, dx = _NEIGHBOURS[side]
        run = np.float32(np.sqrt(dy * dy + dx * dx))
        start, stop = max(-dx, 0), width - max(dx, 0)
        for y in range(-dy, height):
            squares[:] = 0
            for k in range(depth):
                here, there = features[k, y, start:stop], features[k, y + dy, start + dx : stop + dx]
                for x in range(stop - start):
                    squares[x] += (here[x] - there[x]) ** 2
            row = lengths[side, y, start:stop]
            for x in range(stop - start):
                change = np.sqrt(squares[x]) - np.float32(noise) * run
                row[x] = np.float32(plain) * run + max(change, np.float32(0))
    return lengths


@kernel
def distances(lengths: Floats, seeds: Flags, sweeps: int = 2) -> Floats:
    """From the nearest seed, or `FAR` with none. A sweep goes down the image and back up, and lets a path
    turn back once more."""
    height, width = seeds.shape
    found = np.where(seeds, np.float32(0), FAR)
    for _ in range(sweeps):
        for y in range(height):
            row = found[y]
            for side in range(1, 4 if y else 1):
                dx = _NEIGHBOURS[side][1]
                start, stop = max(-dx, 0), width - max(dx, 0)
                _relax(row[start:stop], found[y - 1, start + dx : stop + dx], lengths[side, y, start:stop])
            _along(row, lengths[0, y])
        for y in range(height - 2, -1, -1):
            row = found[y]
            for side in range(1, 4):
                dx = _NEIGHBOURS[side][1]
                start, stop = max(-dx, 0), width - max(dx, 0)
                _relax(
                    row[start + dx : stop + dx], found[y + 1, start:stop], lengths[side, y + 1, start:stop]
                )
            _along(row, lengths[0, y])
    return found


@kernel
def _relax(target: Floats, source: Floats, lengths: Floats) -> None:
    for x in range(len(target)):
        target[x] = min(target[x], source[x] + lengths[x])


@kernel
def _along(row: Floats, lengths: Floats) -> None:
    for x in range(1, len(row)):
        row[x] = min(row[x], row[x - 1] + lengths[x])
    for x in range(len(row) - 1, 0, -1):
        row[x - 1] = min(row[x - 1], row[x] + lengths[x])
