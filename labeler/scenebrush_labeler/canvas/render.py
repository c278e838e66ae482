"""The pixels of one screen area. The cost follows that area, not the size of the photo."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import UNLABELLED, Box, Image, Ints
from scenebrush.datasets import ClassList
from scenebrush.projects import Work
from scenebrush_labeler.canvas.viewport import Viewport
from scenebrush_labeler.tools.stroke import Stroke

SHARP_FROM_SCALE = 4.0
PREDICTED, ACCEPTED, PAINTED, BORDER = range(4)


def colour_table(classes: ClassList, opacity: float) -> NDArray[np.uint32]:
    """Premultiplied RGBA for each `256 * kind + label`. The more a label is the user's, the stronger."""
    alphas = 1 - (1 - opacity) ** np.array([1, 1.7, 5, 5])
    table = np.zeros((len(alphas), 256, 4))
    table[..., :3] = classes.palette()
    table[BORDER] = (table[BORDER] + 255) / 2  # pale, or green on grass would have no edge
    table[..., 3] = 255
    table *= alphas[:, None, None]
    table[:, UNLABELLED] = 0
    return table.round().astype(np.uint8).view(np.uint32).ravel()


def photo_pixels(pyramid: Sequence[Image], viewport: Viewport, area: Box) -> Image:
    rows, columns = viewport.pixels_under(area)
    if viewport.scale >= SHARP_FROM_SCALE:
        return _sample(pyramid[0], rows, columns)
    level = pyramid[min(max(int(-math.log2(viewport.scale)), 0), len(pyramid) - 1)]
    shrink_y, shrink_x = level.shape[0] / viewport.shape[0], level.shape[1] / viewport.shape[1]
    needed = Box(
        *map(int, (columns[0] * shrink_x, rows[0] * shrink_y, columns[-1] * shrink_x, rows[-1] * shrink_y))
    )
    needed = needed.grown(3).clipped(Box.whole(level.shape))
    x, y = viewport.to_photo(area.left + 0.5, area.top + 0.5)
    screen_to_level = np.array(
        [
            [shrink_x / viewport.scale, 0, x * shrink_x - 0.5 - needed.left],
            [0, shrink_y / viewport.scale, y * shrink_y - 0.5 - needed.top],
        ]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    pixels = cv2.warpAffine(
        level[needed.slices], screen_to_level, area.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(pixels, np.uint8)


def overlay_pixels(
    work: Work, stroke: Stroke | None, table: NDArray[np.uint32], viewport: Viewport, area: Box
) -> NDArray[np.uint32]:
    """The labels in colour, with a line where they change. Ids are sampled, never blended."""
    rows, columns = viewport.pixels_under(area.grown(1))
    labels = _sample(work.labels, rows, columns)
    kinds = (_sample(work.evidence.base, rows, columns) != UNLABELLED).astype(np.uint16)
    np.copyto(kinds, PAINTED, where=_sample(work.evidence.strokes, rows, columns) != UNLABELLED)
    if stroke:
        under = _sample(stroke.where, rows, columns)
        np.copyto(labels, stroke.label, where=under)
        np.copyto(kinds, PAINTED, where=under)
    inner, kinds = labels[1:-1, 1:-1], kinds[1:-1, 1:-1]
    border = (inner != labels[:-2, 1:-1]) | (inner != labels[2:, 1:-1])
    border |= (inner != labels[1:-1, :-2]) | (inner != labels[1:-1, 2:])
    np.copyto(kinds, BORDER, where=border & (kinds != PAINTED))
    return table.take(kinds << 8 | inner)


def _sample(array: NDArray, rows: Ints, columns: Ints) -> NDArray:
    return array[rows, columns[0] : columns[-1] + 1].take(columns - columns[0], axis=1)
