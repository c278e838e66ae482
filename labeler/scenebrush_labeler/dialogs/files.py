"""Questions about files, and the way in to the larger dialogs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QWidget

from scenebrush.images import PHOTO_SUFFIXES
from scenebrush.video import VIDEO_SUFFIXES
from scenebrush_labeler.dialogs.keys import KeysDialog
from scenebrush_labeler.state import photo_exports, transfers

if TYPE_CHECKING:
    from scenebrush_labeler.window import MainWindow

MODELS = "Models (*.model);;All files (*)"
RECIPES = "Recipes (*.json);;All files (*)"


def open_folder(window: MainWindow) -> None:
    if folder := QFileDialog.getExistingDirectory(window, "Open a folder of photos"):
        window.open(Path(folder))


def open_photo(window: MainWindow) -> None:
    if path := choose_photo(window, "Open a photo or video", videos=True):
        window.open(path)


def choose_photo(parent: QWidget, title: str, videos: bool = False) -> Path | None:
    suffixes = sorted({*PHOTO_SUFFIXES, *(VIDEO_SUFFIXES if videos else ())})
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in suffixes)
    kinds, options = "Photos and videos" if videos else "Photos", QFileDialog.Option.HideNameFilterDetails
    path = QFileDialog.getOpenFileName(parent, title, "", f"{kinds} ({patterns})", options=options)[0]
    return Path(path) if path else None


def export_photo(window: MainWindow) -> None:
    from scenebrush_labeler.dialogs.photo_export import PhotoExportDialog

    _open(PhotoExportDialog(window, window.session))


def edit_all(window: MainWindow) -> None:
    from scenebrush_labeler.dialogs.photo_export import FolderExportDialog

    if window.session.editing.recipe.is_general:
        _open(FolderExportDialog(window, window.session))
    else:
        window.notice.tell(
            "An edit of one object, or with a touched-up area, fits only this photo. Switch it off, or make "
            "it apply to the whole class."
        )


def save_recipe(window: MainWindow) -> None:
    if path := QFileDialog.getSaveFileName(window, "Save the recipe", "recipe.json", RECIPES)[0]:
        photo_exports.save_recipe(window.session, Path(path))


def load_recipe(window: MainWindow) -> None:
    if path := QFileDialog.getOpenFileName(window, "Load a recipe", "", RECIPES)[0]:
        photo_exports.load_recipe(window.session, Path(path))


def make_collage(window: MainWindow) -> None:
    from scenebrush_labeler.dialogs.collage import CollageDialog

    _open(CollageDialog(window, window.session))


def open_sketch_pad(window: MainWindow) -> None:
    from scenebrush_labeler.dialogs.sketch_pad import open_pad

    open_pad(window)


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
