"""Questions about files, and the way in to the larger dialogs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox

from scenebrush.images import PHOTO_SUFFIXES
from scenebrush_labeler.dialogs.keys import KeysDialog
from scenebrush_labeler.state import transfers

if TYPE_CHECKING:
    from scenebrush_labeler.window import MainWindow

MODELS = "Models (*.model);;All files (*)"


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


def import_labels(window: MainWindow, source: Path | None = None) -> None:
    from scenebrush_labeler.dialogs.importing import ImportDialog  # the formats are slow to import

    _open(ImportDialog(window, source))


def export_labels(window: MainWindow) -> None:
    from scenebrush_labeler.dialogs.exporting import ExportDialog

    _open(ExportDialog(window, window.session))


def show_keys(window: MainWindow) -> None:
    _open(KeysDialog(window, window.commands))


def label_all(window: MainWindow) -> None:
    if folder := QFileDialog.getExistingDirectory(window, "A folder for the model's labels"):
        window.advisor.label_all(Path(folder))


def load_model(window: MainWindow) -> None:
    if path := QFileDialog.getOpenFileName(window, "Load a model", "", MODELS)[0]:
        transfers.load_model(window.session, Path(path))


def save_model(window: MainWindow) -> None:
    assert window.session.project
    name = f"{window.session.project.source.stem}.model"
    if path := QFileDialog.getSaveFileName(window, "Save the model", name, MODELS)[0]:
        transfers.save_model(window.session, Path(path))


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


def _open(dialog: QDialog) -> None:
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
