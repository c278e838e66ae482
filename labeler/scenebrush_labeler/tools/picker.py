"""Choosing the class from the photo."""

from PySide6.QtCore import Qt

from scenebrush.arrays import UNLABELLED
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.tools.tool import Pointer, Tool


class Picker(Tool):
    hint = "Click a label to choose its class. Alt+click does that with any tool."

    def press(self, photo: OpenPhoto, pointer: Pointer, button: Qt.MouseButton) -> None:
        if pointer.on_photo and (label := photo.work.labels[pointer.pixel[::-1]]) != UNLABELLED:
            self.session.choose(int(label))
