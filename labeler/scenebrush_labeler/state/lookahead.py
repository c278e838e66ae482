"""Loads and predicts the next photos while the user works on this one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from scenebrush.arrays import Mask
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.workers.assistant import Assistant
from scenebrush_labeler.workers.packing import unpack

if TYPE_CHECKING:
    from scenebrush_labeler.state.session import Session

PIXELS_AHEAD = 30e6
MOST_AHEAD = 3


class Lookahead(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.busy = False
        session.library.photo_changed.connect(self._load)
        session.queue.changed.connect(self._load)
        for signal in (
            session.library.prefetched,
            session.corrector.busy_changed,
            session.learning.model_changed,
            session.pretrained.prepared,
        ):
            signal.connect(self._predict)

    def _load(self) -> None:
        if photo := self._session.photo:
            count = min(max(int(PIXELS_AHEAD / photo.work.labels.size), 1), MOST_AHEAD)
            indices = (self._session.queue.neighbour(step + 1) for step in range(count))
            self._session.library.prefetch([index for index in indices if index is not None])

    def _predict(self) -> None:
        """One photo at a time, and only once the photo on screen has had its turn."""
        model = self._session.learning.model
        if self.busy or self._session.corrector.busy or model is None:
            return
        waiting = (each for each in self._session.library.ahead if self._may_predict(each))
        waiting = (each for each in waiting if self._session.pretrained.model_for(each))
        photo = next((each for each in waiting if each.forecast_asked_of != model), None)
        if photo is None:
            return

        def ended(labels: Mask | Exception) -> None:
            if not isinstance(labels, Exception) and self._may_predict(photo):
                photo.take_prediction(labels, model)
            self.busy = False
            self._predict()

        def arrived(packed: bytes) -> None:
            self._session.library.scanner.run(lambda: unpack(packed, photo.shape).copy(), ended, ended)

        self.busy, photo.forecast_asked_of = True, model
        job = (Assistant.predict, photo.shared, photo.project.classes, model)
        self._session.workers.assistant.submit(*job, done=arrived, failed=ended)

    def _may_predict(self, photo: OpenPhoto) -> bool:
        if photo.work.evidence.finished or photo.project.sequence:  # A frame waits for the one before it.
            return False
        return not (photo is self._session.photo or photo.touched or photo.problem or photo.history.pending)
