"""Saves each change soon after it is made, and tries again if that fails."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from scenebrush_labeler.state.background import Background, ignore

DELAY_MS = 250
RETRY_MS = 2000


Save = Callable[[], list[Path]]
"""Writes something, and returns the copies kept of files that another program had changed."""


class Autosave(QObject):
    saved = Signal()
    state_changed = Signal()
    notice = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.disk = Background()
        """What runs here sees every save that was started before it."""
        self._waiting: dict[Save, None] = {}
        self._errors: dict[Save, str] = {}
        self._writing = 0
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.flush)

    @property
    def unsaved(self) -> bool:
        return bool(self._waiting or self._writing)

    @property
    def writing(self) -> bool:
        return self._writing > 0

    @property
    def error(self) -> str:
        return next(iter(self._errors.values()), "")

    def request(self, save: Save) -> None:
        self._waiting[save] = None
        if not self._timer.isActive():
            self._timer.start(DELAY_MS)
        self.state_changed.emit()

    def flush(self) -> None:
        """Start every waiting save now."""
        self._timer.stop()
        waiting, self._waiting = self._waiting, {}
        for save in waiting:
            self._writing += 1
            self.disk.run(save, partial(self._done, save), partial(self._failed, save))

    def after_saving(self, callback: Callable[[], object]) -> None:
        self.flush()
        self.disk.run(ignore, lambda _: callback(), ignore)

    def discard(self) -> None:
        self._timer.stop()
        self._waiting, self._errors = {}, {}
        self.state_changed.emit()

    def _done(self, save: Save, kept: list[Path]) -> None:
        self._writing -= 1
        self._errors.pop(save, None)
        for copy in kept:
            self.notice.emit(f"Another program changed a file while it was open. Its version is now {copy}.")
        self.saved.emit()
        self.state_changed.emit()

    def _failed(self, save: Save, error: Exception) -> None:
        self._writing -= 1
        if not self._errors:
            self.notice.emit(f"{error} Your changes are still here, and saving will be tried again.")
        self._errors[save] = str(error)
        self._waiting[save] = None
        if not self._timer.isActive():
            self._timer.start(RETRY_MS)
        self.state_changed.emit()
