"""The few questions that the window asks."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QFileDialog, QInputDialog, QLineEdit, QMessageBox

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
    names = window.session.classes.names
    dialog = QInputDialog(window)
    dialog.setWindowTitle("Find a class")
    dialog.setLabelText("Any part of its name:")
    dialog.setInputMode(QInputDialog.InputMode.TextInput)
    completer = QCompleter(names, dialog)
    completer.setFilterMode(Qt.MatchFlag.MatchContains)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    if field := dialog.findChild(QLineEdit):
        field.setCompleter(completer)
    if dialog.exec():
        completer.setCompletionPrefix(text := dialog.textValue())
        if name := text if text in names else completer.currentCompletion():
            window.session.choose(names.index(name))
        else:
            window.session.remark.emit(f"No class has “{text}” in its name.")
    dialog.deleteLater()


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
