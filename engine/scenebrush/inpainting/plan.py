"""Planning a fill at one fixed scale, and carrying it out at any."""

from dataclasses import dataclass

import numpy as np

from scenebrush.arrays import Flags, Floats, Ints, Mask, blank_mask
from scenebrush.errors import ScenebrushError
from scenebrush.inpainting.levels import pyramid, shrunk
from scenebrush.inpainting.pasting import paste
from scenebrush.inpainting.pieces import joined
from scenebrush.inpainting.search import search
from scenebrush.progress import Progress, counted, silent
from scenebrush.scaling import resize_mask, size_within

_PHOTO_CELLS = 500_000
_HOLE_CELLS = 64_000


@dataclass(frozen=True, eq=False)
class Plan:
    offsets: Ints
    """For each cell of a grid over the photo, how many cells down and right its source is."""

    def fill(self, pixels: Floats, hole: Flags, labels: Mask | None = None) -> tuple[Floats, Mask | None]:
        known = blank_mask(hole.shape) if labels is None else np.ascontiguousarray(labels)
        filled, relabelled = paste(
            np.ascontiguousarray(pixels), np.ascontiguousarray(hole), known, self.offsets
        )
        return filled, None if labels is None else relabelled


def inpaint(
    pixels: Floats, hole: Flags, labels: Mask | None = None, progress: Progress = silent
) -> tuple[Floats, Mask | None]:
    """Copies of `pixels`, float32 (H, W, C) from 0 to 1, and of `labels`, with the hole filled."""
    return (
        plan_fill(pixels, hole, labels, progress).fill(pixels, hole, labels)
        if hole.any()
        else (pixels.copy(), labels)
    )


def plan_fill(pixels: Floats, hole: Flags, labels: Mask | None = None, progress: Progress = silent) -> Plan:
    size = size_within(_PHOTO_CELLS, hole.shape)
    cells = shrunk(hole.astype(np.float32), size) > 0
    while cells.sum() > _HOLE_CELLS:
        size = size_within(size[0] * size[1] / 2, size)
        cells = shrunk(cells.astype(np.float32), size) > 0
    if cells.all():
        raise ScenebrushError(
            "The area to erase covers the whole photo, so there is nothing to fill it from."
        )
    levels = pyramid(
        shrunk(pixels, size), cells, blank_mask(size) if labels is None else resize_mask(labels, size)
    )
    offsets = None
    for index in counted(reversed(range(len(levels))), "Erasing", len(levels), progress):
        offsets = search(levels[index], index, offsets)
    return Plan(joined(levels[0], offsets))
