"""What the model knows and is doing, and where it would like help."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QProgressBar, QWidget

from scenebrush_labeler.panels.parts import Panel, action_button, text_label
from scenebrush_labeler.state.learning import Job, Learning

STATUS_LINES = 3


def describe(learning: Learning) -> str:
    stage = f"\n{learning.report.stage}" if learning.report else ""
    if learning.job is Job.TRAIN:
        return f"Training thoroughly. You can go on working.{stage}"
    if learning.job is Job.SUGGEST:
        return "Looking for the most useful photo…"
    if learning.wants(Job.LEARN):
        return "Learning from your labels…"
    if learning.out_of_date:
        when = "It learns at your next stroke or accepted photo." if learning.live else "Learning is paused."
        return f"Out of date. {learning.obstacle or when}"
    if learning.model is None:
        return f"No model yet. {learning.obstacle or 'Paint a stroke of each class.'}"
    if learning.is_starter:
        return "The starter model. Paint or accept photos to teach it yours."
    return "Up to date with your labels."


class ModelPanel(Panel):
    def __init__(self, learning: Learning, actions: Mapping[str, QAction]) -> None:
        super().__init__("Model")
        self._learning = learning
        self.status = text_label(wrap=True)
        self.status.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.status.setMinimumHeight(STATUS_LINES * self.fontMetrics().lineSpacing())
        self.progress = QProgressBar()
        self._train = action_button(actions["train"])
        self._running = QWidget()
        row = QHBoxLayout(self._running)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.progress, 1)
        row.addWidget(action_button(actions["cancel"]))
        live = QCheckBox(actions["live"].iconText())
        live.setChecked(learning.live)
        live.setToolTip(actions["live"].toolTip())
        live.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        live.clicked.connect(actions["live"].trigger)
        actions["live"].toggled.connect(live.setChecked)
        for widget in (self.status, live, self._train, self._running):
            self.column.addWidget(widget)
        self.column.addSpacing(8)
        self.column.addWidget(text_label("Where to work next:"))
        for name in ("suggest_region", "suggest_photo"):
            self.column.addWidget(action_button(actions[name]))
        learning.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        learning = self._learning
        self.status.setText(describe(learning))
        self._train.setVisible(not learning.is_long_job)
        self._running.setVisible(learning.is_long_job)
        report = learning.report if learning.job is not Job.LEARN else None
        self.progress.setMaximum(report.total if report else 0)
        self.progress.setValue(report.done if report else 0)
