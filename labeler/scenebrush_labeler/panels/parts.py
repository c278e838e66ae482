"""Small pieces that the panels share."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QLabel, QListView, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from scenebrush.datasets import Colour


class Panel(QWidget):
    """A titled column. The keyboard stays with the canvas, so its keys always work."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.heading = text_label(title)
        font = self.heading.font()
        font.setBold(True)
        self.heading.setFont(font)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(10, 8, 10, 8)
        self.column.addWidget(self.heading)


def text_label(text: str = "", wrap: bool = False) -> QLabel:
    """A label that never takes a class's or file's name for markup."""
    label = QLabel(text, wordWrap=wrap)
    label.setTextFormat(Qt.TextFormat.PlainText)
    return label


def action_button(action: QAction) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    button.setMinimumHeight(28)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return button


def prepare_list(view: QListView, name: str) -> None:
    view.setAccessibleName(name)
    view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    view.setUniformItemSizes(True)
    view.setIconSize(QSize(16, 16))
    view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    view.setStyleSheet("QListView::item { height: 24px; }")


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
