"""The open project, and which of its photos is on screen."""

from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

from PySide6.QtCore import QObject, Signal

from scenebrush.errors import Cancelled, ScenebrushError
from scenebrush.projects import Project, Review
from scenebrush_labeler.locations import starter_classes
from scenebrush_labeler.state.background import Background, ignore
from scenebrush_labeler.state.history import History
from scenebrush_labeler.state.photo import OpenPhoto

HISTORY_BYTES = 256 * 2**20


def read_project(path: Path) -> Project:
    """Open a project for the window. A new one starts with the starter model's classes, as yet unsaved."""
    project = Project.open(path)
    if not project.dataset.photos:
        raise ScenebrushError(f"There are no photos in {path}. Open a folder that has some, or one photo.")
    if project.is_new:
        project.set_classes(starter_classes())
    return project


class Library(QObject):
    selected = Signal()
    """`index` has changed; its photo may still be loading."""
    photo_changed = Signal()
    reviews_changed = Signal()

    def __init__(self, scratch: Path) -> None:
        super().__init__()
        self.project: Project | None = None
        self.index = 0
        self.photo: OpenPhoto | None = None
        self.problem = ""
        """Why the selected photo cannot be shown."""
        self.loading = False
        self.reviews: dict[Path, Review] = {}
        self.labelled: set[Path] = set()
        """The photos that had a mask, and no stored work, when the project was opened."""
        self.loader = Background()
        self._scanner = Background()
        self._scratch = scratch
        self._request = object()
        self._in_memory: WeakValueDictionary[Path, OpenPhoto] = WeakValueDictionary()
        self._histories: dict[Path, History] = {}

    @property
    def photos(self) -> tuple[Path, ...]:
        return self.project.dataset.photos if self.project else ()

    def open(self, project: Project, first: Path | None = None) -> None:
        self.project, self.photo = project, None
        self.reviews, self.labelled, self._histories = {}, set(), {}
        self._in_memory.clear()
        self.index = self.photos.index(first) if first in self.photos else 0

    def select(self, index: int) -> None:
        if not (self.project and 0 <= index < len(self.photos)):
            return
        self.index, self.loading = index, True
        request = self._request = object()
        project, path = self.project, self.photos[index]
        history = self._histories.get(path)
        self.selected.emit()

        def load() -> OpenPhoto:
            if request is not self._request:
                raise Cancelled
            return OpenPhoto(project, path, self._scratch, history)

        if photo := self._in_memory.get(path):  # its edits or its save are still under way
            self._show(request, photo)
        else:
            self.loader.run(load, partial(self._show, request), partial(self._show, request))

    def scan(self) -> None:
        """Find the state of every photo, in the background."""
        project = self.project

        def scanned(found: tuple[dict[Path, Review], list[Path]]) -> None:
            if project is self.project:
                self.labelled = set(found[1]) - set(found[0]) - set(self.reviews)
                self.reviews = found[0] | self.reviews
                self.reviews_changed.emit()

        if project:
            self._scanner.run(lambda: (project.reviews(), project.dataset.labelled()), scanned, ignore)

    def unlabelled(self) -> list[Path]:
        """The photos that nobody has worked on."""
        untouched = (photo for photo in self.photos if photo not in self.labelled)
        return [photo for photo in untouched if self.review(photo) is Review.UNTOUCHED]

    def review(self, photo: Path) -> Review:
        return self.reviews.get(photo, Review.UNTOUCHED)

    def remember(self, photo: OpenPhoto) -> None:
        """Note a changed photo's state, and keep its history for when the user comes back."""
        self._histories.pop(photo.path, None)
        photo.history.trim(HISTORY_BYTES)
        while sum(history.nbytes for history in (photo.history, *self._histories.values())) > HISTORY_BYTES:
            if not self._histories:
                break
            del self._histories[next(iter(self._histories))]
        self._histories[photo.path] = photo.history
        if self.review(photo.path) is not photo.work.review:
            self.reviews[photo.path] = photo.work.review
            self.reviews_changed.emit()

    def close(self) -> None:
        self.loader.close()
        self._scanner.close()

    def _show(self, request: object, result: OpenPhoto | Exception) -> None:
        if request is not self._request:
            return
        left = self.photo
        if left and left is not result and not left.touched:
            left.change(left.history.drop_predictions)
        self.loading = False
        if isinstance(result, OpenPhoto):
            self.photo, self.problem = result, ""
            self._in_memory[result.path] = result
        else:
            self.photo, self.problem = None, str(result)
        self.photo_changed.emit()
