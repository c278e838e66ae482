"""When the photo on screen is predicted again: for a newer model, its features, or the frame before it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from scenebrush.pretrained.networks import DINO, Network
from scenebrush.projects import Review
from scenebrush_labeler.state.history import new_version
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.workers.frames import PreviousFrame

if TYPE_CHECKING:
    from scenebrush_labeler.state.session import Session


class Predictions(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        session.library.photo_changed.connect(self.begin)
        session.library.scanned.connect(self._scanned)
        session.learning.model_changed.connect(self._follow)
        session.pretrained.prepared.connect(self._prepared)

    @property
    def possible(self) -> bool:
        photo = self._session.photo
        return bool(
            photo and not photo.problem and (self._session.pretrained.model_for(photo) or photo.previous)
        )

    def begin(self) -> None:
        """For a photo that has just come on screen."""
        photo = self._session.photo
        if photo and (previous := self._session.queue.finished_frame_before(photo.path)):
            self._session.autosave.after_saving(partial(self._carry, photo, previous))
        elif photo:
            photo.previous = None
            if not photo.touched and photo.predicted_by != self._session.learning.model:
                self._refresh(photo)
        self._session.corrector.show(photo)

    def _scanned(self) -> None:
        """Only now is it known whether the frame before is finished."""
        photo = self._session.photo
        if photo and not photo.previous and self._session.queue.finished_frame_before(photo.path):
            self.begin()

    def _carry(self, photo: OpenPhoto, previous: Path) -> None:
        """Once the previous frame's mask is on disk, where the worker reads it."""
        if photo is self._session.photo:
            photo.previous = PreviousFrame(replace(photo.project.dataset, photos=(previous,)), new_version())
            self._follow(asked_for=False)

    def _prepared(self, photo: OpenPhoto, network: Network) -> None:
        if photo is self._session.photo:
            if network == DINO and photo.predicted_by != self._session.learning.model:
                self._follow(asked_for=False)
            self._session.corrector.show(photo)

    def _follow(self, asked_for: bool) -> None:
        photo = self._session.photo
        if photo and (asked_for or photo.follows_model) and photo.work.review is not Review.DONE:
            photo.follows_model |= not self.possible  # until its features are ready
            self._refresh(photo)

    def _refresh(self, photo: OpenPhoto) -> None:
        if self.possible and not photo.work.evidence.finished:
            photo.change(photo.history.refresh)
            self._session.corrector.attend(photo)
