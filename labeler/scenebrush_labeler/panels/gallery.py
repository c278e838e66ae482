"""Pictures that were made: one large, and a row to choose from if there are several."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from scenebrush.arrays import Image
from scenebrush_labeler.panels.parts import named
from scenebrush_labeler.qt_images import as_qimage

THUMBNAIL = QSize(120, 80)


def to_pixmap(pixels: NDArray[np.uint8]) -> QPixmap:
    return QPixmap.fromImage(as_qimage(pixels).copy())


class PictureView(QWidget):
    clicked = Signal(float, float)
    """Shares of the picture's width and height."""

    def __init__(self, placeholder: str = "") -> None:
        super().__init__(accessibleName="Picture")
        self.setMinimumSize(320, 240)
        self._placeholder = placeholder
        self._pixmap = QPixmap()

    def show_picture(self, pixels: Image | None) -> None:
        self._pixmap = QPixmap() if pixels is None else to_pixmap(pixels)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._pixmap.isNull():
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._placeholder
                )
            else:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawPixmap(self._place(), self._pixmap, QRectF(self._pixmap.rect()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._pixmap.isNull() and (place := self._place()).contains(event.position()):
            offset = event.position() - place.topLeft()
            self.clicked.emit(offset.x() / place.width(), offset.y() / place.height())

    def _place(self) -> QRectF:
        place = QRectF(QPointF(), self._pixmap.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
        place.moveCenter(QRectF(self.rect()).center())
        return place


class Gallery(QWidget):
    def __init__(self, placeholder: str) -> None:
        super().__init__()
        self.images: list[Image] = []
        self._view = PictureView(placeholder)
        self.choices = named(QListWidget(), "Results")
        self.choices.setFlow(QListWidget.Flow.LeftToRight)
        self.choices.setIconSize(THUMBNAIL)
        self.choices.setFixedHeight(THUMBNAIL.height() + 24)
        self.choices.hide()
        self.choices.currentRowChanged.connect(lambda: self._view.show_picture(self.chosen))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self._view, 1)
        column.addWidget(self.choices)

    @property
    def chosen(self) -> Image | None:
        return self.images[row] if 0 <= (row := self.choices.currentRow()) < len(self.images) else None

    def show_images(self, images: list[Image]) -> None:
        self.choices.clear()
        self.images = images
        for place, image in enumerate(images, 1):
            item = QListWidgetItem(self.choices)
            item.setData(Qt.ItemDataRole.AccessibleTextRole, f"Result {place}")
            if len(images) > 1:
                icon = QIcon(pixmap := to_pixmap(image))
                icon.addPixmap(pixmap, QIcon.Mode.Selected)
                item.setIcon(icon)
        self.choices.setCurrentRow(0)
        self.choices.setVisible(len(images) > 1)
