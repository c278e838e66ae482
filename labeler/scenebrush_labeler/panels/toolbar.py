"""The row of tools over the photo."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from scenebrush_labeler.panels.parts import slider, text_label
from scenebrush_labeler.tools.toolbox import SIZES, Toolbox


class ToolBar(QToolBar):
    def __init__(self, actions: Mapping[str, QAction], toolbox: Toolbox) -> None:
        super().__init__("Tools", movable=False)
        self._actions = actions
        self._toolbox = toolbox
        self.setIconSize(QSize(22, 22))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._add("open_folder", named=True)
        self.addSeparator()
        self._add("undo", "redo")
        self.addSeparator()
        self._add("correct", "brush", named=True)
        self._add("smart_brush", "eraser", "ignore", "fill", "polygon", "lasso", "picker")
        self.addSeparator()
        self._size = slider("Brush size", "Brush size ([ and ], or Shift+wheel)", 0, len(SIZES) - 1)
        self._size.setFixedWidth(100)
        self._size_text = text_label()
        self._size_text.setFixedWidth(self.fontMetrics().horizontalAdvance("0000 px"))
        for widget in (text_label(" Size "), self._size, self._size_text):
            self.addWidget(widget)
        self._add("only_unlabelled")
        self.addSeparator()
        self._add("fit")
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        self._add("flag", "previous", "next")
        self._add("accept", named=True)

        self._size.actionTriggered.connect(lambda: toolbox.set_size(SIZES[self._size.sliderPosition()]))
        toolbox.size_changed.connect(self._show_size)
        self._show_size()

    def _add(self, *names: str, named: bool = False) -> None:
        for name in names:
            self.addAction(self._actions[name])
            button = self.widgetForAction(self._actions[name])
            if named and isinstance(button, QToolButton):
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def _show_size(self) -> None:
        self._size.setValue(SIZES.index(self._toolbox.size))
        self._size_text.setText(f" {self._toolbox.size} px")
