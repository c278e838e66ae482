"""What the model knows and is doing, and where it would like help."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction

from scenebrush_labeler.panels.job import JobButton
from scenebrush_labeler.panels.parts import Panel, action_box, action_button, text_label
from scenebrush_labeler.state.learning import Job, Learning

STATUS_LINES = 3


def describe(learning: Learning) -> str:
    if learning.job and learning.job is not Job.LEARN:
        return (
            f"{learning.job.value} You can go on working.\n{learning.report.stage if learning.report else ''}"
        )
    if learning.wants(Job.LEARN):
        return Job.LEARN.value
    if learning.out_of_date:
        when = "It learns at your next stroke or accepted photo." if learning.live else "Learning is paused."
        return f"Out of date. {learning.obstacle or when}"
    if learning.model is None:
        advice = "Paint a stroke of each class or, if you have masks, Train thoroughly."
        return f"No model yet. {learning.obstacle or advice}"
    if learning.is_starter:
        return "The starter model. Paint or accept photos to teach it yours."
    return "Up to date with your labels."


class ModelPanel(Panel):
    def __init__(self, learning: Learning, actions: Mapping[str, QAction]) -> None:
        super().__init__("Model", heading=False)
        self._learning = learning
        self.status = text_label(wrap=True)
        self.status.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.status.setMinimumHeight(STATUS_LINES * self.fontMetrics().lineSpacing())
        train = JobButton(learning, actions["train"], actions["cancel"])
        self.progress = train.progress
        self.column.addWidget(self.status, 1)
        self.column.addWidget(action_box(actions["live"]))
        self.column.addWidget(action_box(actions["pretrained"]))
        self.column.addWidget(train)
        for name in ("suggest_region", "suggest_photo", "label_all"):
            self.column.addWidget(action_button(actions[name]))
        learning.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        self.status.setText(describe(self._learning))
