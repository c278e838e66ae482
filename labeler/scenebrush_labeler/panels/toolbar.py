"""The row of tools over the photo."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from scenebrush_labeler.panels.parts import slider, text_label
from scenebrush_labeler.tools.toolbox import SIZES, Toolbox

SIZE, GAP = "size", "gap"
_START = "+open_folder | +label_mode +edit_mode | undo redo |"
LABELLING = (
    f"{_START} +correct +brush smart_brush spreading_brush eraser ignore fill polygon lasso picker | size "
    "only_unlabelled | fit gap flag previous next +accept"
)
EDITING = (
    f"{_START} +select +split +touch_up | +correct +brush eraser | size | fit +actual_size gap previous next"
)


class ToolBar(QToolBar):
    """`layout` names its actions. Those with a plus show their text, and a bar is a separator."""

    def __init__(self, actions: Mapping[str, QAction], toolbox: Toolbox, layout: str) -> None:
        super().__init__("Tools", movable=False)
        self._toolbox = toolbox
        self.setIconSize(QSize(22, 22))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._size = slider("Brush size", "Brush size ([ and ], or Shift+wheel)", 0, len(SIZES) - 1)
        self._size.setFixedWidth(80)
        self._size_text = text_label()
        self._size_text.setFixedWidth(self.fontMetrics().horizontalAdvance("0000 px"))
        for word in layout.split():
            if word == "|":
                self.addSeparator()
            elif word == SIZE:
                for widget in (text_label(" Size "), self._size, self._size_text):
                    self.addWidget(widget)
            elif word == GAP:
                gap = QWidget()
                gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
                self.addWidget(gap)
            else:
                self._add(actions[word.removeprefix("+")], named=word.startswith("+"))

        self._size.actionTriggered.connect(lambda: toolbox.set_size(SIZES[self._size.sliderPosition()]))
        toolbox.size_changed.connect(self._show_size)
        self._show_size()

    def _add(self, action: QAction, named: bool) -> None:
        self.addAction(action)
        button = self.widgetForAction(action)
        if named and isinstance(button, QToolButton):
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def _show_size(self) -> None:
        self._size.setValue(SIZES.index(self._toolbox.size))
        self._size_text.setText(f" {self._toolbox.size} px")
