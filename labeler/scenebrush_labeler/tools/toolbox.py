"""The tools, which one is in hand, and the brush size that they share."""

from PySide6.QtCore import QObject, Signal

from scenebrush_labeler.state.session import Session
from scenebrush_labeler.tools.brush import Brush, Eraser
from scenebrush_labeler.tools.correct import Correct
from scenebrush_labeler.tools.tool import Tool

SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)
BRUSHES_ACROSS_PHOTO = 50


class Toolbox(QObject):
    changed = Signal()
    size_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._tools: dict[type[Tool], Tool] = {kind: kind(session) for kind in (Correct, Brush, Eraser)}
        self.tool = self._tools[Correct]
        self.size = 0
        self._size_chosen = False
        self._resize(16)
        session.library.photo_changed.connect(self._suit_photo)

    def choose(self, kind: type[Tool]) -> None:
        self.tool = self._tools[kind]
        self.changed.emit()

    def set_size(self, size: int) -> None:
        self._size_chosen = True
        self._resize(size)

    def step_size(self, steps: int) -> None:
        self.set_size(SIZES[min(max(SIZES.index(self.size) + steps, 0), len(SIZES) - 1)])

    def _suit_photo(self) -> None:
        if self._session.photo and not self._size_chosen:
            wanted = max(self._session.photo.shape) / BRUSHES_ACROSS_PHOTO
            self._resize(min(SIZES, key=lambda size: abs(size - wanted)))

    def _resize(self, size: int) -> None:
        self.size = size
        for tool in self._tools.values():
            if isinstance(tool, Brush):
                tool.size = size
        self.size_changed.emit()
