"""The polygon and the lasso: draw round a region, and it is filled."""

import math

import cv2
import numpy as np
from PySide6.QtCore import Qt

from scenebrush.arrays import Box
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.tools.tool import Pointer, Tracing


class Lasso(Tracing):
    hint = "Drag round a region to make it “{name}”."
    _photo: OpenPhoto | None = None

    def press(self, photo: OpenPhoto, pointer: Pointer, button: Qt.MouseButton) -> None:
        if button == Qt.MouseButton.LeftButton:
            self._photo = photo
            self.corners.append(pointer.pixel)

    def finish(self) -> None:
        """The pixels on the outline are filled too."""
        corners, photo = np.array(self.corners, np.int32), self._photo
        self.cancel()
        if photo and len(corners) > 2:
            box = Box(*corners.min(axis=0).tolist(), *(corners.max(axis=0) + 1).tolist())
            box = box.clipped(Box.whole(photo.shape))
            where = np.zeros(box.shape, np.uint8)
            if where.size:
                cv2.fillPoly(where, [corners], (1,), offset=(-box.left, -box.top))
                self._cover(photo, where.view(np.bool_), box)

    def cancel(self) -> None:
        self.corners, self._photo = [], None


class Polygon(Lasso):
    hint = (
        "Click the corners of “{name}”. Enter or a double click closes it; right-click takes a corner back."
    )

    def press(self, photo: OpenPhoto, pointer: Pointer, button: Qt.MouseButton) -> None:
        if button == Qt.MouseButton.RightButton:
            self.step_back()
        elif len(self.corners) > 2 and self._closes(pointer):
            self.finish()
        elif [pointer.pixel] != self.corners[-1:]:
            super().press(photo, pointer, button)

    def move(self, pointer: Pointer) -> None:
        pass

    def release(self, view: Box) -> None:
        pass

    def _closes(self, pointer: Pointer) -> bool:
        """A click on the first corner does, and a second one on the last."""
        first, last = (math.dist(pointer.pixel, self.corners[end]) for end in (0, -1))
        return first <= pointer.reach or last <= pointer.reach / 3
