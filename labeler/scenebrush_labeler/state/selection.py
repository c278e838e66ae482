"""What the next photo edit will apply to: the region under the cursor, gathered classes, and cuts."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cv2
import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from scenebrush.arrays import UNLABELLED, Flags, Mask
from scenebrush.edits import Stroke, Target, kind_of, select
from scenebrush.projects import Kind
from scenebrush_labeler.state.previews import LABELS

if TYPE_CHECKING:
    from scenebrush_labeler.state.session import Session

LONG_SIDE = 1200
LINGER_MS = 1200
THINGS = (Kind.PERSON, Kind.FACE, Kind.ANIMAL, Kind.OBJECT)
Pixel = tuple[int, int]


class Selection(QObject):
    changed = Signal()
    menu_wanted = Signal(int, int)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.region: Flags | None = None
        """What is highlighted, on a grid that covers the photo."""
        self.gathered: frozenset[int] = frozenset()
        self.cuts: tuple[Stroke, ...] = ()
        """Those that wait for an edit to use them."""
        self.held = False
        """While a menu is open, the cursor does not change the highlight."""
        self._session = session
        self._target: Target | None = None
        self._shrunk: Mask | None = None
        self._erased: Mask | None = None
        self._resting = QTimer(self, singleShot=True, interval=LINGER_MS)
        self._resting.timeout.connect(lambda: self.hover(None))
        for signal in (session.library.photo_changed, session.editing.mode_changed, session.classes_changed):
            signal.connect(self.clear)
        session.labels_changed.connect(self._labels_changed)
        session.previews.arrived.connect(self._preview_arrived)

    def label_at(self, x: int, y: int) -> int:
        """Once the erasures are done."""
        photo = self._session.photo
        assert photo
        if self._erased is None:
            return int(photo.work.labels[y, x])
        return int(self._erased[self._cell(self._erased, x, y)])

    def kind_of(self, label: int) -> Kind | None:
        project = self._session.project
        assert project
        return kind_of(project.classes[label], project.kinds)

    def object_at(self, x: int, y: int) -> Target:
        """It is split by every cut that has been drawn on this photo."""
        used = (stroke for edit in self._session.editing.recipe.edits for stroke in edit.target.strokes)
        cuts = tuple(dict.fromkeys(stroke for stroke in (*used, *self.cuts) if stroke.kind == "split"))
        return Target.of(self._session.classes, [self.label_at(x, y)], point=(x, y), strokes=cuts)

    def classes_at(self, x: int, y: int) -> Target:
        return Target.of(self._session.classes, sorted({*self.gathered, self.label_at(x, y)}))

    def target_at(self, x: int, y: int) -> Target | None:
        """The likeliest meaning: one person or animal, but all of the sky."""
        if (label := self.label_at(x, y)) == UNLABELLED:
            return None
        single = not self.gathered and (self.cuts or self.kind_of(label) in THINGS)
        return self.object_at(x, y) if single else self.classes_at(x, y)

    def hover(self, pixel: Pixel | None) -> None:
        """The highlight goes when the cursor rests, so that the edit under it can be judged."""
        if self.held:
            return
        if pixel:
            self._resting.start()
        target = self.target_at(*pixel) if pixel else None
        same_object = pixel and target and target.point and self._target and self._target.point
        if not (
            pixel and same_object and self.region is not None and self.region[self._cell(self.region, *pixel)]
        ):
            self.show(target)

    def show(self, target: Target | None) -> None:
        if target is None and self.gathered:
            target = Target.of(self._session.classes, sorted(self.gathered))
        if target != self._target:
            self._target, self.region = target, self._region_of(target) if target else None
            self.changed.emit()

    def gather(self, x: int, y: int) -> None:
        if (label := self.label_at(x, y)) != UNLABELLED:
            self.gathered ^= {label}
            self.show(None)

    def cut(self, stroke: Stroke) -> None:
        """It splits the selected edit's object if it crosses that, and otherwise waits for the next edit."""
        editing = self._session.editing
        if (
            editing.selected
            and editing.selected.target.point
            and self._crosses(stroke, editing.selected.target)
        ):
            editing.add_stroke(stroke)
        else:
            self.cuts += (stroke,)
            self.changed.emit()

    def drop_cut(self) -> None:
        self.cuts = self.cuts[:-1]
        self._forget()

    def clear(self) -> None:
        self.gathered, self.cuts = frozenset(), ()
        self._forget()

    def _crosses(self, stroke: Stroke, target: Target) -> bool:
        region = self._region_of(target)
        line = np.zeros(region.shape, np.uint8)
        cv2.polylines(
            line, [np.array([self._cell(line, *point)[::-1] for point in stroke.points])], False, (1,)
        )
        return bool(line[region].any())

    def _region_of(self, target: Target) -> Flags:
        photo = self._session.photo
        assert photo
        if self._shrunk is None:
            scale = min(LONG_SIDE / max(photo.shape), 1)
            size = [max(round(side * scale), 1) for side in photo.shape[::-1]]
            self._shrunk = np.asarray(
                cv2.resize(photo.work.labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
            )
        labels = self._shrunk if self._erased is None else self._erased
        return select(
            target, labels, photo.project.classes, labels.shape[1] / photo.shape[1], photo.project.kinds
        )

    def _cell(self, grid: np.ndarray, x: float, y: float) -> tuple[int, int]:
        assert self._session.photo
        height, width = self._session.photo.shape
        return int((y + 0.5) * grid.shape[0] / height), int((x + 0.5) * grid.shape[1] / width)

    def _labels_changed(self, box: object) -> None:
        if box:
            self._forget()

    def _preview_arrived(self) -> None:
        picture = self._session.previews.pictures.get(LABELS)
        if (picture.pixels if picture else None) is not self._erased:
            self._forget()

    def _forget(self) -> None:
        picture = self._session.previews.pictures.get(LABELS)
        self._erased = picture.pixels if picture else None
        self._shrunk = self._target = self.region = None
        self.changed.emit()
