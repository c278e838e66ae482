"""The click that spreads."""

from PySide6.QtCore import Qt

from scenebrush.arrays import UNLABELLED, Box
from scenebrush_labeler.label_edits import Assign, Reject
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.tools.tool import Pointer, Tool


class Correct(Tool):
    hint = "Click what is “{name}”. Right-click what is wrong. Ctrl+click removes a click."

    def press(self, photo: OpenPhoto, pointer: Pointer, button: Qt.MouseButton) -> None:
        if not pointer.on_photo:
            return
        x, y = pointer.pixel
        if not self._editable(photo)(Box(x, y, x + 1, y + 1)).any():
            self.session.remark.emit("That pixel is locked, hidden or labelled already.")
        elif button == Qt.MouseButton.LeftButton:
            self.session.edit(Assign(x, y, self.session.label, pointer.view, self._protected))
        elif button == Qt.MouseButton.RightButton:
            if photo.work.labels[y, x] != UNLABELLED or photo.history.pending:
                self.session.edit(Reject(x, y, pointer.view, kept=self._protected))
            else:
                self.session.remark.emit("There is no label there to reject.")
