"""Changes to the whole project, which plain Undo takes back first until labels are next edited."""

from collections import deque
from typing import Protocol

from PySide6.QtCore import QObject, Signal

KEPT = 100


class Reversible(Protocol):
    """If either method succeeds, it tells `Recent` so."""

    def undo(self) -> None: ...

    def redo(self) -> None: ...


class Recent(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.done: deque[Reversible] = deque(maxlen=KEPT)
        self.undone: deque[Reversible] = deque(maxlen=KEPT)
        """With `done`, the newest first. What keeps several changes itself is there once for each."""

    def note(self, change: Reversible) -> None:
        self.done.appendleft(change)
        self.undone.clear()
        self.changed.emit()

    def clear(self) -> None:
        self.done.clear()
        self.undone.clear()

    def taken_back(self, change: Reversible) -> None:
        self._move(change, self.done, self.undone)

    def made_again(self, change: Reversible) -> None:
        self._move(change, self.undone, self.done)

    def _move(self, change: Reversible, source: deque[Reversible], target: deque[Reversible]) -> None:
        if change in source:
            source.remove(change)
        target.appendleft(change)
        self.changed.emit()
