"""The legend, from which the current class is chosen."""

from collections.abc import Mapping

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QAction, QPainter, QPalette
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from scenebrush_labeler.panels.parts import Panel, action_button, prepare_list, swatch, text_label
from scenebrush_labeler.state.session import Session

CLASS_KEYS = "1234567890"


class KeyDelegate(QStyledItemDelegate):
    """Shows the digit that chooses a class at the end of its row."""

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        selected = option.state & QStyle.StateFlag.State_Selected
        role = QPalette.ColorRole.HighlightedText if selected else QPalette.ColorRole.PlaceholderText
        painter.setPen(option.palette.color(role))
        alignment = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(option.rect.adjusted(0, 0, -8, 0), alignment, CLASS_KEYS[index.row() :][:1])


class ClassesPanel(Panel):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__("Classes")
        self._session = session
        self.list = QListWidget()
        prepare_list(self.list, "Classes")
        self.list.setItemDelegate(KeyDelegate(self.list))
        self._advice = text_label(wrap=True)
        self._clear = action_button(actions["clear_classes"])
        for widget in (self.list, self._advice, action_button(actions["add_class"]), self._clear):
            self.column.addWidget(widget)
        self.list.currentRowChanged.connect(session.choose)
        session.classes_changed.connect(self._fill)
        session.label_changed.connect(lambda: self.list.setCurrentRow(session.label))
        session.autosave.saved.connect(self._advise)
        self._fill()

    def _fill(self) -> None:
        label = self._session.label
        self.list.clear()
        for each in self._session.classes:
            self.list.addItem(QListWidgetItem(swatch(each.colour), each.name))
        self.list.setCurrentRow(label)
        self._advise()

    def _advise(self) -> None:
        project = self._session.project
        offered = bool(project and project.classes and project.is_new)
        if offered:
            self._advice.setText("These are the starter model's classes. Add to them, or start afresh.")
        else:
            self._advice.setText("Add a class for each kind of thing that you want to label.")
        self._advice.setVisible(offered or bool(project and not project.classes))
        self._clear.setVisible(offered)
