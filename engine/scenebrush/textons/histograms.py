"""Texture-layout filters in bulk: the share of every texton under one window round a cell."""

import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import Floats, Ints
from scenebrush.parallel import kernel
from scenebrush.textons.descriptors import STRIDE

CELL = 8
"""The side, in pixels of the working scale, of the cells that windows are measured in."""

_POINTS = CELL // STRIDE


@kernel
def integral_histogram(textons: NDArray[np.uint16], size: int) -> NDArray[np.uint16]:
    """How often each texton occurs above and left of each cell corner, (rows + 1, columns + 1, size)."""
    rows, columns = textons.shape[0] // _POINTS, textons.shape[1] // _POINTS
    integral = np.zeros((rows + 1, columns + 1, size), np.uint16)
    for y in range(rows):
        in_row = np.zeros(size, np.uint16)
        for x in range(columns):
            for i in range(_POINTS):
                for j in range(_POINTS):
                    in_row[textons[y * _POINTS + i, x * _POINTS + j]] += 1
            above, here = integral[y, x + 1], integral[y + 1, x + 1]
            for texton in range(size):
                here[texton] = above[texton] + in_row[texton]
    return integral


@kernel
def root_shares(integral: NDArray[np.uint16], window: Ints, ys: Ints, xs: Ints) -> Floats:
    """The root of each texton's share of the window (top, left, bottom, right) round each cell, (n, size).

    Taking the root keeps common textons from drowning rare ones.
    """
    size = integral.shape[2]
    shares = np.empty((len(ys), size), np.float32)
    for i in range(len(ys)):
        top, left, bottom, right, scale = _place(integral, window, ys[i], xs[i])
        a, b, c, d = (
            integral[bottom, right],
            integral[top, right],
            integral[bottom, left],
            integral[top, left],
        )
        share = shares[i]
        for texton in range(size):
            count = np.uint16(a[texton] - b[texton] - c[texton] + d[texton])
            share[texton] = np.sqrt(np.float32(count) * scale)
    return shares


@kernel
def own_shares(textons: NDArray[np.uint16], size: int, windows: Ints) -> Floats:
    """Texton-dependent layout filters: how much of each window round a point has that point's own texton.

    Returns (windows, *textons.shape).
    """
    integral = integral_histogram(textons, size)
    shares = np.empty((len(windows), *textons.shape), np.float32)
    for index in range(len(windows)):
        for y in range(textons.shape[0]):
            for x in range(textons.shape[1]):
                top, left, bottom, right, scale = _place(integral, windows[index], y // _POINTS, x // _POINTS)
                own = textons[y, x]
                count = integral[bottom, right, own] - integral[top, right, own]
                count -= integral[bottom, left, own] - integral[top, left, own]
                shares[index, y, x] = np.uint16(count) * scale
    return shares


@kernel
def _place(
    integral: NDArray[np.uint16], window: Ints, y: int, x: int
) -> tuple[int, int, int, int, np.float32]:
    """The window's sides at a cell, clipped to the image, and one over the number of points in it."""
    rows, columns = integral.shape[0] - 1, integral.shape[1] - 1
    top, bottom = min(max(y + window[0], 0), rows), min(max(y + window[2], 0), rows)
    left, right = min(max(x + window[1], 0), columns), min(max(x + window[3], 0), columns)
    return top, left, bottom, right, np.float32(1 / max((bottom - top) * (right - left) * _POINTS**2, 1))
