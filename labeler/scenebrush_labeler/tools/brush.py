"""The brushes. The eraser and the Ignore brush are brushes of no class."""

from PySide6.QtCore import Qt

from scenebrush.arrays import UNLABELLED, Box
from scenebrush_labeler.footprint import Footprint
from scenebrush_labeler.label_edits import Cover, Erase, Ignore, LabelEdit, Paint
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.tools.stroke import Point, Stroke
from scenebrush_labeler.tools.tool import Pointer, Tool


class Brush(Tool):
    hint = "Drag to paint “{name}”. The model learns from your strokes. [ and ] change the size."
    _photo: OpenPhoto | None = None

    def press(self, photo: OpenPhoto, pointer: Pointer, button: Qt.MouseButton) -> Box | None:
        if button == Qt.MouseButton.LeftButton:
            self._photo, self.stroke = photo, self._begin(photo, pointer.brush_centre(self.size))
        return self.move(pointer)

    def move(self, pointer: Pointer) -> Box | None:
        return self.stroke.extend(pointer.brush_centre(self.size), self.size) if self.stroke else None

    def release(self, view: Box) -> Box | None:
        stroke, photo, self.stroke, self._photo = self.stroke, self._photo, None, None
        if not (stroke and (footprint := stroke.footprint())):
            return None
        on_screen = photo is self.session.photo
        self.session.edit(self._edit(stroke, footprint, view if on_screen else None), photo=photo)
        return footprint.box

    def _begin(self, photo: OpenPhoto, start: Point) -> Stroke:
        return Stroke(photo.shape, self.session.label, start, self._editable(photo))

    def _edit(self, stroke: Stroke, footprint: Footprint, view: Box | None) -> LabelEdit:
        assert stroke.label is not None
        return Cover(footprint, stroke.label)


class SpreadingBrush(Brush):
    hint = "Drag across a wrong prediction. “{name}” spreads from the stroke to the edges of that region."

    def _edit(self, stroke: Stroke, footprint: Footprint, view: Box | None) -> LabelEdit:
        assert stroke.label is not None
        return Paint(footprint, stroke.label, view, self._protected)


class Eraser(Brush):
    hint = "Drag to erase your labels. On an unfinished photo, the prediction fills the gap."

    def _begin(self, photo: OpenPhoto, start: Point) -> Stroke:
        return Stroke(photo.shape, UNLABELLED, start, self._editable(photo, erasing=True))

    def _edit(self, stroke: Stroke, footprint: Footprint, view: Box | None) -> LabelEdit:
        return Erase(footprint, self._protected)


class IgnoreBrush(Brush):
    hint = "Drag over what is to stay unlabelled, even when the photo is accepted."

    def _begin(self, photo: OpenPhoto, start: Point) -> Stroke:
        return Stroke(photo.shape, None, start, self._editable(photo))

    def _edit(self, stroke: Stroke, footprint: Footprint, view: Box | None) -> LabelEdit:
        return Ignore(footprint)
