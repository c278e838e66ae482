"""Everything that the user can do, and what follows from it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QDeadlineTimer, QEventLoop, QObject, QThread, Signal

from scenebrush.arrays import UNLABELLED, Box
from scenebrush.datasets import ClassList
from scenebrush.errors import ScenebrushError
from scenebrush.projects import Project, Review, Work
from scenebrush_labeler.edits import Accept, Edit, Predict
from scenebrush_labeler.state.autosave import Autosave
from scenebrush_labeler.state.background import ignore
from scenebrush_labeler.state.corrector import Corrector
from scenebrush_labeler.state.history import Step
from scenebrush_labeler.state.learning import Learning
from scenebrush_labeler.state.library import Library
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.state.workers import Workers

SPREAD_WAIT_MS = 3000


class Session(QObject):
    project_changed = Signal()
    classes_changed = Signal()
    label_changed = Signal()
    labels_changed = Signal(object)
    """The box of the current photo to redraw, or None if only its history has changed."""
    doubt_found = Signal(object)
    notice = Signal(str)
    """Something that the user must know, and that stays until it is dismissed."""
    remark = Signal(str)

    def __init__(self, workers: Workers) -> None:
        super().__init__()
        self.label = 0
        """The class that the tools give."""
        self.library = Library(workers.scratch)
        self.autosave = Autosave()
        self.learning = Learning(workers.trainer, self.autosave)
        self.corrector = Corrector(workers.interactive, lambda: self.learning.model)
        self.library.photo_changed.connect(self._photo_changed)
        self.learning.model_changed.connect(self._model_changed)
        self.corrector.ready.connect(self.learning.warm_up)
        self.corrector.settled.connect(self._changed)
        for signal in (self.autosave.notice, self.learning.notice, self.corrector.failed):
            signal.connect(self.notice)

    @property
    def project(self) -> Project | None:
        return self.library.project

    @property
    def photo(self) -> OpenPhoto | None:
        return self.library.photo

    @property
    def classes(self) -> ClassList:
        return self.project.classes if self.project else ClassList()

    def open(self, project: Project, first: Path | None = None) -> None:
        """Replace the open project, after `finish`. If that is not possible, the open one stays."""
        if self.project and self.project.store == project.store:
            self.project.unlock()
        if project.has_store and not self._lock(project):
            return
        self._leave(project)
        self.library.open(project, first)
        self.learning.open(project)
        self.label = 0
        self.project_changed.emit()
        self.classes_changed.emit()
        self.library.select(self.library.index)
        self.library.scan()

    def finish(self) -> bool:
        """Let corrections spread, for a moment, and save everything. False if saving failed."""
        patience = QDeadlineTimer(0 if self.corrector.warming_up else SPREAD_WAIT_MS)
        _wait_while(lambda: self.corrector.has_corrections and not patience.hasExpired())
        self.autosave.flush()
        while self.autosave.unsaved:
            _wait_while(lambda: self.autosave.writing)
            if self.autosave.error:
                return False
            self.autosave.flush()
        return True

    def close(self) -> None:
        self.library.close()
        self.autosave.disk.close()
        self._leave(None)

    def save_now(self) -> None:
        self.autosave.flush()
        if self.project:
            self.remark.emit(f"Every change is saved by itself, in {self.project.home}.")

    def choose(self, label: int) -> None:
        if 0 <= label < len(self.classes):
            self.label = label
            self.label_changed.emit()

    def add_class(self, name: str) -> None:
        if not (self.project and self._lock(self.project)):
            return
        try:
            self.project.set_classes(self.classes.added(name.strip()))
        except ScenebrushError as error:
            self.notice.emit(str(error))
            return
        self.autosave.request(self.project.save_settings)
        self.label = len(self.classes) - 1
        self.classes_changed.emit()

    def clear_classes(self) -> None:
        """Start a new project with an empty list in place of the starter model's classes."""
        if self.project and self.project.is_new:
            self.project.set_classes(ClassList())
            self.open(self.project, self.library.photos[self.library.index])

    def edit(self, *edits: Edit, photo: OpenPhoto | None = None) -> None:
        """Make one undoable step, on the current photo unless another is given."""
        photo = photo or self.photo
        if photo and self._may_change(photo):
            photo.touched = True
            self._step(photo, partial(photo.history.do, edits=edits), any(edit.teaches for edit in edits))

    def remove_click(self, x: int, y: int) -> None:
        if self.photo:
            self.edit(*self.photo.history.edits_without_click(x, y))

    def predict_again(self) -> None:
        self.edit(Predict())

    def accept(self) -> None:
        """Make the labels on screen the truth, and go on to the next photo."""
        photo = self.photo
        if not photo or self.library.loading or not self._may_change(photo):
            return
        if photo.work.labels.min() == UNLABELLED:
            self.remark.emit("There is nothing to accept yet.")
            return
        photo.change(photo.history.drop_predictions)
        self.edit(Accept())
        self.remark.emit(f"Accepted {photo.path.name}.")
        self.library.select(self.library.index + 1)

    def undo(self) -> None:
        if self.photo and self.photo.history.done:
            self._step(self.photo, self.photo.history.undo, _teaches(self.photo.history.done[-1]))

    def redo(self) -> None:
        if self.photo and self.photo.history.undone:
            self._step(self.photo, self.photo.history.redo, _teaches(self.photo.history.undone[-1]))

    def train(self) -> None:
        if self.project and self._lock(self.project):
            self.learning.train()

    def suggest_region(self) -> None:
        def found(photo: OpenPhoto, box: Box | None) -> None:
            if box is None:
                self.remark.emit("No part of this photo stands out as uncertain.")
            elif photo is self.photo:
                self.doubt_found.emit(box)

        if self.photo:
            self.corrector.find_doubt(self.photo, found)

    def suggest_photo(self) -> None:
        def found(path: Path) -> None:
            self.remark.emit(f"The model has most to learn from {path.name}.")
            self.library.select(self.library.photos.index(path))

        if photos := self.library.unlabelled():
            self.learning.suggest_photo(photos, found)
        else:
            self.remark.emit("Every photo has labels.")

    def _step(self, photo: OpenPhoto, action: Callable[[Work], Box | None], teaches: bool) -> None:
        self._changed(photo, photo.change(action))
        self.corrector.attend(photo)
        if teaches:
            photo.follows_model = True
            self.learning.learn()

    def _changed(self, photo: OpenPhoto, box: Box | None) -> None:
        if photo.touched:
            self.autosave.request(photo.save)
            self.library.remember(photo)
        if photo is self.photo:
            self.labels_changed.emit(box)

    def _photo_changed(self) -> None:
        if not self.photo:
            return
        if self.photo.problem:
            self.notice.emit(self.photo.problem)
        elif not self.photo.touched:
            self._refresh(self.photo)
        elif self.classes:
            self.corrector.find_doubt(self.photo, ignore)  # gets the worker ready for the first click

    def _model_changed(self, asked_for: bool) -> None:
        photo = self.photo
        if photo and (asked_for or photo.follows_model) and photo.work.review is not Review.DONE:
            self._refresh(photo)

    def _refresh(self, photo: OpenPhoto) -> None:
        if self.learning.model and not photo.problem:
            photo.change(photo.history.refresh)
            self.corrector.attend(photo)

    def _may_change(self, photo: OpenPhoto) -> bool:
        if photo.problem:
            self.notice.emit(photo.problem)
        elif not self.classes:
            self.remark.emit("Add a class first.")
        else:
            return photo.project is self.project and self._lock(photo.project)
        return False

    def _lock(self, project: Project) -> bool:
        try:
            project.lock()
        except ScenebrushError as error:
            self.notice.emit(str(error))
            return False
        return True

    def _leave(self, successor: Project | None) -> None:
        self.corrector.abandon()
        self.learning.open(None)
        self.autosave.discard()
        if self.project and self.project is not successor:
            self.project.unlock()


def _teaches(step: Step) -> bool:
    return any(entry.edit.teaches for entry in step)


def _wait_while(condition: Callable[[], bool]) -> None:
    while condition():
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        QThread.msleep(2)
