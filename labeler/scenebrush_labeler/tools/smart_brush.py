"""A brush that stops at edges."""

import cv2
import numpy as np

from scenebrush.arrays import Box, Flags, Image
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.tools.brush import Brush
from scenebrush_labeler.tools.stroke import Editable, Point, Stroke

LEAST_TOLERANCE = 14  # in 8-bit Lab
SPREADS = 3
WORKING_RADIUS = 48


def like_centre(patch: Image, x: int, y: int, radius: float) -> Flags:
    """The pixels joined to (x, y) by colours like those round it. A rough texture there allows more."""
    step = int(radius // WORKING_RADIUS) + 1
    lab = cv2.cvtColor(np.ascontiguousarray(patch[::step, ::step]), cv2.COLOR_RGB2Lab)
    lab, x, y = cv2.medianBlur(lab, 3).astype(np.float32), x // step, y // step
    core = Box(x, y, x + 1, y + 1).grown(round(radius / step / 5)).clipped(Box.whole(lab.shape)).slices
    distances = np.linalg.norm(lab - np.median(lab[core], axis=(0, 1)), axis=2)
    alike = (distances <= max(LEAST_TOLERANCE, SPREADS * float(np.median(distances[core])))).view(np.uint8)
    alike = np.asarray(cv2.morphologyEx(alike, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)))
    alike[y, x] = 1
    regions = cv2.connectedComponents(alike, connectivity=4)[1]
    joined = np.isin(regions, regions[core][alike[core] == 1])
    return joined.repeat(step, 0).repeat(step, 1)[: patch.shape[0], : patch.shape[1]]


class SnappingStroke(Stroke):
    def __init__(self, image: Image, label: int, start: Point, editable: Editable) -> None:
        super().__init__((image.shape[0], image.shape[1]), label, start, editable)
        self._image = image

    def _longest_piece(self, size: int) -> float:
        return max(size / 2, 4)

    def _taken(self, swept: Flags, box: Box, end: Point, radius: float) -> Flags:
        x, y = np.clip((end[0] - box.left, end[1] - box.top), 0, np.array(box.shape[::-1]) - 1).astype(int)
        return swept & like_centre(self._image[box.slices], int(x), int(y), radius)


class SmartBrush(Brush):
    hint = "Drag with the centre inside “{name}”. The paint stops at its edges."

    def _begin(self, photo: OpenPhoto, start: Point) -> Stroke:
        return SnappingStroke(photo.pyramid[0], self.session.label, start, self._editable(photo))
