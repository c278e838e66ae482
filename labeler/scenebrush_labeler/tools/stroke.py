"""What a tool has covered so far, before it becomes an edit."""

import itertools
import math
from collections.abc import Callable

import numpy as np

from scenebrush.arrays import Box, Flags
from scenebrush_labeler.footprint import Footprint

Point = tuple[float, float]
Editable = Callable[[Flags, Box], Flags]
"""Keeps those of a box's true pixels that may be changed."""
LONGEST_PIECE = 128


class Stroke:
    """The pixels that a round brush passes over."""

    def __init__(self, shape: tuple[int, int], label: int | None, start: Point, editable: Editable) -> None:
        self.where = np.zeros(shape, np.bool_)
        self.label = label
        """None if the pixels are to be ignored."""
        self.box: Box | None = None
        self._end = start
        self._editable = editable

    def extend(self, point: Point, size: int) -> Box | None:
        """Draw on to `point` and return the box that changed. Short pieces keep a fast diagonal cheap."""
        pieces = math.dist(self._end, point) // self._longest_piece(size) + 1
        changed = None
        for start, end in itertools.pairwise(np.linspace(self._end, point, int(pieces) + 1)):
            if box := self._draw(start, end, size / 2):
                changed = box.joined(changed or box)
        self._end = point
        if changed:
            self.box = changed.joined(self.box or changed)
        return changed

    def footprint(self) -> Footprint | None:
        return self.box and Footprint.of(self.where[self.box.slices], self.box)

    def _longest_piece(self, size: int) -> float:
        return max(size, LONGEST_PIECE)

    def _taken(self, swept: Flags, box: Box, end: Point, radius: float) -> Flags:
        """Those of the `swept` pixels of `box` that the brush covers."""
        return swept

    def _draw(self, start: np.ndarray, end: np.ndarray, radius: float) -> Box | None:
        low, high = np.floor(np.minimum(start, end) - radius), np.ceil(np.maximum(start, end) + radius)
        box = Box(*map(int, (*low, *high))).clipped(Box.whole(self.where.shape))
        x = np.arange(box.left, box.right, dtype=np.float32) + float(0.5 - start[0])
        y = np.arange(box.top, box.bottom, dtype=np.float32)[:, None] + float(0.5 - start[1])
        dx, dy = (end - start).tolist()
        along = ((x * dx + y * dy) / (dx * dx + dy * dy or 1)).clip(0, 1)
        inside = (x - along * dx) ** 2 + (y - along * dy) ** 2 <= radius**2
        if not inside.any():
            return None
        inside = self._editable(self._taken(inside, box, (end[0], end[1]), radius), box)
        self.where[box.slices] |= inside
        return box if inside.any() else None
