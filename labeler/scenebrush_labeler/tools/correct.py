"""The click that spreads, and the box round an object."""

import numpy as np
from PySide6.QtCore import Qt

from scenebrush.arrays import UNLABELLED, Box
from scenebrush_labeler.label_edits import Assign, Enclose, Reject
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.tools.tool import Pointer, Tool

BOX_REACHES = 1.5
"""A smaller drag is a click of an unsteady hand."""


class Correct(Tool):
    hint = "Click or box what is “{name}”. Right-click what is wrong. Ctrl+click removes a click."
    _pressed: tuple[OpenPhoto, Pointer] | None = None

    def press(self, photo: OpenPhoto, pointer: Pointer, button: Qt.MouseButton) -> None:
        if button == Qt.MouseButton.LeftButton:
            self._pressed = photo, pointer
        elif button == Qt.MouseButton.RightButton and self._may_click(photo, pointer):
            x, y = pointer.pixel
            if photo.work.labels[y, x] != UNLABELLED or photo.history.pending:
                self.session.edit(Reject(x, y, pointer.view, kept=self._protected))
            else:
                self.session.remark.emit("There is no label there to reject.")

    def move(self, pointer: Pointer) -> None:
        if self._pressed:
            (left, top), (right, bottom) = self._pressed[1].pixel, pointer.pixel
            is_box = min(abs(right - left), abs(bottom - top)) > max(BOX_REACHES * pointer.reach, 1)
            outline = [(right, bottom), (left, bottom), (left, top), (right, top), (right, bottom)]
            self.corners = outline if is_box else []

    def release(self, view: Box) -> None:
        pressed, corners = self._pressed, self.corners
        self.cancel()
        if not pressed:
            return
        (photo, pointer), label = pressed, self.session.label
        if corners:
            xs, ys = zip(*corners, strict=True)
            box = Box(min(xs), min(ys), max(xs) + 1, max(ys) + 1).clipped(Box.whole(photo.shape))
            if all(box.shape):
                self.session.edit(Enclose(box, label, pointer.view, self._protected), photo=photo)
        elif self._may_click(photo, pointer):
            self.session.edit(Assign(*pointer.pixel, label, pointer.view, self._protected), photo=photo)

    def cancel(self) -> None:
        self._pressed, self.corners = None, []

    def _may_click(self, photo: OpenPhoto, pointer: Pointer) -> bool:
        x, y = pointer.pixel
        if not pointer.on_photo:
            return False
        editable = bool(self._editable(photo)(np.ones((1, 1), np.bool_), Box(x, y, x + 1, y + 1)).any())
        if not editable:
            self.session.remark.emit("That pixel is locked, hidden or labelled already.")
        return editable
