"""Questions about files."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from scenebrush.images import PHOTO_SUFFIXES
from scenebrush.video import VIDEO_SUFFIXES
from scenebrush_labeler.locations import results_folder
from scenebrush_labeler.state import photo_exports, transfers
from scenebrush_labeler.state.session import Session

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


def choose_result(parent: QWidget, session: Session, title: str, name: str, kinds: str) -> Path | None:
    """A name typed with no suffix gets that of `name`, unless a file would then be replaced unasked."""
    assert session.project
    offered = results_folder(session.project.source) / name
    if not (chosen := QFileDialog.getSaveFileName(parent, title, str(offered), kinds)[0]):
        return None
    completed = Path(chosen + offered.suffix)
    return Path(chosen) if Path(chosen).suffix or completed.exists() else completed


def save_recipe(window: MainWindow) -> None:
    if path := choose_result(window, window.session, "Save the recipe", "recipe.json", RECIPES):
        photo_exports.save_recipe(window.session, path)


def load_recipe(window: MainWindow) -> None:
    if path := QFileDialog.getOpenFileName(window, "Load a recipe", "", RECIPES)[0]:
        photo_exports.load_recipe(window.session, Path(path))


def load_model(window: MainWindow) -> None:
    if path := QFileDialog.getOpenFileName(window, "Load a model", "", MODELS)[0]:
        transfers.load_model(window.session, Path(path))


def save_model(window: MainWindow) -> None:
    assert window.session.project
    name = f"{window.session.project.source.stem}.model"
    if path := choose_result(window, window.session, "Save the model", name, MODELS):
        transfers.save_model(window.session, path)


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
