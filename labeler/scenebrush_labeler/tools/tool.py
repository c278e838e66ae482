"""What every tool has."""

import math
from functools import partial
from typing import ClassVar, NamedTuple

from PySide6.QtCore import Qt

from scenebrush.arrays import Box, Flags
from scenebrush_labeler.footprint import Footprint
from scenebrush_labeler.label_edits import Cover
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.tools.stroke import Editable, Stroke


class Pointer(NamedTuple):
    """The cursor in photo coordinates, in which pixel (0, 0) spans 0 to 1."""

    x: float
    y: float
    view: Box
    """The part of the photo that is on screen."""
    reach: float
    """How many photo pixels away a mark can be and still be under the cursor."""
    shift: bool = False

    @property
    def pixel(self) -> tuple[int, int]:
        return math.floor(self.x), math.floor(self.y)

    @property
    def on_photo(self) -> bool:
        return self.view.holds(*self.pixel)

    def brush_centre(self, size: int) -> tuple[float, float]:
        """A pixel's centre for an odd size and its corner for an even one, so that the size is exact."""
        if size % 2:
            return math.floor(self.x) + 0.5, math.floor(self.y) + 0.5
        return round(self.x), round(self.y)


class Tool:
    """The mouse methods return the box of the photo in which `stroke` has changed, if any."""

    hint: ClassVar[str]

    def __init__(self, session: Session) -> None:
        self.session = session
        self.size = 0
        """The diameter of its outline in photo pixels, if it has one."""
        self.stroke: Stroke | None = None
        """What it is drawing and has not finished."""
        self.corners: list[tuple[int, int]] = []
        """The pixels on an outline that it has not closed."""

    def press(self, photo: OpenPhoto, pointer: Pointer, button: Qt.MouseButton) -> Box | None:
        return None

    def move(self, pointer: Pointer) -> Box | None:
        return None

    def release(self, view: Box) -> Box | None:
        return None

    def finish(self) -> None:
        """Close the outline."""

    def cancel(self) -> None:
        """Drop the outline."""
        self.corners = []

    def step_back(self) -> None:
        self.corners = self.corners[:-1]

    @property
    def _protected(self) -> frozenset[int]:
        return self.session.layers.protected(self.session.classes)

    def _editable(self, photo: OpenPhoto, erasing: bool = False) -> Editable:
        return partial(self.session.layers.editable, photo.work, self.session.classes, erasing=erasing)

    def _cover(self, photo: OpenPhoto, where: Flags, box: Box) -> None:
        """Give the current class to the true pixels of `where`, which covers `box`, if they may change."""
        footprint = Footprint.of(self._editable(photo)(where, box), box)
        if footprint.bits:
            self.session.edit(Cover(footprint, self.session.label), photo=photo)
        else:
            self.session.remark.emit("Nothing to fill: those pixels are locked, hidden or labelled already.")


class Tracing(Tool):
    """It gathers the pixels that a drag passes as `corners`, for `finish`."""

    def move(self, pointer: Pointer) -> None:
        if self.corners and pointer.pixel != self.corners[-1]:
            self.corners.append(pointer.pixel)

    def release(self, view: Box) -> None:
        self.finish()
