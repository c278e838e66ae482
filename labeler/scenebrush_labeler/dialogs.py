"""The few questions that the window asks."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox

from scenebrush.images import PHOTO_SUFFIXES

if TYPE_CHECKING:
    from scenebrush_labeler.window import MainWindow


def open_folder(window: MainWindow) -> None:
    if folder := QFileDialog.getExistingDirectory(window, "Open a folder of photos"):
        window.open(Path(folder))


def open_photo(window: MainWindow) -> None:
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(PHOTO_SUFFIXES))
    options = QFileDialog.Option.HideNameFilterDetails
    if photo := QFileDialog.getOpenFileName(
        window, "Open a photo", "", f"Photos ({patterns})", options=options
    )[0]:
        window.open(Path(photo))


def add_class(window: MainWindow) -> None:
    name, accepted = QInputDialog.getText(window, "Add a class", "Name of the new class:")
    if accepted and name.strip():
        window.session.add_class(name)


def find_class(window: MainWindow) -> None:
    """Choose the shortest name that has the text in it, so that a whole name always finds itself."""
    text, accepted = QInputDialog.getText(window, "Find a class", "Any part of its name:")
    if not accepted:
        return
    names = window.session.classes.names
    if matches := [name for name in names if text.strip().casefold() in name.casefold()]:
        window.session.choose(names.index(min(matches, key=len)))
    else:
        window.session.remark.emit(f"No class has “{text}” in its name.")


def ask_about_unsaved(window: MainWindow, error: str) -> QMessageBox.StandardButton:
    buttons = QMessageBox.StandardButton
    box = QMessageBox(
        QMessageBox.Icon.Warning,
        "Not saved",
        f"Your latest changes are not saved. {error}",
        buttons.Retry | buttons.Discard | buttons.Cancel,
        window,
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    return buttons(box.exec())
