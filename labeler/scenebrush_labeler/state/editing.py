"""Edit mode: the current photo's recipe, and which of its edits is in hand."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from scenebrush.edits import Edit, Recipe, Stroke, Target
from scenebrush.errors import ScenebrushError
from scenebrush.projects import with_present_classes
from scenebrush_labeler.label_edits import SetRecipe
from scenebrush_labeler.state.photo import OpenPhoto

if TYPE_CHECKING:
    from scenebrush_labeler.state.session import Session

ERASE = "erase"
NO_EDITS = Recipe(edits=())


class Editing(QObject):
    """Apart from `add` and `extend`, the changes are to the selected edit. Each is one step of undo."""

    mode_changed = Signal()
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.on = False
        self.before = False
        """Whether the photo is shown without its edits."""
        self.recipe = NO_EDITS
        """As it is rendered: in today's classes, and with the slider that is being dragged."""
        self.index = -1
        self._session = session
        self._photo: OpenPhoto | None = None
        self._draft: Recipe | None = None
        session.library.photo_changed.connect(self._photo_changed)
        session.labels_changed.connect(self._update)
        session.classes_changed.connect(self._update)

    @property
    def selected(self) -> Edit | None:
        return self.recipe.edits[self.index] if self.index >= 0 else None

    @property
    def awaits_erasing(self) -> bool:
        return bool(self.selected and self.selected.effect == ERASE and not self.selected.enabled)

    def set_on(self, on: bool) -> None:
        if on != self.on:
            self.on, self.before = on, False
            self.mode_changed.emit()
            self.changed.emit()

    def toggle_before(self) -> None:
        self.before = not self.before
        self.changed.emit()

    def select(self, index: int) -> None:
        if 0 <= index < len(self.recipe.edits):
            self.index = index
            self.changed.emit()

    def add(self, effect: str, target: Target, photo: str | None = None) -> None:
        """An erasure starts switched off, so that its area can be touched up first."""
        edit = Edit(effect=effect, target=target, photo=photo, enabled=effect != ERASE)
        self.extend((edit,))

    def extend(self, edits: tuple[Edit, ...]) -> None:
        try:
            self._commit(self._stored + edits, len(self._stored + edits) - 1)
        except ScenebrushError as error:
            self._session.tell_error(error)

    def toggle(self) -> None:
        self._change(enabled=not self._stored[self.index].enabled)

    def retarget(self, target: Target) -> None:
        self._change(target=target)

    def add_stroke(self, stroke: Stroke) -> None:
        target = self._stored[self.index].target
        self.retarget(target.changed(strokes=(*target.strokes, stroke)))

    def move(self, step: int) -> None:
        edits = list(self._stored)
        edits.insert(self.index + step, edits.pop(self.index))
        self._commit(tuple(edits), self.index + step)

    def delete(self) -> None:
        self._commit(self._stored[: self.index] + self._stored[self.index + 1 :], self.index)

    def slide(self, name: str | None, value: float) -> None:
        """Try a value for a setting, or with no name for the feather. `settle` keeps it."""
        edit = self._stored[self.index]
        edit = edit.with_setting(name, value) if name else edit.changed(feather=value)
        self._draft, self.before = Recipe(edits=self._with(edit)), False
        self._update()

    def settle(self) -> None:
        draft, self._draft = self._draft, None
        if draft and self._photo and draft != (self._photo.work.recipe or NO_EDITS):
            self._session.edit(SetRecipe(draft), photo=self._photo)
        self._update()

    @property
    def _stored(self) -> tuple[Edit, ...]:
        """These still name classes that have been merged away, so that undoing the merge parts them again."""
        return (self._draft or (self._photo and self._photo.work.recipe) or NO_EDITS).edits

    def _with(self, edit: Edit) -> tuple[Edit, ...]:
        return (*self._stored[: self.index], edit, *self._stored[self.index + 1 :])

    def _change(self, **fields: object) -> None:
        self._commit(self._with(self._stored[self.index].changed(**fields)), self.index)

    def _commit(self, edits: tuple[Edit, ...], index: int) -> None:
        self._draft, self.index, self.before = Recipe(edits=edits), index, False
        self.settle()
        self.changed.emit()

    def _photo_changed(self) -> None:
        if self._draft:
            self.settle()
        self._photo = self._session.photo
        self.index = len(self._stored) - 1
        self._update()
        self.changed.emit()

    def _update(self) -> None:
        photo = self._photo
        recipe = with_present_classes(Recipe(edits=self._stored), photo.project) if photo else NO_EDITS
        self.index = min(max(self.index, 0), len(recipe.edits) - 1)
        if recipe != self.recipe:
            self.recipe = recipe
            self.changed.emit()
