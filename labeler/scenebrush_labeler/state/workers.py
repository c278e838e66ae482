"""The window's end of its worker processes."""

import multiprocessing
import shutil
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from scenebrush.errors import Cancelled, ScenebrushError
from scenebrush.pretrained.networks import chosen_folder
from scenebrush_labeler.state.background import Background, Failed, ignore
from scenebrush_labeler.workers.assistant import Assistant
from scenebrush_labeler.workers.composer import Composer
from scenebrush_labeler.workers.darkroom import Darkroom
from scenebrush_labeler.workers.interactive import Interactive
from scenebrush_labeler.workers.process import Report, serve
from scenebrush_labeler.workers.trainer import Trainer

ATTEMPTS = 3


class Worker:
    """A process that runs the methods of one service in order. If it dies, a new one takes over the job."""

    def __init__(self, service_type: type, niceness: int, scratch: Path) -> None:
        self.process: BaseProcess | None = None
        self._arguments = (service_type, niceness, scratch)
        self._connection: Connection
        self._background = Background()
        self._starting = threading.Lock()
        self._closed = False

    def submit(
        self,
        method: Callable[..., Any],
        *arguments: Any,
        done: Callable[[Any], object] = ignore,
        failed: Failed = ignore,
        progress: Callable[[Report], object] = ignore,
        before: Callable[[], object] = ignore,
    ) -> Callable[[], None]:
        """Returns a function that cancels the job at its next report of progress.

        `before` runs on a thread of this process, once the worker is idle.
        """
        cancelled = threading.Event()
        job = (method, arguments, chosen_folder())
        self._background.run(partial(self._run, job, before, progress, cancelled), done, failed)
        return cancelled.set

    def close(self) -> None:
        with self._starting:
            self._closed = True
            if self.process:
                self.process.kill()
        self._background.close()
        if self.process:
            self.process.join()

    def _run(
        self,
        job: object,
        before: Callable[[], object],
        progress: Callable[[Report], object],
        cancelled: threading.Event,
    ) -> Any:
        before()
        for _ in range(ATTEMPTS):
            if cancelled.is_set():
                raise Cancelled
            process = self._started()
            try:
                self._connection.send(job)
                while isinstance(message := self._connection.recv(), Report):
                    self._background.post(partial(progress, message))
                    self._connection.send(not cancelled.is_set())
            except (EOFError, OSError):
                process.kill()
                process.join()
                continue
            if message.error:
                raise message.error
            return message.value
        raise ScenebrushError("A background process keeps stopping; memory may be short. Your work is safe.")

    def _started(self) -> BaseProcess:
        with self._starting:
            if self._closed:
                raise Cancelled
            if self.process is None or not self.process.is_alive():
                context = multiprocessing.get_context("spawn")
                self._connection, theirs = context.Pipe()
                process = context.Process(target=serve, args=(theirs, *self._arguments), daemon=True)
                process.start()
                theirs.close()
                self.process = process
            return self.process


class Workers:
    """Each process starts with its first job. All give way to the window, so that it draws without a wait."""

    def __init__(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="scenebrush-"))
        """Holds the shared arrays. Whichever process is left removes it."""
        self.interactive = Worker(Interactive, 5, self.scratch)
        self.trainer = Worker(Trainer, 15, self.scratch)
        self.assistant = Worker(Assistant, 10, self.scratch)
        self.darkroom = Worker(Darkroom, 5, self.scratch)
        self.composer = Worker(Composer, 10, self.scratch)

    def close(self) -> None:
        for worker in (self.interactive, self.trainer, self.assistant, self.darkroom, self.composer):
            worker.close()
        shutil.rmtree(self.scratch, ignore_errors=True)
