"""Everything that the user can do, and what follows from it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QDeadlineTimer, QObject, Signal

from scenebrush.arrays import UNLABELLED, Box, Mask
from scenebrush.datasets import ClassList
from scenebrush.errors import ScenebrushError
from scenebrush.projects import Project, Work
from scenebrush_labeler.label_edits import Accept, Adopt, LabelEdit, Predict, Reopen
from scenebrush_labeler.state.autosave import Autosave
from scenebrush_labeler.state.background import wait_while
from scenebrush_labeler.state.chore import Chore
from scenebrush_labeler.state.class_editor import ClassEditor
from scenebrush_labeler.state.corrector import Corrector
from scenebrush_labeler.state.counts import Counts
from scenebrush_labeler.state.editing import Editing
from scenebrush_labeler.state.history import Step
from scenebrush_labeler.state.layers import Layers
from scenebrush_labeler.state.learning import Learning
from scenebrush_labeler.state.library import Library
from scenebrush_labeler.state.lookahead import Lookahead
from scenebrush_labeler.state.patch import Places
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.state.predictions import Predictions
from scenebrush_labeler.state.pretrained import Pretrained
from scenebrush_labeler.state.previews import Previews
from scenebrush_labeler.state.queue import Queue
from scenebrush_labeler.state.recent import Recent
from scenebrush_labeler.state.selection import Selection
from scenebrush_labeler.state.thumbnails import Thumbnails
from scenebrush_labeler.state.watcher import Watcher
from scenebrush_labeler.state.workers import Workers
from scenebrush_labeler.workers.labelling import ProjectFiles

SPREAD_WAIT_MS = 3000


class Session(QObject):
    project_changed = Signal()
    classes_changed = Signal()
    label_changed = Signal()
    labels_changed = Signal(object)
    """The box of the current photo to redraw, or None if only its history has changed."""
    notice = Signal(str)
    """Something that the user must know, and that stays until it is dismissed."""
    remark = Signal(str)

    def __init__(self, workers: Workers) -> None:
        super().__init__()
        self.label = 0
        """The class that the tools give."""
        self.workers = workers
        self._accepted: int | None = None
        """The index of the photo that Enter has just left, which is still in memory. Undo goes back to it."""
        self.layers = Layers()
        self.chore = Chore()
        self.recent = Recent()
        self.class_editor = ClassEditor(self)
        self.library = Library(workers.scratch)
        self.autosave = Autosave()
        self.learning = Learning(workers.trainer, self.autosave)
        self.pretrained = Pretrained(self.library, self.learning, workers.assistant)
        self.corrector = Corrector(workers.interactive, self.pretrained)
        self.library.photo_changed.connect(self._photo_changed)
        self.library.selected.connect(self._stay)
        self.queue = Queue(self.library)
        self.predictions = Predictions(self)
        self.editing = Editing(self)
        self.previews = Previews(self)
        self.selection = Selection(self)
        self.lookahead = Lookahead(self)
        self.counts = Counts(self.library, self.autosave)
        self.thumbnails = Thumbnails(self.library)
        self.watcher = Watcher(self.library, self.autosave.disk)
        self.watcher.found.connect(self._changed_elsewhere)
        self.chore.cancelled.connect(self.remark)
        self.learning.remark.connect(self.remark)
        self.corrector.settled.connect(self._changed)
        for signal in (
            self.autosave.notice,
            self.learning.notice,
            self.corrector.failed,
            self.chore.failed,
            self.pretrained.failed,
        ):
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

    @property
    def files(self) -> ProjectFiles:
        assert self.project
        return ProjectFiles(self.project.source, self.classes, self.learning.model)

    @property
    def can_undo(self) -> bool:
        steps = self.recent.done or (self.photo and self.photo.history.done)
        return bool(steps) or self._accepted is not None

    @property
    def can_redo(self) -> bool:
        return bool(self.recent.undone or (self.photo and self.photo.history.undone))

    def open(self, project: Project, first: Path | None = None) -> None:
        """Replace the open project, after `finish`. If that is not possible, the open one stays."""
        if self.project and self.project.store == project.store:
            self.project.unlock()
        if project.has_store and not self.lock(project):
            return
        self._leave(project)
        self.label = 0
        self.library.open(project, first)
        self.class_editor.open(project)
        self.learning.open(project)
        self.layers.set(hidden=frozenset(), locked=frozenset())
        self.queue.reset()
        self.project_changed.emit()
        self.classes_changed.emit()
        self.library.select(self.library.index)
        self.library.scan()

    def lock(self, project: Project | None = None) -> bool:
        """Become the writer of the open project, or of another, or else say why not."""
        project = project or self.project
        try:
            if project:
                project.lock()
        except ScenebrushError as error:
            self.tell_error(error)
            return False
        return project is not None

    def finish(self) -> bool:
        """Let corrections spread, for a moment, and save everything. False if saving failed."""
        self.editing.settle()
        patience = QDeadlineTimer(0 if self.corrector.warming_up else SPREAD_WAIT_MS)
        wait_while(lambda: self.corrector.has_corrections and not patience.hasExpired())
        self.autosave.flush()
        while self.autosave.unsaved:
            wait_while(lambda: self.autosave.writing)
            if self.autosave.error:
                return False
            self.autosave.flush()
        return True

    def put_away(self) -> bool:
        """Save, and let go of all photos, so that their files can be rewritten. False if saving failed."""
        if not self.finish():
            self.notice.emit(f"Your latest changes must be saved first. {self.autosave.error}")
            return False
        self.corrector.abandon()
        self.learning.cancel()
        self.library.put_away()
        self.label = 0
        return True

    def take_out(self, keep_history: bool) -> None:
        """Go on after `put_away`, with the files as they are now."""
        if not keep_history:
            self.library.histories.clear()
        self.classes_changed.emit()
        self.library.select(self.library.index)
        self.library.scan()
        self.learning.check_masks()
        if self.learning.model:
            self.learning.learn()

    def close(self) -> None:
        self.watcher.timer.stop()
        for part in (self.library, self.autosave.disk, self.counts, self.previews, self.thumbnails.reader):
            part.close()
        self._leave(None)

    def save_now(self) -> None:
        self.autosave.flush()
        if self.project:
            self.remark.emit(f"Every change is saved by itself, in {self.project.home}.")

    def tell_error(self, error: Exception) -> None:
        self.notice.emit(str(error))

    def toggle_sequence(self) -> None:
        if self.project and self.lock():
            self.project.sequence = not self.project.sequence
            self.autosave.request(self.project.save_settings)
            self.queue.reset()
            self.predictions.begin()

    def choose(self, label: int) -> None:
        if 0 <= label < len(self.classes):
            self.label = label
            self.label_changed.emit()

    def clear_classes(self) -> None:
        """Start a new project with an empty list in place of the starter model's classes."""
        if self.project and self.project.is_new:
            self.project.set_classes(ClassList())
            self.open(self.project, self.library.photos[self.library.index])

    def edit(self, *edits: LabelEdit, photo: OpenPhoto | None = None) -> None:
        """Make one undoable step, on the current photo unless another is given."""
        photo = photo or self.photo
        if photo and self._may_change(photo):
            photo.touched = True
            self.recent.clear()
            self.class_editor.keep_additions()
            self._stay()
            self._step(photo, partial(photo.history.do, edits=edits), any(edit.teaches for edit in edits))

    def remove_click(self, x: int, y: int) -> None:
        if self.photo:
            self.edit(*self.photo.history.edits_without_click(x, y))

    def predict_again(self) -> None:
        if self.photo:
            self.photo.has_set_aside = False
        self.edit(*([Reopen()] if self.photo and self.photo.work.evidence.finished else []), Predict())

    def accept(self) -> None:
        """Make the labels on screen the truth, and go on: from the last photo, to an unfinished one."""
        photo = self.photo
        if not photo or self.library.loading or not self._may_change(photo):
            return
        if photo.has_set_aside and not photo.touched:
            self.remark.emit("This photo's labels are set aside. Show them, or press R to start afresh.")
            return
        if photo.work.labels.min() == UNLABELLED and not (
            photo.touched or photo.predicted_by or photo.work.absent
        ):
            self.remark.emit("There is nothing to accept yet.")
            return
        photo.drop_predictions()
        unseen = self.layers.unseen(self.classes)
        self.edit(Accept(self.layers.looked_for(self.classes), unseen))
        self.remark.emit(f"Accepted {photo.path.name}{', without the hidden predictions' if unseen else ''}.")
        following = self.queue.neighbour(1)
        if (index := self.queue.next_unfinished() if following is None else following) is not None:
            accepted = self.library.index
            self.library.select(index)
            self._accepted = accepted
            self.recent.changed.emit()

    def undo(self) -> None:
        if self.recent.done:
            self.recent.done[0].undo()
            return
        if self._accepted is not None:
            self.library.select(self._accepted)
        if self.photo and self.photo.history.done:
            self._step(self.photo, self.photo.history.undo, _teaches(self.photo.history.done[-1]))

    def redo(self) -> None:
        if self.recent.undone:
            self.recent.undone[0].redo()
        elif self.photo and self.photo.history.undone:
            self._step(self.photo, self.photo.history.redo, _teaches(self.photo.history.undone[-1]))

    def learn(self) -> None:
        if self.learning.live and self.lock():
            self.learning.learn()

    def train(self) -> None:
        if self.lock():
            self.learning.train()

    def _step(self, photo: OpenPhoto, action: Callable[[Work], Places], teaches: bool) -> None:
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

    def _stay(self) -> None:
        self._accepted = None

    def _photo_changed(self) -> None:
        if self.photo and self.photo.problem:
            self.notice.emit(self.photo.problem)

    def _changed_elsewhere(self, photo: OpenPhoto, mask: Mask) -> None:
        if photo.touched:
            self.edit(Adopt(mask), photo=photo)
        else:
            self.library.reload(photo)
        undo = " Undo brings yours back." if photo.touched else ""
        self.notice.emit(f"Another program changed the mask of {photo.path.name}.{undo}")

    def _may_change(self, photo: OpenPhoto) -> bool:
        if photo.problem:
            self.notice.emit(photo.problem)
        elif not self.classes:
            self.remark.emit("Add a class first.")
        else:
            wait_while(lambda: self.library.trusts_names)
            # While the drive is away, saving is tried again and again, and takes the lock itself.
            return self.library.holds(photo) and (not photo.project.is_reachable or self.lock())
        return False

    def _leave(self, successor: Project | None) -> None:
        self.corrector.abandon()
        self.class_editor.forget()
        self.recent.clear()
        self.learning.open(None)
        self.autosave.discard()
        if self.project and self.project is not successor:
            self.project.unlock()


def _teaches(step: Step) -> bool:
    return any(entry.edit.teaches for entry in step)
