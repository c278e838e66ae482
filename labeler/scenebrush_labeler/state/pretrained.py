"""The switch for the pretrained networks, and running them ahead of need."""

from PySide6.QtCore import QObject, Signal

from scenebrush.pretrained.networks import DINO, SAM, Network
from scenebrush_labeler.state.learning import Learning
from scenebrush_labeler.state.library import Library
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.state.workers import Worker
from scenebrush_labeler.workers.assistant import Assistant
from scenebrush_labeler.workers.model_file import ModelFile


class Pretrained(QObject):
    prepared = Signal(OpenPhoto, object)
    """A photo, and the network whose view of it is now in the cache."""
    switched = Signal(bool)
    changed = Signal()
    failed = Signal(str)

    def __init__(self, library: Library, learning: Learning, worker: Worker) -> None:
        super().__init__()
        self.busy = False
        self._library = library
        self._learning = learning
        self._worker = worker
        library.photo_changed.connect(self._next)
        library.prefetched.connect(self._next)
        learning.model_changed.connect(self._model_changed)

    @property
    def on(self) -> bool:
        return self._learning.pretrained

    @property
    def is_preparing(self) -> bool:
        """Whether the photo on screen is still waiting for a network."""
        photo = self._library.photo
        return bool(self.on and photo and photo.prepared != {DINO, SAM})

    def switch(self, on: bool) -> None:
        self._learning.set_pretrained(on)
        self.switched.emit(on)
        self._next()

    def model_for(self, photo: OpenPhoto) -> ModelFile | None:
        """None until the photo's features are ready, so that no click waits for them."""
        return None if self.on and DINO not in photo.prepared else self._learning.model

    @property
    def _photos(self) -> list[OpenPhoto]:
        return [photo for photo in (self._library.photo, *self._library.ahead) if photo]

    def _model_changed(self, asked_for: bool) -> None:
        """Such a model may look at photos on another scale."""
        if asked_for:
            for photo in self._photos:
                photo.prepared.discard(DINO)
            self._next()

    def _next(self) -> None:
        jobs = ((photo, each) for photo in self._photos for each in (DINO, SAM) if each not in photo.prepared)
        if self.on and not self.busy and (job := next(jobs, None)):
            self._prepare(*job)
        self.changed.emit()

    def _prepare(self, photo: OpenPhoto, network: Network) -> None:
        def done(_: None) -> None:
            self.busy = False
            photo.prepared.add(network)
            self.prepared.emit(photo, network)
            self._next()

        def failed(error: Exception) -> None:
            self.busy = False
            self.switch(False)
            self.failed.emit(f"Pretrained networks have been turned off. {error}")

        self.busy = True
        job = (Assistant.prepare, photo.shared, network, self._learning.model)
        self._worker.submit(*job, done=done, failed=failed)
