"""What every tool has."""

import math
from typing import ClassVar, NamedTuple

from PySide6.QtCore import Qt

from scenebrush.arrays import Box
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.tools.stroke import Stroke


class Pointer(NamedTuple):
    """The cursor in photo coordinates, in which pixel (0, 0) spans 0 to 1."""

    x: float
    y: float
    view: Box
    """The part of the photo that is on screen."""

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

    def press(self, photo: OpenPhoto, pointer: Pointer, button: Qt.MouseButton) -> Box | None:
        return None

    def move(self, pointer: Pointer) -> Box | None:
        return None

    def release(self, view: Box) -> Box | None:
        return None
