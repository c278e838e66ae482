"""Work that the user waits for, such as an import. It runs elsewhere, shows progress and can be cancelled."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QDeadlineTimer, QObject, Signal

from scenebrush.errors import Cancelled
from scenebrush.progress import Progress
from scenebrush_labeler.state.background import Background, ignore, wait_while
from scenebrush_labeler.state.workers import Worker
from scenebrush_labeler.workers.process import Report

T = TypeVar("T")
QUICK_MS = 300


class Chore(QObject):
    """Its methods return when the work has ended: with the result, or None if it failed or was cancelled."""

    slow = Signal(str)
    """The title of work that takes long enough to need a modal dialog."""
    reported = Signal(object)
    ended = Signal()
    failed = Signal(str)
    cancelled = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.running = False
        self.cancel: Callable[[], None] = ignore

    def in_worker(self, title: str, worker: Worker, method: Callable[..., T], *arguments: Any) -> T | None:
        outcome: list[Any] = []
        self.cancel = worker.submit(
            method, *arguments, done=outcome.append, failed=outcome.append, progress=self.reported.emit
        )
        return self._await(title, outcome)

    def on_thread(self, title: str, thread: Background, work: Callable[[Progress], T]) -> T | None:
        outcome: list[Any] = []
        cancelled = threading.Event()

        def progress(stage: str, done: int, total: int) -> None:
            if cancelled.is_set():
                raise Cancelled
            thread.post(partial(self.reported.emit, Report(stage, done, total)))

        self.cancel = cancelled.set
        thread.run(partial(work, progress), outcome.append, outcome.append)
        return self._await(title, outcome)

    def _await(self, title: str, outcome: list[Any]) -> Any:
        self.running, quick = True, QDeadlineTimer(QUICK_MS)
        wait_while(lambda: not (outcome or quick.hasExpired()))
        if not outcome:
            self.slow.emit(title)
            wait_while(lambda: not outcome, user_input=True)
        self.running = False
        self.ended.emit()
        if not isinstance(outcome[0], Exception):
            return outcome[0]
        if isinstance(outcome[0], Cancelled):
            self.cancelled.emit(f"{title} was cancelled.")
        else:
            self.failed.emit(str(outcome[0]))
        return None
