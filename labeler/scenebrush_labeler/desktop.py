"""The entry in a Linux desktop's menu of applications."""

import re
import sys
from pathlib import Path

import platformdirs

from scenebrush.atomic import atomic_write
from scenebrush_labeler.locations import RESOURCES

ENTRY = "scenebrush.desktop"


def install_entry() -> Path:
    """Write the entry and its icon for this user. It starts this Python, so it needs no PATH."""
    share = platformdirs.user_data_path()
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    entry = (RESOURCES / ENTRY).read_text("utf-8")
    entry = entry.replace("Exec=scenebrush", f'Exec="{escaped}" -m scenebrush_labeler')
    with atomic_write(share / "icons/hicolor/scalable/apps/scenebrush.svg") as file:
        file.write((RESOURCES / "icon.svg").read_bytes())
    with atomic_write(share / "applications" / ENTRY) as file:
        file.write(entry.encode())
    return share / "applications" / ENTRY
