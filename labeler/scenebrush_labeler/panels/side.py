"""The column on the right: the classes and the model while labelling, the edits while editing."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabWidget, QWidget

from scenebrush_labeler.panels.parts import for_mouse
from scenebrush_labeler.state.editing import Editing
from scenebrush_labeler.tools.regions import RegionTool
from scenebrush_labeler.tools.toolbox import Toolbox

HEIGHTS = (390, 280)


class Side(QSplitter):
    def __init__(
        self, editing: Editing, toolbox: Toolbox, classes: QWidget, edits: QWidget, tabs: list[QWidget]
    ) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._editing = editing
        self._toolbox = toolbox
        self._classes = classes
        self.tabs = for_mouse(QTabWidget(documentMode=True), "Panels")
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for panel in tabs:
            self.tabs.addTab(panel, panel.accessibleName())
        self._lower = QStackedWidget()
        self._lower.addWidget(self.tabs)
        self._lower.addWidget(edits)
        self.addWidget(classes)
        self.addWidget(self._lower)
        self.setStretchFactor(0, 1)
        self.setSizes(list(HEIGHTS))
        editing.mode_changed.connect(self._show)
        toolbox.changed.connect(self._show)

    def _show(self) -> None:
        self._lower.setCurrentIndex(int(self._editing.on))
        self._classes.setVisible(not isinstance(self._toolbox.tool, RegionTool))
