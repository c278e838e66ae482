"""The cheat sheet, in which keys can also be changed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QKeySequenceEdit,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from scenebrush_labeler.panels.parts import named, side_by_side, text_label

if TYPE_CHECKING:
    from scenebrush_labeler.commands import Commands

GESTURES = {
    "This is the current class; this is wrong": "Click; right-click",
    "Select an object with Correct": "Drag a box",
    "Gather classes in edit mode": "Shift+click",
    "Remove a click": "Ctrl+click",
    "Pick a class from the photo": "Alt+click",
    "Brush size": "Shift+wheel",
    "Pan": "Space-drag, middle-drag",
    "Zoom": "Wheel, pinch",
    "See the bare photo": "Hold Tab",
    "Drop an outline": "Esc",
}
HELD_KEYS = [QKeySequence(name) for name in ("Space", "Tab", "Esc")]
NAME = Qt.ItemDataRole.UserRole


class KeysDialog(QDialog):
    def __init__(self, parent: QWidget, commands: Commands) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys")
        self.resize(560, 620)
        self._commands = commands
        self.tree = named(QTreeWidget(), "Keys")
        self.tree.setRootIsDecorated(False)
        self.tree.setAlternatingRowColors(True)
        self.tree.setHeaderLabels(["Action", "Keys"])
        self.tree.setColumnWidth(0, 310)
        mouse = self._section("Mouse and held keys")
        for row in GESTURES.items():
            QTreeWidgetItem(mouse, list(row))
        self.items: dict[str, QTreeWidgetItem] = {}
        for title, names in commands.sections.items():
            section = self._section(title.replace("&", ""))
            for name in names:
                self.items[name] = QTreeWidgetItem(section, [commands[name].iconText()])
                self.items[name].setData(0, NAME, name)
        self.tree.expandAll()
        self.editor = named(QKeySequenceEdit(maximumSequenceLength=1), "New key")
        self.message = text_label("Choose an action, then press its new key.", wrap=True)
        self._none = QPushButton("No key", autoDefault=False)
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.RestoreDefaults | standard.Close)
        column = QVBoxLayout(self)
        for widget in (self.tree, self.message, side_by_side(self.editor, self._none), buttons):
            column.addWidget(widget)
        buttons.rejected.connect(self.reject)
        buttons.button(standard.RestoreDefaults).clicked.connect(self._reset)
        self.tree.currentItemChanged.connect(self._chosen)
        self.tree.itemClicked.connect(lambda: self.editor.setFocus())
        self.editor.editingFinished.connect(self._typed)
        self._none.clicked.connect(lambda: self._bind(QKeySequence()))
        self._chosen(mouse)
        self._show_keys()

    def _section(self, title: str) -> QTreeWidgetItem:
        item, font = QTreeWidgetItem(self.tree, [title]), self.font()
        font.setBold(True)
        item.setFont(0, font)
        return item

    def _chosen(self, item: QTreeWidgetItem) -> None:
        self._name = item.data(0, NAME)
        self.editor.clear()
        for widget in (self.editor, self._none):
            widget.setEnabled(bool(self._name))

    def _typed(self) -> None:
        key = self.editor.keySequence()
        self.editor.clear()
        if key in HELD_KEYS:
            self.message.setText("Space, Tab and Esc are kept for the photo.")
        elif not key.isEmpty():
            self._bind(key)

    def _bind(self, key: QKeySequence) -> None:
        loser = self._commands.rebind(self._name, key)
        self.message.setText(f"That key was taken from “{loser.iconText()}”." if loser else "Changed.")
        self._show_keys()

    def _reset(self) -> None:
        self._commands.reset_keys()
        self._show_keys()

    def _show_keys(self) -> None:
        for name, item in self.items.items():
            item.setText(1, ", ".join(self._commands.key_names(name)))
