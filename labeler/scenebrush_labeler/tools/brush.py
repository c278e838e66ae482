"""The brush, and the eraser, which is a brush of no class."""

from PySide6.QtCore import Qt

from scenebrush.arrays import UNLABELLED, Box
from scenebrush_labeler.edits import Edit, Erase, Footprint, Paint
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.tools.stroke import Stroke
from scenebrush_labeler.tools.tool import Pointer, Tool


class Brush(Tool):
    hint = "Drag to paint “{name}”. The model learns from your strokes. [ and ] change the size."
    _photo: OpenPhoto | None = None

    def press(self, photo: OpenPhoto, pointer: Pointer, button: Qt.MouseButton) -> Box | None:
        if button == Qt.MouseButton.LeftButton:
            self._photo = photo
            self.stroke = Stroke(photo.shape, self._label(), pointer.brush_centre(self.size))
        return self.move(pointer)

    def move(self, pointer: Pointer) -> Box | None:
        return self.stroke.extend(pointer.brush_centre(self.size), self.size) if self.stroke else None

    def release(self, view: Box) -> Box | None:
        stroke, photo, self.stroke, self._photo = self.stroke, self._photo, None, None
        if not (stroke and (footprint := stroke.footprint())):
            return None
        on_screen = photo is self.session.photo
        self.session.edit(self._edit(footprint, stroke.label, view if on_screen else None), photo=photo)
        return footprint.box

    def _label(self) -> int:
        return self.session.label

    def _edit(self, footprint: Footprint, label: int, view: Box | None) -> Edit:
        return Paint(footprint, label, view)


class Eraser(Brush):
    hint = "Drag to erase strokes, clicks and accepted labels. The prediction fills the gap."

    def _label(self) -> int:
        return UNLABELLED

    def _edit(self, footprint: Footprint, label: int, view: Box | None) -> Edit:
        return Erase(footprint)
