"""The row of tools over the photo."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QSlider, QToolBar, QToolButton, QWidget

from scenebrush_labeler.canvas.canvas import OPACITY, Canvas
from scenebrush_labeler.panels.parts import text_label
from scenebrush_labeler.tools.toolbox import SIZES, Toolbox


class ToolBar(QToolBar):
    def __init__(self, actions: Mapping[str, QAction], toolbox: Toolbox, canvas: Canvas) -> None:
        super().__init__("Tools", movable=False)
        self._actions = actions
        self._toolbox = toolbox
        self.setIconSize(QSize(22, 22))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._add("open_folder", named=True)
        self.addSeparator()
        self._add("undo", "redo")
        self.addSeparator()
        self._add("correct", "brush", "eraser", named=True)
        self._size = self._slider("Size", "Brush size ([ and ], or Shift+wheel)", len(SIZES) - 1)
        self._size_text = text_label()
        self._size_text.setFixedWidth(self.fontMetrics().horizontalAdvance("0000 px"))
        self.addWidget(self._size_text)
        self.addSeparator()
        opacity = self._slider("Overlay", "Strength of the labels (hold Tab for the bare photo)", 100)
        opacity.setValue(round(100 * OPACITY))
        self._add("fit")
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        self._add("previous", "next")
        self._add("accept", named=True)

        opacity.valueChanged.connect(lambda percent: canvas.set_opacity(percent / 100))
        self._size.actionTriggered.connect(lambda: toolbox.set_size(SIZES[self._size.sliderPosition()]))
        toolbox.size_changed.connect(self._show_size)
        self._show_size()

    def _add(self, *names: str, named: bool = False) -> None:
        for name in names:
            self.addAction(self._actions[name])
            button = self.widgetForAction(self._actions[name])
            if named and isinstance(button, QToolButton):
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def _slider(self, name: str, tip: str, maximum: int) -> QSlider:
        label = text_label(name)
        label.setContentsMargins(10, 0, 4, 0)
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setMaximum(maximum)
        slider.setToolTip(tip)
        slider.setAccessibleName(name)
        slider.setPageStep(maximum // 10)
        slider.setFixedWidth(100)
        slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.addWidget(label)
        self.addWidget(slider)
        return slider

    def _show_size(self) -> None:
        self._size.setValue(SIZES.index(self._toolbox.size))
        self._size_text.setText(f" {self._toolbox.size} px")
