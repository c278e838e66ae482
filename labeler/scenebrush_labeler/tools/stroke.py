"""The pixels that a round brush passes over."""

import itertools
import math

import numpy as np

from scenebrush.arrays import Box
from scenebrush_labeler.edits import Footprint

Point = tuple[float, float]
LONGEST_PIECE = 128


class Stroke:
    def __init__(self, shape: tuple[int, int], label: int, start: Point) -> None:
        self.where = np.zeros(shape, np.bool_)
        self.label = label
        self.box: Box | None = None
        self._end = start

    def extend(self, point: Point, size: int) -> Box | None:
        """Draw on to `point` and return the box that changed. Short pieces keep a fast diagonal cheap."""
        pieces = math.dist(self._end, point) // max(size, LONGEST_PIECE) + 1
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

    def _draw(self, start: np.ndarray, end: np.ndarray, radius: float) -> Box | None:
        low, high = np.floor(np.minimum(start, end) - radius), np.ceil(np.maximum(start, end) + radius)
        box = Box(*map(int, (*low, *high))).clipped(Box.whole(self.where.shape))
        x = np.arange(box.left, box.right, dtype=np.float32) + float(0.5 - start[0])
        y = np.arange(box.top, box.bottom, dtype=np.float32)[:, None] + float(0.5 - start[1])
        dx, dy = (end - start).tolist()
        along = ((x * dx + y * dy) / (dx * dx + dy * dy or 1)).clip(0, 1)
        inside = (x - along * dx) ** 2 + (y - along * dy) ** 2 <= radius**2
        self.where[box.slices] |= inside
        return box if inside.any() else None
