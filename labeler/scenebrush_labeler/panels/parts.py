"""Small pieces that the panels share."""

from typing import TypeVar

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QLabel,
    QListView,
    QSizePolicy,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from scenebrush.datasets import Colour

Index = QModelIndex | QPersistentModelIndex
Widget = TypeVar("Widget", bound=QWidget)
ROW_HEIGHT = 24


class Panel(QWidget):
    """A titled column. The keyboard stays with the canvas, so its keys always work."""

    def __init__(self, title: str, heading: bool = True) -> None:
        super().__init__(accessibleName=title)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(8, 8, 8, 8)
        if heading:
            label = text_label(title)
            font = label.font()
            font.setBold(True)
            label.setFont(font)
            self.column.addWidget(label)


def named(widget: Widget, name: str) -> Widget:
    """With the name that a screen reader says."""
    widget.setAccessibleName(name)
    return widget


def for_mouse(widget: Widget, name: str) -> Widget:
    """Named, and never taking the keyboard from the canvas."""
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return named(widget, name)


def text_label(text: str = "", wrap: bool = False) -> QLabel:
    """A label that never takes a class's or file's name for markup."""
    label = QLabel(text, wordWrap=wrap)
    label.setTextFormat(Qt.TextFormat.PlainText)
    return label


def menu_text(text: str) -> str:
    """Or an ampersand in a name would mark a key, and a tab a shortcut."""
    return text.replace("&", "&&").replace("\t", " ")


def action_button(action: QAction, text: bool = True) -> QToolButton:
    button = for_mouse(QToolButton(), action.iconText())
    button.setDefaultAction(action)
    if text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    button.setMinimumSize(28, 28)
    return button


def action_box(action: QAction) -> QCheckBox:
    box = for_mouse(QCheckBox(action.iconText()), action.iconText())
    box.setChecked(action.isChecked())
    box.setToolTip(action.toolTip())
    box.clicked.connect(action.trigger)
    action.toggled.connect(box.setChecked)
    action.changed.connect(lambda: box.setToolTip(action.toolTip()))
    return box


def slider(name: str, tip: str, lowest: int, highest: int) -> QSlider:
    made = for_mouse(QSlider(Qt.Orientation.Horizontal), name)
    made.setRange(lowest, highest)
    made.setPageStep((highest - lowest) // 10)
    made.setToolTip(tip)
    return made


def side_by_side(*widgets: QWidget) -> QWidget:
    holder = QWidget()
    row = QHBoxLayout(holder)
    row.setContentsMargins(0, 0, 0, 0)
    row.setSpacing(4)
    for widget in widgets:
        row.addWidget(widget)
    return holder


def prepare_list(view: QListView, name: str) -> None:
    for_mouse(view, name)
    view.setUniformItemSizes(True)
    view.setIconSize(QSize(16, 16))
    view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


def swatch(colour: Colour) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(0, 0, 0, 120))
        painter.setBrush(QColor(*colour))
        painter.drawRoundedRect(QRectF(1, 1, 46, 46), 10, 10)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
