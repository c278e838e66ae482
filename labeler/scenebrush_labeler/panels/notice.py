"""A message over the photo that does not stop the work."""

from collections.abc import Callable

import qtawesome
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QToolButton, QWidget

from scenebrush_labeler.panels.parts import for_mouse, text_label

INK = "#3d2c00"
MARGIN = 20


class Notice(QFrame):
    def __init__(self, canvas: QWidget, at_foot: bool = False) -> None:
        super().__init__(canvas)
        self.setStyleSheet(
            f"Notice {{ background: #ffe9b0; border-radius: 6px; }} QLabel {{ color: {INK}; }}"
        )
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self._canvas = canvas
        self._at_foot = at_foot
        self.label = text_label(wrap=True)
        dismiss = for_mouse(QToolButton(autoRaise=True), "Dismiss")
        dismiss.setIcon(qtawesome.icon("mdi6.close", color=INK))
        dismiss.setToolTip("Dismiss")
        dismiss.clicked.connect(self.hide)
        self.button = for_mouse(QPushButton(), "Take the offer")
        self.button.clicked.connect(self._take_offer)
        self._offer: Callable[[], object] | None = None
        row = QHBoxLayout(self)
        row.addWidget(self.label, 1)
        row.addWidget(self.button)
        row.addWidget(dismiss)
        canvas.installEventFilter(self)
        self.hide()

    def tell(self, text: str, button: str = "", offer: Callable[[], object] | None = None) -> None:
        self.label.setText(text)
        self.button.setText(button)
        self.button.setVisible(offer is not None)
        self._offer = offer
        self._place()
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _take_offer(self) -> None:
        self.hide()
        if self._offer:
            self._offer()

    def _place(self) -> None:
        width = self._canvas.width() - 2 * MARGIN
        height = self.heightForWidth(width)
        top = self._canvas.height() - MARGIN - height if self._at_foot else MARGIN
        self.setGeometry(MARGIN, top, width, height)
