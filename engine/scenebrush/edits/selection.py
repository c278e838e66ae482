"""The pixels that a target means."""

from collections.abc import Iterable

import cv2
import numpy as np

from scenebrush.arrays import Box, Flags, Mask
from scenebrush.datasets import ClassList
from scenebrush.edits.kinds import Kinds
from scenebrush.edits.recipe import Point, Stroke, Target


def select(
    target: Target, labels: Mask, classes: ClassList, scale: float = 1.0, kinds: Kinds | None = None
) -> Flags:
    """The target's hard region in `labels`, which are `scale` times the size of the photo."""
    region = labelled_region(target, labels, target.ids(classes, kinds), scale)
    if target.inverted:
        region = ~region
    touch_up(region.view(np.uint8), target.strokes, 1, scale)
    return region


def labelled_region(target: Target, labels: Mask, ids: list[int], scale: float = 1.0) -> Flags:
    """The classes or the object, before inverting and touching up."""
    region = having(labels, ids)
    if target.point is None:
        return region
    x, y = _scaled([target.point], scale)[0].tolist()
    if not (Box.whole(labels.shape).holds(x, y) and region[y, x]):
        return np.zeros_like(region)
    splits = [stroke for stroke in target.strokes if stroke.kind == "split"]
    parts = region.astype(np.uint8)
    for stroke in splits:  # A split follows the middle of its stroke, and is too wide to leak diagonally.
        cv2.polylines(parts, [_scaled(stroke.points, scale)], False, 0, 2)
    _fill_from(parts, x, y)
    found = (parts == 2).view(np.uint8)
    if splits:
        found |= cv2.dilate(found, np.ones((3, 3), np.uint8)) & (parts == 0)
    return found.view(np.bool_) & region


def having(labels: Mask, ids: Iterable[int]) -> Flags:
    table = np.zeros(256, np.uint8)
    table[list(ids)] = 1
    return np.asarray(cv2.LUT(labels, table), np.uint8).view(np.bool_)


def touch_up(area: Mask, strokes: Iterable[Stroke], full: int, scale: float = 1.0) -> None:
    """Paint the strokes that add to `area` with `full`, and those that remove from it with 0."""
    for stroke in strokes:
        if stroke.kind != "split":
            points = _scaled([stroke.points[0], *stroke.points], scale)
            width = max(1, round(2 * stroke.radius * scale))
            cv2.polylines(area, [points], False, full * (stroke.kind == "add"), width)


def _fill_from(parts: Mask, x: int, y: int) -> None:
    """Set the part at a point to 2. A point that lies on a split takes a part that it touches."""
    near = Box(x, y, x + 1, y + 1).grown(0 if parts[y, x] else 3).clipped(Box.whole(parts.shape))
    for row, column in np.argwhere(parts[near.slices])[:1].tolist():
        cv2.floodFill(parts, None, (near.left + column, near.top + row), 2, flags=8)


def _scaled(points: Iterable[Point], scale: float) -> np.ndarray:
    return np.floor(np.array(list(points)) * scale).astype(np.int32)
