"""Keeps a large screen quick: coarse while its picture keeps changing, and then sharp, a slice at a time."""

from PySide6.QtCore import QObject, QRect, QTimer
from PySide6.QtGui import QRegion
from PySide6.QtWidgets import QWidget

from scenebrush_labeler.canvas.viewport import Viewport

SETTLE_MS = 120


class Pacer(QObject):
    def __init__(self, widget: QWidget, viewport: Viewport) -> None:
        super().__init__(widget)
        self._widget, self._viewport = widget, viewport
        self._stale, self._begun = QRegion(), False
        self._settling = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settling.timeout.connect(self.redraw)
        self._slicing = QTimer(self, singleShot=True)
        self._slicing.timeout.connect(self._draw_slice)

    @property
    def step(self) -> int:
        """How many screen pixels wide to draw each pixel now."""
        return self._viewport.draft_step if self._settling.isActive() else 1

    @property
    def behind(self) -> bool:
        """Whether a part of the screen is still out of date."""
        return not self._stale.isEmpty()

    def draft(self) -> None:
        """Redraw everything at once."""
        self._stale, self._begun = QRegion(), False
        if self._viewport.draft_step > 1:
            self._settling.start()
        self._widget.update()

    def redraw(self, rect: QRect | None = None) -> None:
        rect = self._widget.rect() if rect is None else rect & self._widget.rect()
        if rect.height() <= self._rows_of_a_slice(rect):
            self._widget.update(rect)
        elif self._begun or self._settling.isActive():
            self.draft()
        else:
            self._stale += rect
            self._slicing.start()

    def _rows_of_a_slice(self, rect: QRect) -> int:
        """A slice costs as much as a draft."""
        area = self._widget.width() * self._widget.height() // self._viewport.draft_step**2
        return max(area // max(rect.width(), 1), 1)

    def _draw_slice(self) -> None:
        part = self._stale.boundingRect()
        part.setHeight(self._rows_of_a_slice(part))
        drawn, self._stale = self._stale & part, self._stale - QRegion(part)
        self._begun = self.behind
        self._widget.repaint(drawn)
        if self.behind:
            self._slicing.start()
