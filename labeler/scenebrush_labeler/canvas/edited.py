"""Edit mode's pictures in one screen area: the preview, the highlighted region and an edit's area."""

import cv2
import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import Box, Flags, Image
from scenebrush_labeler.canvas.render import stretched
from scenebrush_labeler.canvas.viewport import Viewport
from scenebrush_labeler.state.previews import DETAIL, WHOLE, Picture

AREA_COLOUR = (255, 40, 60, 255)
_AREA = (np.linspace(0, 0.5, 256)[:, None] * AREA_COLOUR).round().astype(np.uint8).view(np.uint32).ravel()
_OUTSIDE, _SHADOW, _INSIDE, _LINE = (0, 0, 0, 0), (0, 0, 0, 150), (20, 20, 20, 20), (255, 214, 40, 255)
_HIGHLIGHT = np.array([_OUTSIDE, _SHADOW, _LINE, _INSIDE], np.uint8).view(np.uint32).ravel()


def preview_pixels(pictures: dict[str, Picture], viewport: Viewport, area: Box) -> Image:
    pixels = stretched(*pictures[WHOLE], viewport, area)
    if detail := pictures.get(DETAIL):
        part = viewport.screen_box(detail.box).clipped(area)
        if all(part.shape):
            pixels[part.moved(-area.left, -area.top).slices] = stretched(*detail, viewport, part)
    return pixels


def area_tint(matte: Picture, viewport: Viewport, area: Box) -> NDArray:
    """Premultiplied RGBA."""
    tint = np.zeros(area.shape, np.uint32)
    part = viewport.screen_box(matte.box).clipped(area)
    if all(part.shape):
        tint[part.moved(-area.left, -area.top).slices] = _AREA.take(stretched(*matte, viewport, part))
    return tint


def highlight(region: Flags, viewport: Viewport, area: Box) -> NDArray:
    """Premultiplied RGBA: a line round the region, and hardly any tint, so that its colours can be judged."""
    inside = stretched(region.view(np.uint8), Box.whole(viewport.shape), viewport, area.grown(2))
    square = np.ones((3, 3), np.uint8)
    kinds = cv2.dilate(inside, square) + inside + cv2.erode(inside, square)
    return _HIGHLIGHT.take(kinds[2:-2, 2:-2])
