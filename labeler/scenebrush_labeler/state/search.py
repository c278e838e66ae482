"""The map of where to look for the current class, in the photo and beyond its frame."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from scenebrush.errors import Cancelled
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.workers.assistant import Assistant


class Search(QObject):
    toggled = Signal()
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.on = False
        self.busy = False
        self.map: NDArray[np.uint8] | None = None
        """RGBA. It reaches half a photo beyond each side."""
        self._session = session
        self._asked: object = None
        for signal in (session.library.photo_changed, session.label_changed, session.classes_changed):
            signal.connect(self._forget)
        session.learning.changed.connect(self._next)

    def toggle(self) -> None:
        self.on = not self.on
        self._forget()
        self.toggled.emit()

    def _forget(self) -> None:
        self._asked = None
        if self.map is not None:
            self._show(None)
        self._next()

    def _next(self) -> None:
        session, photo = self._session, self._session.photo
        masks = (session.learning.masks,)
        if self.busy or not (self.on and photo and session.classes) or masks == self._asked:
            return

        def ended(result: NDArray[np.uint8] | Exception) -> None:
            self.busy = False
            if self._asked is masks and photo is session.photo:
                self._show(None if isinstance(result, Exception) else result)
                if isinstance(result, Exception) and not isinstance(result, Cancelled):
                    session.remark.emit(str(result))
            self._next()

        self.busy, self._asked = True, masks
        job = (Assistant.search_map, photo.shared, photo.project.dataset, session.label)
        session.workers.assistant.submit(*job, done=ended, failed=ended)

    def _show(self, found: NDArray[np.uint8] | None) -> None:
        self.map = found
        self.changed.emit()
