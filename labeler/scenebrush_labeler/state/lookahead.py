"""Loads and predicts the next photos while the user works on this one."""

from PySide6.QtCore import QObject

from scenebrush.arrays import Mask
from scenebrush_labeler.state.corrector import Corrector
from scenebrush_labeler.state.learning import Learning
from scenebrush_labeler.state.library import Library
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.state.pretrained import Pretrained
from scenebrush_labeler.state.queue import Queue
from scenebrush_labeler.state.workers import Worker
from scenebrush_labeler.workers.assistant import Assistant
from scenebrush_labeler.workers.packing import unpack

PIXELS_AHEAD = 30e6
MOST_AHEAD = 3


class Lookahead(QObject):
    def __init__(
        self,
        library: Library,
        queue: Queue,
        learning: Learning,
        pretrained: Pretrained,
        corrector: Corrector,
        worker: Worker,
    ) -> None:
        super().__init__()
        self.busy = False
        self._library = library
        self._queue = queue
        self._learning = learning
        self._pretrained = pretrained
        self._corrector = corrector
        self._worker = worker
        library.photo_changed.connect(self._load)
        queue.changed.connect(self._load)
        for signal in (
            library.prefetched,
            corrector.busy_changed,
            learning.model_changed,
            pretrained.prepared,
        ):
            signal.connect(self._predict)

    def _load(self) -> None:
        if photo := self._library.photo:
            count = min(max(int(PIXELS_AHEAD / photo.work.labels.size), 1), MOST_AHEAD)
            indices = (self._queue.neighbour(step + 1) for step in range(count))
            self._library.prefetch([index for index in indices if index is not None])

    def _predict(self) -> None:
        """One photo at a time, and only once the photo on screen has had its turn."""
        model = self._learning.model
        if self.busy or self._corrector.busy or model is None:
            return
        waiting = (each for each in self._library.ahead if self._may_predict(each))
        waiting = (each for each in waiting if self._pretrained.model_for(each))
        photo = next((each for each in waiting if each.forecast_asked_of != model), None)
        if photo is None:
            return

        def ended(labels: Mask | Exception) -> None:
            if not isinstance(labels, Exception) and self._may_predict(photo):
                photo.take_prediction(labels, model)
            self.busy = False
            self._predict()

        def arrived(packed: bytes) -> None:
            self._library.scanner.run(lambda: unpack(packed, photo.shape).copy(), ended, ended)

        self.busy, photo.forecast_asked_of = True, model
        job = (Assistant.predict, photo.shared, photo.project.classes, model)
        self._worker.submit(*job, done=arrived, failed=ended)

    def _may_predict(self, photo: OpenPhoto) -> bool:
        if photo.project.sequence:  # a frame's prediction depends on what is accepted before it
            return False
        return not (photo is self._library.photo or photo.touched or photo.problem or photo.history.pending)
