"""The photo's pixels in one screen area. The cost follows that area, not the size of the photo."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import Box, Image, Ints
from scenebrush_labeler.canvas.viewport import Viewport

SHARP_FROM_SCALE = 4.0


def photo_pixels(pyramid: Sequence[Image], viewport: Viewport, area: Box) -> Image:
    level = pyramid[min(max(int(-math.log2(viewport.scale)), 0), len(pyramid) - 1)]
    return stretched(level, Box.whole(viewport.shape), viewport, area)


def stretched(pixels: NDArray[np.uint8], box: Box, viewport: Viewport, area: Box) -> NDArray[np.uint8]:
    """The screen `area` of a picture of any size, which shows `box` of the photo."""
    rows, columns = viewport.pixels_under(area)
    rows, columns = (rows - box.top).clip(0, box.shape[0] - 1), (columns - box.left).clip(0, box.shape[1] - 1)
    if viewport.scale >= SHARP_FROM_SCALE and pixels.shape[:2] == box.shape:
        return sample(pixels, rows, columns)
    shrink_y, shrink_x = pixels.shape[0] / box.shape[0], pixels.shape[1] / box.shape[1]
    needed = Box(
        *map(int, (columns[0] * shrink_x, rows[0] * shrink_y, columns[-1] * shrink_x, rows[-1] * shrink_y))
    )
    needed = needed.grown(3).clipped(Box.whole(pixels.shape))
    x, y = viewport.to_photo(area.left + 0.5, area.top + 0.5)
    screen_to_pixels = np.array(
        [
            [shrink_x / viewport.scale, 0, (x - box.left) * shrink_x - 0.5 - needed.left],
            [0, shrink_y / viewport.scale, (y - box.top) * shrink_y - 0.5 - needed.top],
        ]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warped = cv2.warpAffine(
        pixels[needed.slices],
        screen_to_pixels,
        area.shape[::-1],
        flags=flags,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return np.asarray(warped, np.uint8)


def adjusted(pixels: Image, brightness: float, contrast: float) -> Image:
    """Both run from -1 to 1. Brightness bends the curve, so that shadows open and nothing clips."""
    if not (brightness or contrast):
        return pixels
    curve = (np.linspace(0, 1, 256) ** 3**-brightness - 0.5) * 4**contrast + 0.5
    return np.asarray(cv2.LUT(pixels, (255 * curve.clip(0, 1)).round().astype(np.uint8)), np.uint8)


def sample(array: NDArray, rows: Ints, columns: Ints) -> NDArray:
    lines = array[rows, columns[0] : columns[-1] + 1]
    if lines.ndim == 2 and lines.min() == lines.max():  # far quicker, and usual for strokes
        return np.full((len(rows), len(columns)), lines[0, 0])
    return lines.take(columns - columns[0], axis=1)
