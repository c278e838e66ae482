"""When the photo on screen is predicted again: for a newer model, its features, or the frame before it."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from scenebrush.pretrained.networks import DINO, Network
from scenebrush.projects import Review
from scenebrush_labeler.state.autosave import Autosave
from scenebrush_labeler.state.corrector import Corrector
from scenebrush_labeler.state.history import new_version
from scenebrush_labeler.state.learning import Learning
from scenebrush_labeler.state.library import Library
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.state.pretrained import Pretrained
from scenebrush_labeler.state.queue import Queue
from scenebrush_labeler.workers.frames import PreviousFrame


class Predictions(QObject):
    def __init__(
        self,
        library: Library,
        queue: Queue,
        learning: Learning,
        pretrained: Pretrained,
        corrector: Corrector,
        autosave: Autosave,
    ) -> None:
        super().__init__()
        self._library = library
        self._queue = queue
        self._learning = learning
        self._pretrained = pretrained
        self._corrector = corrector
        self._autosave = autosave
        library.photo_changed.connect(self.begin)
        library.scanned.connect(self._scanned)
        learning.model_changed.connect(self._follow)
        pretrained.prepared.connect(self._prepared)

    @property
    def possible(self) -> bool:
        photo = self._library.photo
        return bool(photo and not photo.problem and (self._pretrained.model_for(photo) or photo.previous))

    def begin(self) -> None:
        """For a photo that has just come on screen."""
        photo = self._library.photo
        if photo and (previous := self._queue.finished_frame_before(photo.path)):
            self._autosave.after_saving(partial(self._carry, photo, previous))
        elif photo:
            photo.previous = None
            if not photo.touched and photo.predicted_by != self._learning.model:
                self._refresh(photo)
        self._corrector.show(photo)

    def _scanned(self) -> None:
        """Only now is it known whether the frame before is finished."""
        photo = self._library.photo
        if photo and not photo.previous and self._queue.finished_frame_before(photo.path):
            self.begin()

    def _carry(self, photo: OpenPhoto, previous: Path) -> None:
        """Once the previous frame's mask is on disk, where the worker reads it."""
        if photo is self._library.photo:
            photo.previous = PreviousFrame(replace(photo.project.dataset, photos=(previous,)), new_version())
            self._follow(asked_for=False)

    def _prepared(self, photo: OpenPhoto, network: Network) -> None:
        if photo is self._library.photo:
            if network == DINO and photo.predicted_by != self._learning.model:
                self._follow(asked_for=False)
            self._corrector.show(photo)

    def _follow(self, asked_for: bool) -> None:
        photo = self._library.photo
        if photo and (asked_for or photo.follows_model) and photo.work.review is not Review.DONE:
            photo.follows_model |= not self.possible  # until its features are ready
            self._refresh(photo)

    def _refresh(self, photo: OpenPhoto) -> None:
        if self.possible:
            photo.change(photo.history.refresh)
            self._corrector.attend(photo)
