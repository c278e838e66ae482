"""Notices when another program changes the photo on screen, its mask, or the list of classes."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from scenebrush.arrays import Mask
from scenebrush.projects import Project
from scenebrush.stamps import stamp
from scenebrush_labeler.state.background import Background, ignore
from scenebrush_labeler.state.library import Library
from scenebrush_labeler.state.photo import OpenPhoto

INTERVAL_MS = 1000


class Watcher(QObject):
    """It looks on the thread that saves, so it never takes our own save for somebody else's."""

    found = Signal(OpenPhoto, object)
    """A photo, and the mask that another program gave it."""
    folder_changed = Signal()
    """The project must be opened again. Each change is told once, unless `ask_again` is called."""

    def __init__(self, library: Library, disk: Background) -> None:
        super().__init__()
        self._library = library
        self._disk = disk
        self._told: object = None
        self.timer = QTimer(self, interval=INTERVAL_MS)
        self.timer.timeout.connect(self._look)
        self.timer.start()
        library.photo_changed.connect(self._look)

    def ask_again(self) -> None:
        self._told = None

    def _look(self) -> None:
        """A mask that cannot be read may be half written. It is tried again, and kept if we save first."""
        library, photo = self._library, self._library.photo
        if library.project and not (library.loading or self._disk.jobs):
            look = partial(_changes, library.project, library.photos[library.index], photo)
            self._disk.run(look, partial(self._seen, library.project, photo), ignore)

    def _seen(self, project: Project, photo: OpenPhoto | None, change: Mask | tuple | None) -> None:
        if project is not self._library.project or change is None:
            return
        if not isinstance(change, tuple):
            self.found.emit(photo, change)
        elif change != self._told:
            self._told = change
            self.folder_changed.emit()


def _changes(project: Project, path: Path, photo: OpenPhoto | None) -> Mask | tuple | None:
    """The photo's new mask, or what tells this change to the folder from others, or None."""
    if not (project.is_reachable and project.source.exists()):
        return None
    is_gone = not photo.fingerprint.is_file(path) if photo else not stamp(path)
    if is_gone or project.classes_changed_elsewhere:
        return project, path, stamp(path), stamp(project.home / "classes.txt")
    return project.changed_elsewhere(path, photo.shape) if photo and not photo.problem else None
