"""How many pixels of each class the project's masks hold."""

from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

import PIL.Image
from PySide6.QtCore import QObject, QTimer, Signal

from scenebrush.datasets import Dataset
from scenebrush.errors import ScenebrushError
from scenebrush_labeler.state.autosave import Autosave
from scenebrush_labeler.state.background import Background, ignore
from scenebrush_labeler.state.library import Library
from scenebrush_labeler.state.photo import OpenPhoto

PAUSE_MS = 500
BATCH = 8


class Counts(QObject):
    """Masks are read a few at a time on a thread, and again only when they change."""

    changed = Signal()

    def __init__(self, library: Library, autosave: Autosave) -> None:
        super().__init__()
        self.pixels: Counter[str] = Counter()
        """By class key."""
        self._reader = Background()
        self._library = library
        self._autosave = autosave
        self._of_photo: dict[Path, Counter[str]] = {}
        self._waiting: set[Path] = set()
        self._timer = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._timer.timeout.connect(self._next)
        library.scanned.connect(self._count_all)
        library.edited.connect(self._count_later)

    def close(self) -> None:
        self._timer.stop()
        self._reader.close()

    def _count_all(self, photos: list[Path]) -> None:
        self.pixels, self._of_photo, self._waiting = Counter(), {}, set(photos)
        self.changed.emit()
        self._timer.start()

    def _count_later(self, photo: OpenPhoto) -> None:
        self._waiting.add(photo.path)
        self._timer.start()

    def _next(self) -> None:
        project = self._library.project
        if self._autosave.unsaved or self._library.loading or self._reader.jobs:
            self._timer.start()
        elif project and self._waiting:
            photos = [self._waiting.pop() for _ in range(min(BATCH, len(self._waiting)))]
            count = partial(_count, project.dataset, photos)
            self._reader.run(count, partial(self._counted, self._of_photo), ignore)

    def _counted(self, asked_for: object, counts: dict[Path, Counter[str]]) -> None:
        if asked_for is self._of_photo:
            for photo, pixels in counts.items():
                self.pixels += pixels
                self.pixels -= self._of_photo.get(photo, Counter())
            self._of_photo |= counts
            self.changed.emit()
        self._next()


def _count(dataset: Dataset, photos: list[Path]) -> dict[Path, Counter[str]]:
    """A mask that cannot be read counts nothing; it is named when its photo is opened."""
    counts: dict[Path, Counter[str]] = {photo: Counter() for photo in photos}
    for photo in photos:
        with suppress(ScenebrushError):
            if (mask := dataset.read_mask(photo)) is not None:
                pairs = zip(dataset.classes, PIL.Image.fromarray(mask).histogram(), strict=False)
                counts[photo].update({each.key: pixels for each, pixels in pairs if pixels})
    return counts
