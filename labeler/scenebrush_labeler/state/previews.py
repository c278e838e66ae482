"""Keeps the pictures of edit mode up to date, with one job at a time in the darkroom."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, QTimer, Signal

from scenebrush.arrays import Box, Mask
from scenebrush.edits import Edit, Recipe
from scenebrush.errors import Cancelled
from scenebrush_labeler.state.background import Background, ignore
from scenebrush_labeler.state.editing import ERASE
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.workers.darkroom import Darkroom, Preview, Subject, View
from scenebrush_labeler.workers.packing import pack
from scenebrush_labeler.workers.process import Report

if TYPE_CHECKING:
    from scenebrush_labeler.state.session import Session

REST_MS = 200
NOTICEABLE_MS = 400
WHOLE, DETAIL, AREA, LABELS = "whole", "detail", "area", "labels"


class Picture(NamedTuple):
    pixels: NDArray[np.uint8]
    box: Box
    """The part of the photo that it shows."""


def subject_of(photo: OpenPhoto) -> Subject:
    """Slow, so for a thread. If the labels change meanwhile, the caller hears of that and asks again."""
    project = photo.project
    return Subject(
        photo.path, photo.fingerprint, photo.shared, pack(photo.work.labels), project.classes, project.kinds
    )


def scaled(box: Box, scale: float) -> View:
    height, width = (max(round(side * min(scale, 1)), 1) for side in box.shape)
    return View(box, (height, width))


class Previews(QObject):
    """Whatever changes while a job runs is rendered next, so a slider never builds up a queue."""

    arrived = Signal()
    busy_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.pictures: dict[str, Picture] = {}
        """The `WHOLE` photo, a `DETAIL` while zoomed in, the selected edit's `AREA`, and erased `LABELS`."""
        self.missing: frozenset[int] = frozenset()
        self.busy = False
        self.report: Report | None = None
        self.packer = Background()
        self._session = session
        self._subject: Subject | None = None
        self._changes = 0
        self._scale, self._fit_scale, self._visible = 1.0, 1.0, Box(0, 0, 0, 0)
        self._draft_step, self._dragged = 1, False
        self._shows_area = False
        self._erasures: tuple[Edit, ...] = ()
        self._asked: dict[str, tuple[Any, ...]] = {}
        self._cancel: Callable[[], None] = ignore
        self._moving = QTimer(self, singleShot=True, interval=REST_MS)
        self._sliding = QTimer(self, singleShot=True, interval=2 * REST_MS)
        self._patience = QTimer(self, singleShot=True, interval=NOTICEABLE_MS)
        self._patience.timeout.connect(self.busy_changed)
        self._moving.timeout.connect(self._next)
        self._sliding.timeout.connect(self._next)
        session.library.photo_changed.connect(self._forget)
        session.classes_changed.connect(self._outdate)
        session.labels_changed.connect(self._labels_changed)
        session.editing.changed.connect(self._edited)

    @property
    def settled(self) -> bool:
        return not (self.busy or self._moving.isActive() or self._sliding.isActive())

    @property
    def slow(self) -> bool:
        """Whether the user is kept waiting."""
        return self.busy and not self._patience.isActive()

    @property
    def drafting(self) -> bool:
        """Whether changes come in quick succession, so that a large screen gets coarser previews."""
        return self._dragged and self._sliding.isActive()

    def look_at(self, visible: Box, scale: float, fit_scale: float, draft_step: int) -> None:
        self._visible, self._scale, self._fit_scale = visible, scale, fit_scale
        self._draft_step = draft_step
        self._moving.start()

    def show_area(self, shown: bool) -> None:
        self._shows_area = shown
        self._next()

    def close(self) -> None:
        self._cancel()
        self._moving.stop()
        self._sliding.stop()
        self.packer.close()

    def _forget(self) -> None:
        self.pictures, self.missing, self._asked = {}, frozenset(), {}
        self._outdate()

    def _labels_changed(self, box: Box | None) -> None:
        if box:
            self._outdate()

    def _outdate(self) -> None:
        self._cancel()
        self._subject = None
        self._changes += 1
        self._next()

    def _edited(self) -> None:
        """Only an erasure takes long enough to be worth stopping."""
        edits = self._session.editing.recipe.edits
        erasures = tuple(edit for edit in edits if edit.effect == ERASE and edit.enabled)
        if erasures != self._erasures:
            self._erasures = erasures
            self._cancel()
        self._dragged = self._sliding.isActive()
        self._sliding.start()
        self._next()

    def _wanted(self, photo: OpenPhoto) -> Iterator[tuple[str, tuple[Any, ...] | None]]:
        """For each picture, most urgent first: its job, or None if there is to be no such picture."""
        editing, whole = self._session.editing, scaled(Box.whole(photo.shape), self._fit_scale)
        recipe, subject = editing.recipe, self._subject
        zoomed = self._scale > 1.05 * self._fit_scale and whole.size != photo.shape
        box = self._visible.clipped(whole.box) if zoomed else whole.box
        scale = self._scale if zoomed else self._fit_scale
        view = scaled(box, scale / self._draft_step if self.drafting else scale)
        steady = not (zoomed and self._moving.isActive()) and all(view.box.shape)
        shows_area = self._shows_area and editing.selected
        if shows_area and steady:
            yield AREA, (Darkroom.area, subject, recipe, editing.index, view)
        if not zoomed:
            yield DETAIL, None
        elif steady:
            yield DETAIL, (Darkroom.preview, subject, recipe, view)
        if not (zoomed and steady and self._sliding.isActive()):
            yield WHOLE, (Darkroom.preview, subject, recipe, whole if zoomed else view)
        if self._erasures:
            yield LABELS, (Darkroom.labels_after, subject, Recipe(edits=self._erasures), whole)
        else:
            yield LABELS, None
        if not shows_area:  # last, so that it stays red until it has been erased
            yield AREA, None

    def _next(self) -> None:
        photo = self._session.photo
        if self.busy or not (photo and self._session.editing.on):
            return
        if self._subject is None:
            self._set_busy(True)
            packed = partial(self._packed, self._changes)
            self.packer.run(partial(subject_of, photo), packed, self._session.tell_error)
            return
        for name, job in self._wanted(photo):
            if job is None and name in self._asked:
                del self._asked[name]
                self.pictures.pop(name, None)
                self.arrived.emit()
            elif job and job != self._asked.get(name):
                self._submit(name, job)
                return

    def _packed(self, changes: int, subject: Subject) -> None:
        if changes == self._changes:
            self._subject = subject
        self._go_on()

    def _submit(self, name: str, job: tuple[Any, ...]) -> None:
        def done(result: Preview | Mask) -> None:
            if self._asked.get(name) is job:
                if isinstance(result, Preview):
                    result, self.missing = result
                if name == WHOLE and self._asked.get(DETAIL, job)[:-1] != job[:-1]:
                    self.pictures.pop(DETAIL, None)
                self.pictures[name] = Picture(result, job[-1].box)
            self._go_on()
            self.arrived.emit()

        def failed(error: Exception) -> None:
            if self._asked.get(name) is not job:
                pass
            elif isinstance(error, Cancelled):
                self._asked[name] = ()
            else:
                self.pictures.pop(name, None)
                self.arrived.emit()
                self._session.tell_error(error)
            self._go_on()

        self._asked[name] = job
        self._set_busy(True)
        darkroom = self._session.workers.darkroom
        self._cancel = darkroom.submit(*job, done=done, failed=failed, progress=self._reported)

    def _reported(self, report: Report) -> None:
        self.report = report
        self.busy_changed.emit()

    def _go_on(self) -> None:
        self.busy = False
        self._next()
        self._set_busy(self.busy)

    def _set_busy(self, busy: bool) -> None:
        self.busy, self.report = busy, None
        self._patience.start()
        self.busy_changed.emit()
