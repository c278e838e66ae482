"""The progress of a chore."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QProgressBar, QVBoxLayout, QWidget

from scenebrush_labeler.panels.job import show_report
from scenebrush_labeler.panels.parts import named, text_label
from scenebrush_labeler.state.chore import Chore
from scenebrush_labeler.workers.process import Report

MOST_COUNTED = 1_000_000
"""More steps than this are bytes, which the bar shows well enough."""


class BusyDialog(QDialog):
    """Unlike a `QProgressDialog`, it keeps the window blocked until a cancelled chore has really stopped."""

    def __init__(self, parent: QWidget, chore: Chore) -> None:
        super().__init__(parent, modal=True)
        self._chore = chore
        self._stage = text_label()
        self.bar = named(QProgressBar(), "Progress")
        self.bar.setMinimumWidth(340)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        cancel = buttons.button(QDialogButtonBox.StandardButton.Cancel)
        cancel.setAutoDefault(False)  # or an Enter meant for the window would cancel; Esc still does
        cancel.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        for widget in (self._stage, self.bar, buttons):
            column.addWidget(widget)
        chore.slow.connect(self._begin)
        chore.reported.connect(self._show_report)
        chore.ended.connect(self.hide)

    def reject(self) -> None:
        self._chore.cancel()

    def _begin(self, title: str) -> None:
        self.setWindowTitle(title)
        self._stage.setText(f"{title}…")
        show_report(self.bar, None)
        self.show()

    def _show_report(self, report: Report) -> None:
        self._stage.setText(
            report.stage
            if report.total > MOST_COUNTED
            else f"{report.stage}: {report.done:,} of {report.total:,}"
        )
        show_report(self.bar, report)
