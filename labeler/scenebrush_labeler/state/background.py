"""A thread for work that would stall the window."""

import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, Qt, QThread, Signal

from scenebrush.errors import Cancelled, ScenebrushError

T = TypeVar("T")
Failed = Callable[[Exception], object]


def ignore(*_: object) -> None:
    """The callback for a result that nobody needs."""


def wait_while(condition: Callable[[], bool], user_input: bool = False) -> None:
    """The window goes on drawing. Keys and clicks wait their turn, unless `user_input`."""
    flags = QEventLoop.ProcessEventsFlag
    while condition():
        QCoreApplication.processEvents(flags.AllEvents if user_input else flags.ExcludeUserInputEvents)
        QThread.msleep(2)


class Background(QObject):
    """Runs functions in order on one thread, and calls back on the window's thread."""

    _arrived = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.jobs = 0
        """How many have not called back yet."""
        self._closed = False
        self._thread = ThreadPoolExecutor(1)
        self._arrived.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def run(self, function: Callable[[], T], done: Callable[[T], object], failed: Failed) -> None:
        if self._closed:
            return
        self.jobs += 1
        future = self._thread.submit(function)
        future.add_done_callback(lambda ended: self.post(partial(self._finish, ended, done, failed)))

    def post(self, callback: Callable[[], object]) -> None:
        """Call `callback` on the window's thread; any thread may ask."""
        self._arrived.emit(callback)

    def close(self) -> None:
        """Wait for the function that is running. Nothing calls back after this."""
        self._closed = True
        self._thread.shutdown(cancel_futures=True)

    def _call(self, callback: Callable[[], object]) -> None:
        if not self._closed:
            callback()

    def _finish(self, future: Future[Any], done: Callable[[Any], object], failed: Failed) -> None:
        self.jobs -= 1
        error = future.exception()
        if error is None:
            done(future.result())
        elif isinstance(error, ScenebrushError | Cancelled):
            failed(error)
        else:
            traceback.print_exception(error)
            failed(ScenebrushError(f"Scenebrush met an unexpected {error!r}."))
