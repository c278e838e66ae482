"""Moving pixels between Pillow and numpy without spare copies of a large photo."""

from collections.abc import Iterator

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL.Image import Transpose

from scenebrush.images.header import swaps_sides

_STRIP_PIXELS = 1 << 18
# Every turn is a swap of the axes, or none, followed by these.
_MIRRORS_COLUMNS = (
    Transpose.FLIP_LEFT_RIGHT,
    Transpose.ROTATE_180,
    Transpose.ROTATE_270,
    Transpose.TRANSVERSE,
)
_MIRRORS_ROWS = (Transpose.FLIP_TOP_BOTTOM, Transpose.ROTATE_180, Transpose.ROTATE_90, Transpose.TRANSVERSE)


def strips(height: int, width: int) -> Iterator[slice]:
    """Runs of rows that are small enough to stay in the processor's cache."""
    rows = max(1, _STRIP_PIXELS // width)
    return (slice(top, min(top + rows, height)) for top in range(0, height, rows))


def to_array(picture: PIL.Image.Image, mode: str, turn: Transpose | None = None) -> NDArray:
    """A writable array of the picture, converted to `mode` and turned."""
    width, height = picture.size
    corner = np.asarray(picture.crop((0, 0, 1, 1)).convert(mode))
    shape = (width, height) if swaps_sides(turn) else (height, width)
    array = np.empty(shape + corner.shape[2:], corner.dtype)
    axis = int(swaps_sides(turn))
    backwards = turn in (_MIRRORS_COLUMNS if axis else _MIRRORS_ROWS)
    for rows in strips(height, width):
        strip = picture.crop((0, rows.start, width, rows.stop))
        strip = strip if strip.mode == mode else strip.convert(mode)
        place = slice(height - rows.stop, height - rows.start) if backwards else rows
        array[(slice(None),) * axis + (place,)] = strip if turn is None else strip.transpose(turn)
    return array


def turned(array: NDArray, turn: Transpose | None) -> NDArray:
    """What `PIL.Image.transpose` does, for arrays of any depth."""
    if swaps_sides(turn):
        array = array.swapaxes(0, 1)
    if turn in _MIRRORS_COLUMNS:
        array = array[:, ::-1]
    if turn in _MIRRORS_ROWS:
        array = array[::-1]
    return np.ascontiguousarray(array)
