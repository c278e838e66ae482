"""Changes to the list of classes, and their undo."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from scenebrush.datasets import ClassList, Colour
from scenebrush.errors import ScenebrushError
from scenebrush.progress import Progress
from scenebrush.projects import (
    ClassChange,
    Kind,
    Project,
    change_classes,
    forget_changes,
    lasting_changes,
    revert,
)
from scenebrush.projects.class_changes import edited, rewrites_files, without

if TYPE_CHECKING:
    from scenebrush_labeler.state.session import Session

Operation = Callable[[Project, Progress], ClassChange]


class ClassEditor:
    """Apart from `add`, the changes are to the current class."""

    def __init__(self, session: Session) -> None:
        self.done: list[ClassChange] = []
        self.undone: list[ClassChange] = []
        self._titles: dict[str, str] = {}
        self._session = session

    def open(self, project: Project) -> None:
        self.done = lasting_changes(project)
        for change in self.done:
            names = ", ".join(f"“{each.name}”" for each in change.lost)
            self._titles[change.originals] = f"{'Merging' if change.heirs else 'Deleting'} {names}"

    def forget(self) -> None:
        if self._session.project and (self.done or self.undone):
            forget_changes(self._session.project)
        self.done, self.undone, self._titles = [], [], {}

    def keep_additions(self) -> None:
        """For when labels are edited: undoing the addition of a class would now take its labels with it."""
        self.done = [change for change in self.done if len(change.after) <= len(change.before)]

    def add(self, name: str) -> None:
        if self._change("Adding a class", lambda classes: classes.added(name.strip())):
            self._session.choose(len(self._session.classes) - 1)

    def add_all(self, others: ClassList) -> bool:
        return self._change("Adding classes", lambda classes: ClassList([*classes, *others]))

    def rename(self, name: str) -> None:
        self._change("Renaming", partial(edited, label=self._session.label, name=name.strip()))

    def set_kind(self, kind: Kind | None) -> None:
        session = self._session
        self._change("Setting a kind", ClassList, kinds={session.classes[session.label].key: kind})

    def recolour(self, colour: Colour) -> None:
        self._change("Recolouring", partial(edited, label=self._session.label, colour=colour))

    def delete(self) -> None:
        name = self._session.classes[self._session.label].name
        if self._change(f"Deleting “{name}”", partial(without, label=self._session.label)):
            self._session.remark.emit(f"Deleted “{name}” from every photo. Undo brings it back.")

    def merge_into(self, target: int) -> None:
        label, names = self._session.label, self._session.classes.names
        what = f"“{names[label]}” into “{names[target]}”"
        if self._change(f"Merging {what}", partial(without, label=label), merged={label: target}):
            self._session.choose(self._session.classes.names.index(names[target]))
            self._session.remark.emit(f"Merged {what} in every photo. Undo parts them again.")

    def undo(self) -> None:
        if self._revert("Undoing", "Undone", self.done, self.undone):
            self._session.recent.taken_back(self)

    def redo(self) -> None:
        if self._revert("Redoing", "Redone", self.undone, self.done):
            self._session.recent.made_again(self)

    def _change(
        self,
        title: str,
        new_list: Callable[[ClassList], ClassList],
        merged: dict[int, int] | None = None,
        kinds: dict[str, Kind | None] | None = None,
    ) -> bool:
        def operation(project: Project, progress: Progress) -> ClassChange:
            return change_classes(project, classes, merged=merged, kinds=kinds, progress=progress)

        if not (project := self._session.project):
            return False
        try:
            classes = project.keyed(new_list(project.classes))
        except ScenebrushError as error:
            self._session.tell_error(error)
            return False
        change = self._run(title, operation, rewrites_files(project, classes))
        if change:
            self.done, self.undone = [*self.done, change], []
            self._titles[change.originals] = title
            self._session.recent.note(self)
            self._session.classes_changed.emit()
        return change is not None

    def _revert(self, doing: str, done: str, source: list[ClassChange], target: list[ClassChange]) -> bool:
        title = self._titles[source[-1].originals]
        change = self._run(
            f"{doing}: {title}", lambda project, progress: revert(project, source[-1], progress), True
        )
        if change:
            source.pop()
            target.append(change)
            self._titles[change.originals] = title
            self._session.remark.emit(f"{done}: {title}.")
        return change is not None

    def _run(self, title: str, operation: Operation, rewrites: bool) -> ClassChange | None:
        """Photos are put away while their files are rewritten, so that none can save old ids afterwards."""
        session, project = self._session, self._session.project
        if not (project and session.lock()):
            return None
        keys, label = [each.key for each in project.classes], session.label
        if rewrites and not session.put_away():
            return None
        change = session.chore.on_thread(title, session.autosave.disk, partial(operation, project))
        if rewrites:
            now = [each.key for each in project.classes]
            session.label = now.index(keys[label]) if keys and keys[label] in now else 0
            session.take_out(keep_history=now[: len(keys)] == keys)
        return change
