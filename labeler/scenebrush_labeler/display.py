"""Saying why the window cannot open, where Qt would abort or print a riddle."""

import ctypes
import os
import sys
from pathlib import Path

from scenebrush.errors import ScenebrushError

INSTALL = (
    "On Debian or Ubuntu, install what Qt needs with:\n"
    "  sudo apt install libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxcb-xkb1 libx11-xcb1"
)
WITHOUT_WINDOW = "The commands in `scenebrush --help` need no window."


def require_display() -> None:
    variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, variables)):
        raise ScenebrushError(
            "There is no display to open the window on. Run Scenebrush on a desktop, or connect with "
            f"`ssh -X`. {WITHOUT_WINDOW}"
        )


def missing_library(error: Exception) -> str:
    advice = INSTALL if sys.platform == "linux" else "Install PySide6-Essentials again."
    return f"The window needs a library that cannot be loaded ({error}). {advice}"


def why_qt_cannot_start(plugins: Path) -> str:
    """For when no platform plugin started. `plugins` is Qt's folder of them."""
    if sys.platform == "linux":
        try:
            ctypes.CDLL(str(plugins / "platforms" / "libqxcb.so"))
        except OSError as error:
            return missing_library(error)
    variables = ("QT_QPA_PLATFORM", "WAYLAND_DISPLAY", "DISPLAY")
    settings = ", ".join(f"{name}={os.environ[name]}" for name in variables if name in os.environ)
    return f"The window cannot connect to a display. Check that this is right: {settings}. {WITHOUT_WINDOW}"
