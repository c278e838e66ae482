"""The open project, and which of its photos is on screen."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

from PySide6.QtCore import QObject, Signal

from scenebrush.errors import Cancelled, ScenebrushError
from scenebrush.projects import Project, Review
from scenebrush.projects.finding import ProjectFinder
from scenebrush_labeler.locations import starter_classes, videos_folder, with_starter_keys
from scenebrush_labeler.state.background import Background, ignore
from scenebrush_labeler.state.histories import Histories
from scenebrush_labeler.state.photo import OpenPhoto

MOST_MATCHED_FIRST = 1000


def read_project(path: Path) -> Project:
    """Open a project for the window. A new one starts with the starter model's classes, as yet unsaved.

    For a photo that was worked on in its folder, it is the folder's project.
    """
    project = Project.open(path)
    if path.is_file() and not project.has_store:
        places = ProjectFinder().places(path)
        project = next((each for each, photo in places if each.has_store and each.has_work(photo)), project)
    if not project.dataset.photos:
        raise ScenebrushError(f"There are no photos in {path}. Open a folder that has some, or one photo.")
    if project.is_new:
        project.set_classes(starter_classes())
    elif not project.has_store and set(starter_classes().names) <= set(project.classes.names):
        project.set_classes(with_starter_keys(project.classes))
    if not project.has_store and project.source.parent == videos_folder().resolve():
        project.sequence = True
    return project


def _renamed_to(path: Path, in_memory: WeakValueDictionary[Path, OpenPhoto]) -> OpenPhoto | None:
    """The photo that is in memory under a name that it has just lost, perhaps with work not yet saved."""
    photos = filter(None, (reference() for reference in in_memory.valuerefs()))
    same = (photo for photo in photos if photo.fingerprint.is_file(path))
    return next((photo for photo in same if not photo.fingerprint.is_file(photo.path)), None)


class Library(QObject):
    opened = Signal()
    selected = Signal()
    """`index` has changed; its photo may still be loading."""
    photo_changed = Signal()
    reviews_changed = Signal()
    tags_changed = Signal()
    scanned = Signal(object)
    """The photos that have a mask."""
    edited = Signal(OpenPhoto)
    prefetched = Signal()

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
        """The photos that had a mask, and no corrections, when the project was opened."""
        self.trusts_names = False
        """Whether the first photos of a large project are shown before all files are matched to theirs."""
        self.ahead: list[OpenPhoto] = []
        """The next photos, loaded before they are asked for."""
        self.histories = Histories()
        self._wanted: list[Path] = []
        self._left: OpenPhoto | None = None
        self.loader = Background()
        self.scanner = Background()
        self._scratch = scratch
        self._request = object()
        self._in_memory: WeakValueDictionary[Path, OpenPhoto] = WeakValueDictionary()

    @property
    def photos(self) -> tuple[Path, ...]:
        return self.project.dataset.photos if self.project else ()

    def open(self, project: Project, first: Path | None = None) -> None:
        self.project, self.trusts_names = project, len(project.dataset.photos) > MOST_MATCHED_FIRST
        if self.trusts_names:
            project.trust_names()
        self.reviews, self.labelled = {}, set()
        self.histories.clear()
        self.opened.emit()
        self.put_away()
        self.index = self.photos.index(first) if first in self.photos else 0

    def select(self, index: int) -> None:
        if not (self.project and 0 <= index < len(self.photos)):
            return
        self.index, self.loading = index, True
        request = self._request = object()
        path = self.photos[index]
        self.selected.emit()
        show = partial(self._show, request)
        if photo := self._in_memory.get(path):
            show(photo)
        else:
            self.loader.run(self._loading(path, lambda: request is self._request), show, show)

    def prefetch(self, indices: Sequence[int]) -> None:
        self._wanted = [self.photos[index] for index in indices]
        self.ahead = [photo for photo in self.ahead if photo.path in self._wanted]
        for path in self._wanted:
            self.loader.run(self._loading(path, partial(self._is_wanted, path)), self._prefetched, ignore)

    def holds(self, photo: OpenPhoto) -> bool:
        """False once it has been put away: its labels may then no longer fit the project."""
        return self._in_memory.get(photo.path) is photo

    def reload(self, photo: OpenPhoto) -> None:
        """Read an untouched photo's files again."""
        self._in_memory.pop(photo.path, None)
        if photo is self.photo:
            self.select(self.index)
        self.scan()

    def put_away(self) -> None:
        """Let go of every photo in memory. They must have been saved."""
        earlier = [self.photo, self._left, *self.ahead]
        self.photo = self._left = None
        self.ahead, self._wanted, self._in_memory = [], [], WeakValueDictionary()
        self.loading, self._request = True, object()
        self.photo_changed.emit()
        self._free(earlier)

    def scan(self) -> None:
        """Find the state of every photo, in the background."""
        project = self.project

        def scanned(found: tuple[dict[Path, Review], list[Path]]) -> None:
            if project is self.project:
                self.reviews = found[0] | self.reviews
                self.labelled = {photo for photo in found[1] if self.review(photo) is Review.UNTOUCHED}
                self.reviews_changed.emit()
                self.scanned.emit(found[1])

        def failed(_: Exception) -> None:
            self.trusts_names = False

        if project:
            self.scanner.run(lambda: (project.reviews(), project.dataset.labelled()), scanned, failed)

    def is_untouched(self, photo: Path) -> bool:
        return self.review(photo) is Review.UNTOUCHED and photo not in self.labelled

    def is_finished(self, index: int) -> bool:
        """Whether the photo is accepted, or came with a mask that has not been corrected."""
        photo = self.photos[index]
        return self.review(photo) is not Review.IN_PROGRESS and not self.is_untouched(photo)

    def is_flagged(self, index: int) -> bool:
        project = self.project
        return bool(
            project and project.flagged and project.dataset.name_of(self.photos[index]) in project.flagged
        )

    def tag_of(self, index: int) -> tuple[str, bool]:
        """The photo's tag, which may be empty, and whether it is only suggested."""
        project = self.project
        if not (project and project.tags):
            return "", False
        name = project.dataset.name_of(self.photos[index])
        return project.tags.get(name) or project.suggested_tags.get(name, ""), name not in project.tags

    def review(self, photo: Path) -> Review:
        return self.reviews.get(photo, Review.UNTOUCHED)

    def remember(self, photo: OpenPhoto) -> None:
        """Note a changed photo's state, and keep its history for when the user comes back."""
        self.histories.keep(photo.path, photo.history)
        self.edited.emit(photo)
        if self.review(photo.path) is not photo.work.review:
            self.reviews[photo.path] = photo.work.review
            self.reviews_changed.emit()

    def close(self) -> None:
        self.loader.close()
        self.scanner.close()

    def _loading(self, path: Path, wanted: Callable[[], bool]) -> Callable[[], OpenPhoto]:
        """A job for the loader. A photo is in memory only once, so that no change to it can be missed."""
        project, history, in_memory = self.project, self.histories.get(path), self._in_memory
        assert project

        def load() -> OpenPhoto:
            if not wanted() or in_memory is not self._in_memory:
                raise Cancelled
            photo = in_memory.get(path) or _renamed_to(path, in_memory)
            if photo and photo.path != path:
                if path != self.photos[self.index]:
                    raise Cancelled  # It may be on screen under its old name.
                in_memory.pop(photo.path, None)
                photo.path = path
            photo = photo or OpenPhoto(project, path, self._scratch, history)
            if not photo.problem:
                in_memory[path] = photo
            return photo

        return load

    def _is_wanted(self, path: Path) -> bool:
        return path in self._wanted

    def _prefetched(self, photo: OpenPhoto) -> None:
        if self.holds(photo) and photo.path in self._wanted and photo not in self.ahead:
            self.ahead.append(photo)
            self.prefetched.emit()

    def _leave(self, photo: OpenPhoto) -> None:
        """It stays in memory for a step back, in place of the one before it."""
        earlier, self._left, photo.follows_model = [self._left], photo, not photo.touched
        self._free(earlier)
        if photo.touched:
            self.scanner.run(photo.compress_history, lambda _: self.histories.measure(photo.path), ignore)
        else:
            photo.drop_predictions()

    def _free(self, photos: list[OpenPhoto | None]) -> None:
        """On a thread, as that takes time."""
        self.scanner.run(photos.clear, ignore, ignore)

    def _show(self, request: object, result: OpenPhoto | Exception) -> None:
        if request is not self._request:
            return
        left = self.photo
        if left and left is not result:
            self._leave(left)
        self.loading = False
        if isinstance(result, OpenPhoto):
            self.photo, self.problem = result, ""
        else:
            self.photo, self.problem = None, str(result)
        self.photo_changed.emit()
