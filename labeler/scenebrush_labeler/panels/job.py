"""A button that gives way to a progress bar while the trainer has a long job."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStackedWidget

from scenebrush_labeler.panels.parts import action_button, named, side_by_side
from scenebrush_labeler.state.learning import Job, Learning
from scenebrush_labeler.workers.process import Report


def show_report(bar: QProgressBar, report: Report | None) -> None:
    bar.setMaximum(report.total if report else 0)
    bar.setValue(report.done if report else 0)


class JobButton(QStackedWidget):
    def __init__(self, learning: Learning, start: QAction, cancel: QAction) -> None:
        super().__init__()
        self._learning = learning
        self.progress = named(QProgressBar(), "Progress")
        self.addWidget(action_button(start))
        self.addWidget(side_by_side(self.progress, action_button(cancel, text=False)))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        learning.changed.connect(self._show)

    def _show(self) -> None:
        learning = self._learning
        self.setCurrentIndex(int(learning.is_long_job))
        show_report(self.progress, learning.report if learning.job is not Job.LEARN else None)
