"""Planning a fill at one fixed scale, and carrying it out at any."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scenebrush.arrays import Flags, Floats, Ints, Mask, blank_mask
from scenebrush.distances import within
from scenebrush.errors import ScenebrushError
from scenebrush.inpainting.levels import pyramid, shrunk
from scenebrush.inpainting.pasting import paste
from scenebrush.inpainting.pieces import joined
from scenebrush.inpainting.search import search
from scenebrush.progress import Progress, counted, silent
from scenebrush.scaling import resize_mask, size_of, size_within

_PHOTO_CELLS = 500_000
_HOLE_CELLS = 64_000
_FRINGE = 2  # cells round an avoided class, whose labels are a little off


@dataclass(frozen=True, eq=False)
class Plan:
    offsets: Ints
    """For each cell of a grid over the photo, how many cells down and right its source is."""
    avoided: Sequence[int] = ()
    """The classes that are kept out of the hole."""

    def fill(self, pixels: Floats, hole: Flags, labels: Mask | None = None) -> tuple[Floats, Mask | None]:
        """Copies of `pixels` and `labels` with the hole filled. They may show the photo at any size."""
        filled, relabelled = paste(*_checked(pixels, hole, labels), self.offsets, self.avoided)
        return filled, None if labels is None else relabelled


def inpaint(
    pixels: Floats,
    hole: Flags,
    labels: Mask | None = None,
    progress: Progress = silent,
    *,
    avoided: Sequence[int] = (),
) -> tuple[Floats, Mask | None]:
    """Copies of `pixels`, float32 (H, W, C) from 0 to 1, and of `labels`, with the hole filled.

    What they hold in the hole has no influence, and nothing outside it changes. The classes `avoided`
    are neither copied nor continued: the hole gets what lies behind them.
    """
    return plan_fill(pixels, hole, labels, progress, avoided=avoided).fill(pixels, hole, labels)


def plan_fill(
    pixels: Floats,
    hole: Flags,
    labels: Mask | None = None,
    progress: Progress = silent,
    *,
    avoided: Sequence[int] = (),
) -> Plan:
    pixels, hole, labels = _checked(pixels, hole, labels)
    size = size_within(_PHOTO_CELLS, hole.shape)
    cells = shrunk(hole.astype(np.float32), size) > 0
    if not cells.any():
        return Plan(np.zeros((*size, 2), np.int32))
    while cells.sum() > _HOLE_CELLS:
        size = size_within(size[0] * size[1] * min(0.9, _HOLE_CELLS / cells.sum()), hole.shape)
        cells = shrunk(hole.astype(np.float32), size) > 0
    if cells.all():
        raise ScenebrushError("The area to erase leaves too little of the photo to fill it from.")
    classes = resize_mask(labels, size)
    barred = within(np.isin(classes, avoided) & ~cells, _FRINGE) & ~cells
    if (cells | barred).all():  # There is nothing else.
        barred[:] = False
    levels = pyramid(shrunk(pixels, size), cells, classes, barred)
    offsets: Ints = np.zeros((*size_of(levels[-1].hole), 2), np.int32)
    for index in counted(reversed(range(len(levels))), "Erasing", len(levels), progress):
        offsets = search(levels[index], index, offsets)
    return Plan(joined(levels[0], offsets), tuple(avoided))


def _checked(pixels: Floats, hole: Flags, labels: Mask | None) -> tuple[Floats, Flags, Mask]:
    """Kernels trust their input."""
    labels = blank_mask(hole.shape) if labels is None else labels
    if pixels.ndim != 3 or not 0 < pixels.shape[2] <= 4 or not size_of(pixels) == hole.shape == labels.shape:
        raise ScenebrushError(
            f"Erasing takes pixels of shape (height, width, 1 to 4), and a hole and labels of shape "
            f"(height, width), not {pixels.shape}, {hole.shape} and {labels.shape}."
        )
    return (
        np.ascontiguousarray(pixels, np.float32),
        np.ascontiguousarray(hole, np.bool_),
        np.ascontiguousarray(labels, np.uint8),
    )
