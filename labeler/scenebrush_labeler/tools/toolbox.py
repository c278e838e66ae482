"""The tools, which one is in hand, and the brush size that they share."""

from PySide6.QtCore import QObject, Signal

from scenebrush_labeler.state.session import Session
from scenebrush_labeler.tools.brush import Brush, Eraser, IgnoreBrush, SpreadingBrush
from scenebrush_labeler.tools.correct import Correct
from scenebrush_labeler.tools.fill import Fill
from scenebrush_labeler.tools.outlines import Lasso, Polygon
from scenebrush_labeler.tools.picker import Picker
from scenebrush_labeler.tools.regions import RegionTool, Select, Split, TouchUp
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
        brushes = (Brush, SmartBrush, SpreadingBrush, Eraser, IgnoreBrush)
        kinds = (Correct, *brushes, Polygon, Lasso, Select, Split, TouchUp)
        others = (kind(session) for kind in kinds)
        self._tools: dict[type[Tool], Tool] = {type(tool): tool for tool in (self.fill, self.picker, *others)}
        self.tool = self._tools[Correct]
        self.size = 0
        self._size_chosen = False
        self._resize(16)
        session.library.photo_changed.connect(self._suit_photo)
        session.editing.mode_changed.connect(self._suit_mode)
        session.editing.changed.connect(self._suit_edits)

    def choose(self, kind: type[Tool]) -> None:
        self.cancel()
        self.tool = self._tools[kind]
        if isinstance(self.tool, RegionTool):
            self._session.editing.set_on(True)
        self._session.selection.show(None)
        self._show_area()
        self.changed.emit()

    def hover(self, pixel: tuple[int, int] | None) -> None:
        if isinstance(self.tool, Select):
            self._session.selection.hover(pixel)

    def end_touch_up(self) -> None:
        """An erasure that was waiting for it goes ahead."""
        if self._session.editing.awaits_erasing:
            self._session.editing.toggle()
        self.choose(Select)

    def cancel(self) -> None:
        self.tool.cancel()
        self.outline_changed.emit()

    def enter(self) -> None:
        """Close the outline that is being drawn, or else accept the photo or end the touching up."""
        otherwise = self.end_touch_up if self._session.editing.on else self._session.accept
        (self.tool.finish if self.tool.corners else otherwise)()
        self.outline_changed.emit()

    def undo(self) -> None:
        """Take back a corner of the outline that is being drawn, an unused cut, or else the last step."""
        selection = self._session.selection
        otherwise = selection.drop_cut if selection.cuts else self._session.undo
        (self.tool.step_back if self.tool.corners else otherwise)()
        self.outline_changed.emit()

    def set_size(self, size: int) -> None:
        self._size_chosen = True
        self._resize(size)

    def step_size(self, steps: int) -> None:
        self.set_size(SIZES[min(max(SIZES.index(self.size) + steps, 0), len(SIZES) - 1)])

    def _suit_mode(self) -> None:
        on = self._session.editing.on
        if on != isinstance(self.tool, RegionTool):
            self.choose(Select if on else Correct)

    def _suit_edits(self) -> None:
        if isinstance(self.tool, TouchUp) and not self._session.editing.selected:
            self.choose(Select)
        self._show_area()

    def _show_area(self) -> None:
        splits_it = isinstance(self.tool, Split) and self._session.editing.awaits_erasing
        self._session.previews.show_area(splits_it or isinstance(self.tool, TouchUp))

    def _suit_photo(self) -> None:
        self.cancel()
        if self._session.photo and not self._size_chosen:
            wanted = max(self._session.photo.shape) / BRUSHES_ACROSS_PHOTO
            self._resize(min(SIZES, key=lambda size: abs(size - wanted)))

    def _resize(self, size: int) -> None:
        self.size = size
        for tool in self._tools.values():
            if isinstance(tool, Brush | TouchUp):
                tool.size = size
        self.size_changed.emit()
