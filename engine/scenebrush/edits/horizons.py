"""Taking the steps out of a straight horizon that crosses a filled hole.

A fill is made of shifted pieces, whose horizons are rarely at just the right height. So each column is slid
up or down, until its horizon is on the line between the two real ends.
"""

from math import ceil

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_closing, median_filter

from scenebrush.arrays import Box, Flags, Floats, Mask
from scenebrush.distances import depth_in

# As shares of the photo's long side
_SLACK = 0.005  # how far labels may be from the edge, and a straight horizon from its line
_HIGHEST_STEP = 0.015
_STRAIGHT = 0.75  # the share of the columns on each side that must be on the line


def straighten(pixels: Floats, labels: Mask, sky: Flags, hole: Flags) -> None:
    """Change `pixels`, (H, W, C), and `labels` within the hole. Hills and tree tops are left as they are."""
    height, width = hole.shape
    slack, columns = max(2, round(_SLACK * max(hole.shape))), np.arange(width)
    lowest = np.asarray(cv2.reduceArgMax(sky.view(np.uint8), 0, lastIndex=True), np.int32)[0]
    has_horizon = sky[lowest, columns] & (lowest < height - 1)
    filled = has_horizon & hole[lowest, columns]
    if not filled.any():
        return
    filled = binary_closing(filled, np.ones(2 * slack + 1)) | filled  # A glimpse between legs is no end.
    heights = _edge_near(pixels, lowest, slack)
    for left, right in np.flatnonzero(np.diff(filled, prepend=False, append=False)).reshape(-1, 2).tolist():
        real, far = columns[has_horizon & ~filled], max(4 * slack, (right - left) // 4)
        sides = real[(left - far <= real) & (real < left)][::-1], real[(right <= real) & (real < right + far)]
        if min(map(len, sides)) < slack:
            continue
        (x0, y0), (x1, y1) = ((np.median(side[:slack]), np.median(heights[side[:slack]])) for side in sides)
        off = heights - y0 - (columns - x0) * (y1 - y0) / (x1 - x0)
        is_straight = all((np.abs(off[side]) <= slack / 2).mean() >= _STRAIGHT for side in sides)
        if is_straight and np.abs(off[left:right]).max() <= _HIGHEST_STEP * max(hole.shape):
            _slide(pixels, labels, hole, left, (heights - off)[left:right], off[left:right])


def _edge_near(pixels: Floats, rows: NDArray[np.int32], slack: int) -> Floats:
    """For each column, the height of its strongest edge near the given row. Single strays are ignored."""
    near = (rows + np.arange(-2 * slack, 2 * slack + 1)[:, None]).clip(0, len(pixels) - 1)
    band = pixels[near, np.arange(len(rows))]
    smooth = np.atleast_3d(cv2.GaussianBlur(band, (0, 0), sigmaX=0.3, sigmaY=slack / 4))
    strength = (np.gradient(smooth, axis=0) ** 2).sum(axis=2)[slack:-slack] ** 2 + 1e-20
    return median_filter((near[slack:-slack] * strength).sum(axis=0) / strength.sum(axis=0), slack | 1)


def _slide(pixels: Floats, labels: Mask, hole: Flags, left: int, line: Floats, off: Floats) -> None:
    """Rows move less the farther they are from the line, and less beside the hole's rim."""
    reach = ceil(4 * np.abs(off).max()) + 2
    box = Box(left, int(line.min()) - reach, left + len(line), ceil(line.max()) + reach)
    box = box.clipped(Box.whole(hole.shape))
    rows, columns = np.mgrid[box.slices]
    depth = depth_in(np.pad(hole[box.slices], 1))[1:-1, 1:-1]
    inside = np.minimum(depth / (1 + np.abs(off)), 1)
    shifts = off * inside * (2 - 2 * np.abs(rows - line) / reach).clip(0, 1)
    sources = (rows + shifts).clip(0, len(hole) - 1)
    above, below = np.floor(sources).astype(int), np.ceil(sources).astype(int)
    share = (sources - above)[..., None]
    pixels[box.slices] = pixels[above, columns] * (1 - share) + pixels[below, columns] * share
    labels[box.slices] = labels[np.rint(sources).astype(int), columns]
