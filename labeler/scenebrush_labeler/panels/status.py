"""The bottom line: what to do, what is under the cursor, and whether the work is saved."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSizePolicy, QStatusBar

from scenebrush.arrays import UNLABELLED
from scenebrush.projects import IGNORED
from scenebrush_labeler.panels.parts import text_label
from scenebrush_labeler.state.previews import NOTICEABLE_MS
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.tools.toolbox import Toolbox

REMARK_MS = 4000


class StatusLine(QStatusBar):
    def __init__(self, session: Session, toolbox: Toolbox) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self._toolbox = toolbox
        self.hint, self.under, self.zoom, self.saving = (text_label() for _ in range(4))
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.hint.setIndent(8)
        self.addWidget(self.hint, 1)
        for label, width in ((self.under, 250), (self.zoom, 56), (self.saving, 80)):
            label.setFixedWidth(width)
            label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            label.setIndent(8)
            self.addPermanentWidget(label)
        self._remark = QTimer(self, singleShot=True, interval=REMARK_MS)
        self._patience = QTimer(self, singleShot=True, interval=NOTICEABLE_MS)
        for signal in (self._remark.timeout, self._patience.timeout, session.classes_changed):
            signal.connect(self._show_hint)
        toolbox.changed.connect(self._end_remark)
        session.label_changed.connect(self._end_remark)
        session.corrector.busy_changed.connect(self._busy_changed)
        session.previews.busy_changed.connect(self._show_hint)
        session.pretrained.changed.connect(self._show_hint)
        session.remark.connect(self._show_remark)
        session.autosave.state_changed.connect(self._show_saving)
        session.project_changed.connect(self.saving.clear)
        self._show_hint()

    def show_pixel(self, pixel: tuple[int, int] | None) -> None:
        photo = self._session.photo
        if photo and pixel and photo.work.ignored[pixel[::-1]] == IGNORED:
            self.under.setText("Ignored")
            return
        if not (photo and pixel) or (label := photo.work.labels[pixel[::-1]]) == UNLABELLED:
            is_none = photo and pixel and photo.work.evidence.finished and photo.work.absent
            self.under.setText("None of these" if is_none else "")
            return
        evidence = photo.work.evidence
        sources = (("painted", evidence.strokes), ("accepted", evidence.base), ("selected", evidence.held))
        source = next((name for name, layer in sources if layer[pixel[::-1]] != UNLABELLED), "predicted")
        if source == "predicted" and photo.beliefs:
            confidence = photo.beliefs.confidence(pixel[0] / photo.shape[1], pixel[1] / photo.shape[0], label)
            source += f", {confidence:.0%}"
        self.under.setText(f"{self._session.classes[label].name} ({source})")

    def show_zoom(self, scale: float) -> None:
        self.zoom.setText(f"{scale:.0%}" if self._session.photo else "")

    def _show_remark(self, text: str) -> None:
        self.hint.setText(text)
        self._remark.start()

    def _end_remark(self) -> None:
        self._remark.stop()
        self._show_hint()

    def _busy_changed(self) -> None:
        if self._session.corrector.busy:
            self._patience.start()
        self._show_hint()

    def _show_hint(self) -> None:
        session = self._session
        if self._remark.isActive():
            return
        if session.corrector.warming_up:
            text = "Getting the model ready; the first start takes longest. You can already click and paint."
        elif session.corrector.busy and not self._patience.isActive():
            text = "Labelling…"
        elif session.previews.slow:
            report = session.previews.report
            text = f"{report.stage}… {report.done / max(report.total, 1):.0%}" if report else "Rendering…"
        elif session.pretrained.is_preparing:
            text = (
                "The pretrained networks are looking at this photo. Clicks work now, and better in a moment."
            )
        else:
            text = (
                self._toolbox.tool.hint.format(name=session.classes[session.label].name)
                if session.classes
                else ""
            )
        self.hint.setText(text)

    def _show_saving(self) -> None:
        autosave = self._session.autosave
        self.saving.setText("Not saved" if autosave.error else "Saving…" if autosave.unsaved else "Saved")
        self.saving.setStyleSheet("color: #e5484d; font-weight: bold" if autosave.error else "")
