"""Which pictures make up the view, in label mode and in edit mode."""

from collections.abc import Iterator
from dataclasses import replace

from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage, QPainter

from scenebrush.arrays import Box
from scenebrush_labeler.canvas import edited
from scenebrush_labeler.canvas.overlay import Overlay
from scenebrush_labeler.canvas.render import adjusted, photo_pixels
from scenebrush_labeler.canvas.viewport import Viewport
from scenebrush_labeler.qt_images import as_qimage
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.state.previews import AREA, WHOLE
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.tools.regions import RegionTool
from scenebrush_labeler.tools.toolbox import Toolbox

OPACITY_OVER_EDITS = 0.15


class Composition(QObject):
    changed = Signal()

    def __init__(self, session: Session, toolbox: Toolbox) -> None:
        super().__init__()
        self.bare = False
        self._session = session
        self._toolbox = toolbox
        self._showed_edits = False
        self._restyle()
        for signal in (session.classes_changed, session.layers.changed, session.editing.mode_changed):
            signal.connect(self._restyle)
        for signal in (session.previews.arrived, session.selection.changed, toolbox.changed):
            signal.connect(self.changed)
        session.editing.changed.connect(self._edited)

    @property
    def shows_labels(self) -> bool:
        return not (self.bare or isinstance(self._toolbox.tool, RegionTool))

    def picture(self, photo: OpenPhoto, viewport: Viewport, area: Box, ratio: float) -> QImage:
        """Of a screen `area`, with `ratio` of its pixels to one of the widget's."""
        bottom, *others = self._layers(photo, viewport, area, ratio)
        picture = as_qimage(bottom).convertedTo(QImage.Format.Format_RGB32)
        with QPainter(picture) as painter:
            for pixels in others:
                painter.drawImage(0, 0, as_qimage(pixels))
        return picture

    def _layers(self, photo: OpenPhoto, viewport: Viewport, area: Box, ratio: float) -> Iterator[NDArray]:
        """From the bottom up: RGB, and then packed, premultiplied RGBA."""
        session = self._session
        look, pictures = session.layers.look, session.previews.pictures
        if self._shows_edits and WHOLE in pictures and not self.bare:
            yield edited.preview_pixels(pictures, viewport, area)
        elif session.editing.on:
            yield photo_pixels(photo.pyramid, viewport, area)
        else:
            yield adjusted(photo_pixels(photo.pyramid, viewport, area), look.brightness, look.contrast)
        if self.shows_labels:
            yield self._overlay.labels(photo, self._toolbox.tool.stroke, viewport, area, ratio)
            if look.uncertainty and photo.beliefs:
                yield self._overlay.uncertainty(photo.work, photo.beliefs.entropy, viewport, area)
        elif not self.bare:
            if AREA in pictures:
                yield edited.area_tint(pictures[AREA], viewport, area)
            if session.selection.region is not None:
                yield edited.highlight(session.selection.region, viewport, area)

    @property
    def _shows_edits(self) -> bool:
        editing = self._session.editing
        return editing.on and not editing.before and any(edit.enabled for edit in editing.recipe.edits)

    def _edited(self) -> None:
        """A slider repaints nothing until its preview arrives."""
        if self._shows_edits != self._showed_edits:
            self._showed_edits = self._shows_edits
            self.changed.emit()

    def _restyle(self) -> None:
        look = self._session.layers.look
        if self._session.editing.on:
            look = replace(look, opacity=min(look.opacity, OPACITY_OVER_EDITS))
        self._overlay = Overlay(self._session.classes, look)
        self.changed.emit()
