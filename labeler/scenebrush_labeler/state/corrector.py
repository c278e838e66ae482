"""Feeds pending edits to the interactive worker, one at a time, and takes in its answers."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from scenebrush.arrays import Box
from scenebrush_labeler.label_edits import Predict
from scenebrush_labeler.state.history import new_version
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.state.pretrained import Pretrained
from scenebrush_labeler.state.workers import Worker
from scenebrush_labeler.workers.interactive import NO_CHANGE, Answer, Beliefs, Interactive, Scene

T = TypeVar("T")
Found = Callable[[OpenPhoto, Box | None], object]


class Corrector(QObject):
    ready = Signal()
    settled = Signal(OpenPhoto, object)
    """A photo, and the box in which its labels changed or None."""
    beliefs_changed = Signal()
    busy_changed = Signal()
    failed = Signal(str)

    def __init__(self, worker: Worker, pretrained: Pretrained) -> None:
        super().__init__()
        self.warming_up = True
        self.busy = True
        self._worker = worker
        self._pretrained = pretrained
        self._photos: list[OpenPhoto] = []
        self._question: tuple[OpenPhoto, Found] | None = None
        self._shown: OpenPhoto | None = None
        self._studied: object = None
        worker.submit(Interactive.warm_up, done=self._warmed_up, failed=self._warmed_up)

    @property
    def has_corrections(self) -> bool:
        """Whether something that the user did has yet to spread."""
        return any(photo.touched and photo.history.pending for photo in self._photos)

    def attend(self, photo: OpenPhoto) -> None:
        """Work through the photo's pending edits, even if the user moves on to another."""
        if photo not in self._photos:
            self._photos.append(photo)
        if not self.busy:
            self._next()

    def show(self, photo: OpenPhoto | None) -> None:
        """Name the photo on screen, whose beliefs are fetched when there is nothing else to do."""
        self._shown, self._studied = photo, None
        if photo:
            self.attend(photo)  # it may have been put away with edits still pending

    def find_doubt(self, photo: OpenPhoto, found: Found) -> None:
        """Ask for the most uncertain region. A newer question replaces one that still waits."""
        self._question = (photo, found)
        self.attend(photo)

    def abandon(self) -> None:
        """Drop all that waits, and any answer that is on its way."""
        for photo in self._photos:
            photo.history.version = new_version()
        self._photos, self._question, self._shown = [], None, None

    def _warmed_up(self, error: Exception | None) -> None:
        if error:
            self.failed.emit(str(error))
        self.warming_up = False
        self.ready.emit()
        self._next()

    def _next(self) -> None:
        self._photos = [photo for photo in self._photos if photo.history.pending]
        shown = self._shown
        classes = shown and shown.project.classes
        subject = shown and classes and (self._pretrained.model_for(shown), classes)
        self.busy = True
        if self._photos:
            self._correct(self._photos[0])
        elif self._question:
            self._ask(*self._question)
            self._question = None
        elif shown and subject and subject != self._studied:
            self._studied = subject
            self._study(shown)
        else:
            self.busy = False
        self.busy_changed.emit()

    def _scene(self, photo: OpenPhoto) -> Scene:
        return photo.scene(self._pretrained.model_for(photo), self._pretrained.on)

    def _correct(self, photo: OpenPhoto) -> None:
        scene, next_version = self._scene(photo), new_version()

        def done(answer: Answer) -> None:
            if photo.history.version == scene.version:
                if isinstance(edit, Predict):
                    photo.predicted_by = scene.model
                self.settled.emit(photo, photo.settle(answer, next_version))
            self._next()

        def failed(error: Exception) -> None:
            self.failed.emit(str(error))
            done(NO_CHANGE)

        edit = photo.history.pending[0].edit
        job = (Interactive.correct, scene, edit, next_version)
        self._worker.submit(*job, done=done, failed=failed, before=photo.share)

    def _ask(self, photo: OpenPhoto, found: Found) -> None:
        def done(box: Box | None) -> None:
            found(photo, box)
            self._next()

        self._query(Interactive.most_uncertain, photo, done)

    def _study(self, photo: OpenPhoto) -> None:
        def done(beliefs: Beliefs | None) -> None:
            photo.beliefs = beliefs
            self.beliefs_changed.emit()
            self._next()

        self._query(Interactive.beliefs, photo, done)

    def _query(
        self, method: Callable[[Interactive, Scene], T], photo: OpenPhoto, done: Callable[[T], None]
    ) -> None:
        self._worker.submit(method, self._scene(photo), done=done, failed=self._go_on, before=photo.share)

    def _go_on(self, error: Exception) -> None:
        self.failed.emit(str(error))
        self._next()
