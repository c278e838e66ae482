"""The loop of a worker process: take a job, run it, answer."""

import multiprocessing
import os
import shutil
import signal
import sys
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NamedTuple

from scenebrush.errors import Cancelled, ScenebrushError
from scenebrush.pretrained.networks import use_folder


class Report(NamedTuple):
    stage: str
    done: int
    total: int


class Outcome(NamedTuple):
    value: Any = None
    error: Exception | None = None


def serve(connection: Connection, service_type: type, niceness: int, scratch: Path) -> None:
    """Run jobs, each a method of one `service_type` and its arguments, until the window has gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(niceness)
    window = multiprocessing.parent_process()
    watcher = threading.Thread(target=_die_with, args=(window, scratch), daemon=True)
    watcher.start()

    def progress(stage: str, done: int, total: int) -> None:
        with suppress(EOFError, OSError):  # the window has gone
            connection.send(Report(stage, done, total))
            if connection.recv():
                return
        raise Cancelled

    service = service_type(progress)
    try:
        while True:
            method, arguments, networks_folder = connection.recv()
            use_folder(networks_folder)
            connection.send(_run(method, service, *arguments))
    except (EOFError, OSError):
        watcher.join()


def _run(method: Any, *arguments: Any) -> Outcome:
    try:
        return Outcome(method(*arguments))
    except (ScenebrushError, Cancelled) as error:
        return Outcome(error=error)
    except Exception as error:
        traceback.print_exc()
        return Outcome(error=ScenebrushError(f"A background job failed with {error!r}. Your work is safe."))


def _die_with(window: BaseProcess, scratch: Path) -> None:
    window.join()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)
