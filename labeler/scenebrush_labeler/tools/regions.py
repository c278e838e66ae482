"""The tools of edit mode: choosing a region, splitting an object, and touching up an edit's area."""

from PySide6.QtCore import Qt

from scenebrush.arrays import Box
from scenebrush.edits import Stroke
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.tools.tool import Pointer, Tool, Tracing

CUT_RADIUS = 0.3
"""As a share of the pointer's reach, so that a cut looks the same at any zoom."""


class RegionTool(Tool):
    """It leaves the labels alone."""


class Select(RegionTool):
    hint = "Click a region to see what can be done to it. Shift+click gathers several classes."
    _pressed: Pointer | None = None

    def press(self, photo: OpenPhoto, pointer: Pointer, button: Qt.MouseButton) -> None:
        if pointer.on_photo and pointer.shift:
            self.session.selection.gather(*pointer.pixel)
        elif pointer.on_photo:
            self._pressed = pointer

    def release(self, view: Box) -> None:
        pointer, self._pressed = self._pressed, None
        if pointer:
            self.session.selection.menu_wanted.emit(*pointer.pixel)

    def cancel(self) -> None:
        self._pressed = None


class LineTool(Tracing, RegionTool):
    _button = Qt.MouseButton.NoButton
    _reach = 0.0

    def press(self, photo: OpenPhoto, pointer: Pointer, button: Qt.MouseButton) -> None:
        self.corners, self._button, self._reach = [pointer.pixel], button, pointer.reach


class Split(LineTool):
    hint = "Drag a line right across an object to split it. Then choose one of its parts."

    def finish(self) -> None:
        points, self.corners = tuple(self.corners), []
        if len(points) > 1:
            radius = max(CUT_RADIUS * self._reach, 1)
            self.session.selection.cut(Stroke(kind="split", points=points, radius=radius))


class TouchUp(LineTool):
    hint = "Drag to add to the selected edit's area, and right-drag to take away. Enter when it is right."

    def finish(self) -> None:
        points, self.corners, editing = tuple(self.corners), [], self.session.editing
        if points and editing.selected:
            adds = self._button == Qt.MouseButton.LeftButton
            editing.add_stroke(Stroke(kind="add" if adds else "remove", points=points, radius=self.size / 2))
