"""Small copies of the photos that the strip is showing, made on a thread."""

from collections import OrderedDict, deque
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QImage

from scenebrush.images import read_preview
from scenebrush_labeler.qt_images import as_qimage
from scenebrush_labeler.state.background import Background
from scenebrush_labeler.state.library import Library

LONG_SIDE = 192
KEPT = 200
MOST_WAITING = 100


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.reader = Background()
        self._library = library
        self._images: OrderedDict[Path, QImage] = OrderedDict()
        self._waiting: deque[Path] = deque(maxlen=MOST_WAITING)
        library.photo_changed.connect(self._next)
        library.opened.connect(self._images.clear)

    def get(self, photo: Path) -> QImage | None:
        """None until it has been made. The image is null if the photo cannot be read."""
        if photo in self._images:
            self._images.move_to_end(photo)
        elif photo not in self._waiting:
            self._waiting.append(photo)
            self._next()
        return self._images.get(photo)

    def drop_waiting(self) -> None:
        """For when the strip has scrolled: it asks again for those that it still shows."""
        self._waiting.clear()

    def _next(self) -> None:
        while self._waiting and self._waiting[0] in self._images:
            self._waiting.popleft()
        if self._waiting and not (self.reader.jobs or self._library.loading):
            photo = self._waiting.popleft()
            made = partial(self._made, photo)
            self.reader.run(partial(_thumbnail, photo), made, lambda _: made(QImage()))

    def _made(self, photo: Path, image: QImage) -> None:
        self._images[photo] = image
        if len(self._images) > KEPT:
            self._images.popitem(last=False)
        self.arrived.emit()
        self._next()


def _thumbnail(photo: Path) -> QImage:
    image = as_qimage(read_preview(photo, LONG_SIDE)).copy()
    return image.scaled(
        LONG_SIDE, LONG_SIDE, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    )
