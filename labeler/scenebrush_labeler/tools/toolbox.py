"""The tools, which one is in hand, and the brush size that they share."""

from PySide6.QtCore import QObject, Signal

from scenebrush_labeler.state.session import Session
from scenebrush_labeler.tools.brush import Brush, Eraser, IgnoreBrush
from scenebrush_labeler.tools.correct import Correct
from scenebrush_labeler.tools.fill import Fill
from scenebrush_labeler.tools.outlines import Lasso, Polygon
from scenebrush_labeler.tools.picker import Picker
from scenebrush_labeler.tools.smart_brush import SmartBrush
from scenebrush_labeler.tools.tool import Tool

SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)
BRUSHES_ACROSS_PHOTO = 50


class Toolbox(QObject):
    changed = Signal()
    size_changed = Signal()
    outline_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.fill, self.picker = Fill(session), Picker(session)
        others = (kind(session) for kind in (Correct, Brush, SmartBrush, Eraser, IgnoreBrush, Polygon, Lasso))
        self._tools: dict[type[Tool], Tool] = {type(tool): tool for tool in (self.fill, self.picker, *others)}
        self.tool = self._tools[Correct]
        self.size = 0
        self._size_chosen = False
        self._resize(16)
        session.library.photo_changed.connect(self._suit_photo)

    def choose(self, kind: type[Tool]) -> None:
        self.cancel()
        self.tool = self._tools[kind]
        self.changed.emit()

    def cancel(self) -> None:
        self.tool.cancel()
        self.outline_changed.emit()

    def enter(self) -> None:
        """Close the outline that is being drawn, or else accept the photo."""
        (self.tool.finish if self.tool.corners else self._session.accept)()
        self.outline_changed.emit()

    def undo(self) -> None:
        """Take back a corner of the outline that is being drawn, or else the last step."""
        (self.tool.step_back if self.tool.corners else self._session.undo)()
        self.outline_changed.emit()

    def set_size(self, size: int) -> None:
        self._size_chosen = True
        self._resize(size)

    def step_size(self, steps: int) -> None:
        self.set_size(SIZES[min(max(SIZES.index(self.size) + steps, 0), len(SIZES) - 1)])

    def _suit_photo(self) -> None:
        self.cancel()
        if self._session.photo and not self._size_chosen:
            wanted = max(self._session.photo.shape) / BRUSHES_ACROSS_PHOTO
            self._resize(min(SIZES, key=lambda size: abs(size - wanted)))

    def _resize(self, size: int) -> None:
        self.size = size
        for tool in self._tools.values():
            if isinstance(tool, Brush):
                tool.size = size
        self.size_changed.emit()
