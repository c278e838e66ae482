"""The legend, from which the current class is chosen."""

from collections.abc import Mapping

import qtawesome
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QAction, QIcon, QPainter, QPalette
from PySide6.QtWidgets import (
    QListWidget,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolButton,
)

from scenebrush_labeler.panels.parts import (
    ROW_HEIGHT,
    Index,
    Panel,
    action_button,
    prepare_list,
    side_by_side,
    swatch,
    text_label,
)
from scenebrush_labeler.state.session import Session

CLASS_KEYS = "1234567890"
MARKS = {"hidden": "mdi6.eye-off-outline", "locked": "mdi6.lock"}


def short_count(pixels: int) -> str:
    for size, unit in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if pixels >= 0.9995 * size:
            return f"{pixels / size:.3g}{unit}"
    return str(pixels)


class ClassDelegate(QStyledItemDelegate):
    """A row: the digit that chooses the class, its colour and name, its marks, and its pixel count."""

    def __init__(self, session: Session, parent: QListWidget, counts: bool) -> None:
        super().__init__(parent)
        self._counts = counts
        self._session = session

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, key, roles = option.rect, index.data(Qt.ItemDataRole.UserRole), QPalette.ColorRole
        ink, faint = (option.palette.color(role) for role in (roles.Text, roles.PlaceholderText))
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(row, option.palette.highlight())
            ink = faint = option.palette.highlightedText().color()
        middle = Qt.AlignmentFlag.AlignVCenter
        count = short_count(pixels) if self._counts and (pixels := self._session.counts.pixels[key]) else ""
        painter.setPen(faint)
        painter.drawText(row.adjusted(6, 0, 0, 0), middle, CLASS_KEYS[index.row() :][:1])
        painter.drawText(row.adjusted(0, 0, -6, 0), middle | Qt.AlignmentFlag.AlignRight, count)
        colour: QIcon = index.data(Qt.ItemDataRole.DecorationRole)
        colour.paint(painter, QRect(row.left() + 20, row.top() + 4, 16, 16))
        right = row.right() - 10 - option.fontMetrics.horizontalAdvance(count)
        for field, icon in MARKS.items():
            if key in getattr(self._session.layers.look, field):
                right -= 18
                qtawesome.icon(icon, color=ink.name()).paint(painter, QRect(right, row.top() + 4, 16, 16))
        text = row.adjusted(42, 0, right - row.right(), 0)
        painter.setPen(ink)
        name = option.fontMetrics.elidedText(index.data(), Qt.TextElideMode.ElideMiddle, text.width())
        painter.drawText(text, middle, name)


class ClassLegend(QListWidget):
    def __init__(self, session: Session, counts: bool = True) -> None:
        super().__init__()
        self._session = session
        prepare_list(self, "Classes")
        self.setItemDelegate(ClassDelegate(session, self, counts))
        self.currentRowChanged.connect(session.choose)
        session.classes_changed.connect(self._fill)
        session.label_changed.connect(self._show_label)
        session.layers.changed.connect(self.viewport().update)
        session.counts.changed.connect(self._show_counts)
        self._fill()

    def _fill(self) -> None:
        self.blockSignals(True)
        self.clear()
        for row, each in enumerate(self._session.classes):
            self.addItem(each.name)
            self.item(row).setIcon(swatch(each.colour))
            self.item(row).setData(Qt.ItemDataRole.UserRole, each.key)
        self._show_label()
        self.blockSignals(False)
        self._show_counts()

    def _show_label(self) -> None:
        self.setCurrentRow(self._session.label)

    def _show_counts(self) -> None:
        for item in map(self.item, range(self.count())):
            pixels = self._session.counts.pixels[item.data(Qt.ItemDataRole.UserRole)]
            item.setToolTip(f"{pixels:,} pixels in the masks")


class ClassesPanel(Panel):
    def __init__(self, session: Session, actions: Mapping[str, QAction], menu: QMenu) -> None:
        super().__init__("Classes")
        self._session = session
        self.list = ClassLegend(session)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(lambda at: menu.popup(self.list.mapToGlobal(at)))
        self.list.doubleClicked.connect(actions["rename_class"].trigger)
        self._advice = text_label(wrap=True)
        self._clear = action_button(actions["clear_classes"])
        more = action_button(menu.menuAction(), text=False)
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        more.setText("More")
        more.setMinimumWidth(56)
        marks = (action_button(actions[name], text=False) for name in ("lock_class", "hide_class"))
        add = action_button(actions["add_class"])
        for widget in (self.list, self._advice, self._clear, side_by_side(add, *marks, more)):
            self.column.addWidget(widget)
        session.classes_changed.connect(self._advise)
        session.autosave.saved.connect(self._advise)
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
