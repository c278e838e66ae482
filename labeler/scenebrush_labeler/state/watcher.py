"""Notices when another program changes the mask of the photo on screen."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from scenebrush.arrays import Mask
from scenebrush_labeler.state.background import Background, ignore
from scenebrush_labeler.state.library import Library
from scenebrush_labeler.state.photo import OpenPhoto

INTERVAL_MS = 1000


class Watcher(QObject):
    """It looks on the thread that saves, so it never takes our own save for somebody else's."""

    found = Signal(OpenPhoto, object)

    def __init__(self, library: Library, disk: Background) -> None:
        super().__init__()
        self._library = library
        self._disk = disk
        self.timer = QTimer(self, interval=INTERVAL_MS)
        self.timer.timeout.connect(self._look)
        self.timer.start()
        library.photo_changed.connect(self._look)

    def _look(self) -> None:
        """A mask that cannot be read may be half written. It is tried again, and kept if we save first."""
        photo = self._library.photo
        if photo and not photo.problem and not self._disk.jobs:
            look = partial(photo.project.changed_elsewhere, photo.path, photo.shape)
            self._disk.run(look, partial(self._seen, photo), ignore)

    def _seen(self, photo: OpenPhoto, mask: Mask | None) -> None:
        if mask is not None:
            self.found.emit(photo, mask)
