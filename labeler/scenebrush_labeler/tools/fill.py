"""Filling a region, or all that is left."""

import cv2
import numpy as np
from PySide6.QtCore import Qt

from scenebrush.arrays import UNLABELLED, Box
from scenebrush.evidence import FREE
from scenebrush_labeler.state.layers import unlabelled
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.tools.tool import Pointer, Tool

_MARK_ONLY = 4 | cv2.FLOODFILL_MASK_ONLY | 1 << 8


class Fill(Tool):
    hint = "Click a region of one label to make all of it “{name}”. Shift+F fills the rest of the photo."

    def press(self, photo: OpenPhoto, pointer: Pointer, button: Qt.MouseButton) -> None:
        if not (pointer.on_photo and button == Qt.MouseButton.LeftButton):
            return
        shown, evidence = photo.work.labels, photo.work.evidence
        if not self.session.layers.look.prediction:
            shown = np.where(evidence.held == FREE, evidence.truth(), shown)
        padded = np.zeros((photo.shape[0] + 2, photo.shape[1] + 2), np.uint8)
        inner, ignored = padded[1:-1, 1:-1], photo.work.ignored
        np.bitwise_xor(ignored, ignored[pointer.pixel[::-1]], out=inner)  # 255 is a wall; the flood marks 1
        left, top, width, height = cv2.floodFill(shown, padded, pointer.pixel, (0,), flags=_MARK_ONLY)[3]
        box = Box(left, top, left + width, top + height)
        marks = inner[box.slices]
        self._cover(photo, np.equal(marks, 1, out=marks.view(np.bool_)), box)

    def fill_rest(self) -> None:
        """The pixels that show no label or, if the prediction leaves none, those that are only predicted."""
        if photo := self.session.photo:
            whole = Box.whole(photo.shape)
            rest = unlabelled(photo.work, whole)
            if self.session.layers.look.prediction and photo.work.labels.max() == UNLABELLED:
                blank = rest & (photo.work.labels == UNLABELLED)
                rest = blank if blank.any() else rest
            self._cover(photo, rest, whole)
