"""The way in to the larger dialogs. Each is imported when it is first opened, which shortens the start."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog

if TYPE_CHECKING:
    from scenebrush_labeler.window import MainWindow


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


def make_collage(window: MainWindow) -> None:
    from scenebrush_labeler.dialogs.collage import CollageDialog

    _open(CollageDialog(window, window.session))


def open_sketch_pad(window: MainWindow) -> None:
    from scenebrush_labeler.dialogs.sketch_pad import open_pad

    open_pad(window)


def import_labels(window: MainWindow, source: Path | None = None) -> None:
    from scenebrush_labeler.dialogs.importing import ImportDialog

    _open(ImportDialog(window, source))


def export_labels(window: MainWindow) -> None:
    from scenebrush_labeler.dialogs.exporting import ExportDialog

    _open(ExportDialog(window, window.session))


def show_keys(window: MainWindow) -> None:
    from scenebrush_labeler.dialogs.keys import KeysDialog

    _open(KeysDialog(window, window.commands))


def label_all(window: MainWindow) -> None:
    from scenebrush_labeler.dialogs.label_all import LabelAllDialog

    _open(LabelAllDialog(window, window.session, window.advisor))


def _open(dialog: QDialog) -> None:
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
