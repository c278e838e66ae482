"""Starting the application."""

from __future__ import annotations

import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from scenebrush.errors import ScenebrushError
from scenebrush_labeler import display

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from scenebrush_labeler.state.workers import Workers
    from scenebrush_labeler.window import MainWindow


def open_window(path: Path | None) -> int:
    """Show `path`, or else the last project, until the window is closed. Returns the exit status."""
    if path and not path.exists():
        raise ScenebrushError(f"There is no photo or folder {path}.")
    application = _start_qt()

    from PySide6.QtCore import QTimer

    from scenebrush_labeler.state.workers import Workers

    workers = Workers()
    try:
        window = show_window(path, workers)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: QTimer.singleShot(0, window.close))
        heartbeat = QTimer(interval=250)  # Python handles signals only while it runs
        heartbeat.timeout.connect(lambda: None)
        heartbeat.start()
        return application.exec()
    finally:
        workers.close()


def show_window(path: Path | None, workers: Workers) -> MainWindow:
    """With no `path`, on the last project, or on the samples if there is none."""
    from scenebrush_labeler.window import MainWindow

    window = MainWindow(workers)
    if path := path or next(filter(Path.exists, window.preferences.recent[:1]), None):
        window.open(path)
    else:
        window.open_samples()
    window.show()
    return window


def _start_qt() -> QApplication:
    display.require_display()
    try:
        from PySide6.QtCore import QLibraryInfo, QtMsgType, qInstallMessageHandler
        from PySide6.QtGui import QIcon
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise ScenebrushError(display.missing_library(error)) from error
    from scenebrush_labeler.locations import RESOURCES

    def explain(kind: QtMsgType, context: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts when this returns, so no exception can get out
            plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
            print(display.why_qt_cannot_start(plugins), file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(explain)
    application = QApplication(["scenebrush"])
    qInstallMessageHandler(None)
    application.setApplicationName("Scenebrush")
    application.setDesktopFileName("scenebrush")
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    return application
