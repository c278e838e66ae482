"""A message over the top of the photo that does not stop the work."""

import qtawesome
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton, QWidget

from scenebrush_labeler.panels.parts import text_label

INK = "#3d2c00"
MARGIN = 20


class Notice(QFrame):
    def __init__(self, canvas: QWidget) -> None:
        super().__init__(canvas)
        self.setStyleSheet(
            f"Notice {{ background: #ffe9b0; border-radius: 6px; }} QLabel {{ color: {INK}; }}"
        )
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self._canvas = canvas
        self.label = text_label(wrap=True)
        dismiss = QToolButton(autoRaise=True)
        dismiss.setIcon(qtawesome.icon("mdi6.close", color=INK))
        dismiss.setToolTip("Dismiss")
        dismiss.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        dismiss.clicked.connect(self.hide)
        row = QHBoxLayout(self)
        row.addWidget(self.label, 1)
        row.addWidget(dismiss)
        canvas.installEventFilter(self)
        self.hide()

    def tell(self, text: str) -> None:
        self.label.setText(text)
        self._place()
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        width = self._canvas.width() - 2 * MARGIN
        self.setGeometry(MARGIN, MARGIN, width, self.heightForWidth(width))
