"""The photos to work through: which of them, and in what order."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from scenebrush.datasets.folders import in_natural_order
from scenebrush.projects import Review
from scenebrush_labeler.state.library import Library


class Order(StrEnum):
    NAME = "By name"
    UNCERTAINTY = "Most uncertain first"
    DISAGREEMENT = "Likely mistakes first"


FILTERS: dict[str, Callable[[Library, int], bool] | None] = {
    "All photos": None,
    "Unfinished": lambda library, index: not library.is_finished(index),
    "Untouched": lambda library, index: library.is_untouched(library.photos[index]),
    "In progress": lambda library, index: library.review(library.photos[index]) is Review.IN_PROGRESS,
    "Done": Library.is_finished,
    "Flagged": Library.is_flagged,
}
TAGGED = "Tag: "
"""With a tag after it, this is a filter too."""


class Queue(QObject):
    """A filter is applied when it is chosen, so a photo does not vanish from under the user's hand."""

    changed = Signal()

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.rows: Sequence[int] = ()
        """Indices of the library's photos."""
        self.filter = next(iter(FILTERS))
        self.order = Order.NAME
        self.scores: Mapping[Path, float] = {}
        self._library = library
        self._by_name: Sequence[int] = ()

    def reset(self) -> None:
        """Frames go in the order in which people count; other photos stay as the dataset lists them."""
        library = self._library
        self.filter, self._by_name = next(iter(FILTERS)), range(len(library.photos))
        if (
            library.project
            and library.project.sequence
            and len({len(each.name) for each in library.photos}) > 1
        ):
            places = {photo: index for index, photo in enumerate(library.photos)}
            self._by_name = [places[photo] for photo in in_natural_order(library.photos)]
        self.sort(Order.NAME, {})

    def set_filter(self, name: str) -> None:
        self.filter = name
        self.sort(self.order, self.scores)

    def sort(self, order: Order, scores: Mapping[Path, float]) -> None:
        """Highest score first; photos without one come last."""
        self.order, self.scores = order, scores
        photos, passes = self._library.photos, FILTERS.get(self.filter, self._has_tag)
        self.rows = self._by_name
        if passes:
            self.rows = [index for index in self.rows if passes(self._library, index)]
        if scores:
            self.rows = sorted(self.rows, key=lambda index: -scores.get(photos[index], -1))
        self.changed.emit()

    @property
    def row(self) -> int:
        """Of the selected photo, or -1 if the filter leaves it out."""
        return self.rows.index(self._library.index) if self._library.index in self.rows else -1

    def neighbour(self, step: int) -> int | None:
        row = self.row + step
        return self.rows[row] if 0 <= row < len(self.rows) else None

    def move(self, step: int) -> None:
        if (index := self.neighbour(step)) is not None:
            self._library.select(index)

    def finished_frame_before(self, photo: Path) -> Path | None:
        """The one before the selected frame, `photo`, if its labels are there to be carried forward."""
        library = self._library
        if not (library.project and library.project.sequence and photo == library.photos[library.index]):
            return None
        place = self._by_name.index(library.index)
        before = self._by_name[place - 1]
        return library.photos[before] if place and library.is_finished(before) else None

    def _has_tag(self, library: Library, index: int) -> bool:
        return library.tag_of(index)[0] == self.filter.removeprefix(TAGGED)

    def next_unfinished(self) -> int | None:
        """It goes on from the start after the last row."""
        row = self.row
        later = (*self.rows[row + 1 :], *self.rows[: max(row, 0)])
        return next((index for index in later if not self._library.is_finished(index)), None)
