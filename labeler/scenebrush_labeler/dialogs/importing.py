"""File > Import."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QLineEdit

from scenebrush_labeler.dialogs.forms import Form, free_sibling, show_report
from scenebrush_labeler.state import transfers

if TYPE_CHECKING:
    from scenebrush_labeler.window import MainWindow


class ImportDialog(Form):
    """With no `source` it merges into the open project; with one it makes a project beside that."""

    def __init__(self, window: MainWindow, source: Path | None = None) -> None:
        super().__init__(window, "Import labels", "Import")
        self._window = window
        project = window.session.project
        ours = project.source if project and project.home == project.source else None
        self.source = self.add_path("Labels", source, file=True)
        self.source.setPlaceholderText("VOC, CVAT, COCO, labelme, YOLO, masks")
        self.images = self.add_path("Photos", None, optional="With the labels")
        self.legend = self.add_path("Classes", None, folder=False, file=True, optional="Named in the labels")
        self.destination = self.add_path("Into project", free_sibling(source, "project") if source else ours)
        self.unlabelled = QLineEdit(placeholderText="As the format says; or a class's name, or void")
        self.prefer_theirs = QCheckBox("Where they disagree, replace the project's labels")
        self.rows.addRow("Pixels with no label", self.unlabelled)
        self.rows.addRow("", self.prefer_theirs)

    def accept(self) -> None:
        self.hide()
        source, destination, session = self.source.path, self.destination.path, self._window.session
        assert source and destination
        report = transfers.import_labels(
            session,
            source,
            destination,
            images=self.images.path,
            classes=self.legend.path,
            unlabelled=self.unlabelled.text().strip() or None,
            prefer_theirs=self.prefer_theirs.isChecked(),
        )
        if report or (session.project and session.project.source == destination.resolve()):
            self._window.open(destination, session.learn if report else None)
        if report:
            show_report(self._window, "Imported", report)
        super().accept()
