"""Saving the edited photo, or every photo with the same edits."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QWidget

from scenebrush.edits import FORMATS, ExportOptions
from scenebrush.images import MAX_PIXELS
from scenebrush_labeler.dialogs.forms import LINES_SHOWN, Form, free_sibling, show_lines
from scenebrush_labeler.locations import results_folder
from scenebrush_labeler.panels.parts import text_label
from scenebrush_labeler.state import photo_exports
from scenebrush_labeler.state.session import Session

LOSSY = (None, "jpeg", "webp", "heic")


class OptionsForm(Form):
    def add_options(self) -> None:
        self.format = QComboBox()
        self.format.addItem("As the original; PNG if that cannot hold the result")
        for name in FORMATS:
            self.format.addItem(name.upper(), name)
        self.quality = QSpinBox(minimum=1, maximum=100, value=ExportOptions.model_fields["quality"].default)
        self.long_side = QSpinBox(maximum=MAX_PIXELS, singleStep=500, suffix=" pixels")
        self.long_side.setSpecialValueText("Full size")
        self.matte = QCheckBox("Also save the matte of the edited area")
        self.location = QCheckBox("Keep the GPS position")
        self.owner = QCheckBox("Keep the camera's owner and serial numbers")
        self.rows.addRow("Format", self.format)
        self.rows.addRow("Quality", self.quality)
        self.rows.addRow("Long side", self.long_side)
        self.rows.addRow("", self.matte)
        self.rows.addRow("", self.location)
        self.rows.addRow("", self.owner)
        self.format.currentIndexChanged.connect(
            lambda: self.quality.setEnabled(self.format.currentData() in LOSSY)
        )

    @property
    def options(self) -> ExportOptions:
        return ExportOptions(
            format=self.format.currentData(),
            quality=self.quality.value(),
            long_side=self.long_side.value() or None,
            keep_location=self.location.isChecked(),
            keep_owner=self.owner.isChecked(),
            matte=self.matte.isChecked(),
        )


class PhotoExportDialog(OptionsForm):
    """A folder's results go beside it, or they would become photos of the project."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Export the edited photo", "Export")
        assert session.project and session.photo
        self._session = session
        source = session.project.source
        beside = results_folder(source)
        self.folder = self.add_path(
            "To folder", beside if source.is_file() else beside / f"{source.name}-edited"
        )
        self.name = self.add_text("Name", f"{session.photo.path.stem}-edited")
        self.add_options()
        self.rows.addRow("", text_label("No file is replaced: a name that is taken gets a number."))
        edits, missing = enumerate(session.editing.recipe.edits), session.previews.missing
        if unused := [edit.title() for place, edit in edits if place in missing or not edit.enabled]:
            self.rows.addRow("Not applied", text_label("\n".join(unused[:LINES_SHOWN])))

    def accept(self) -> None:
        self.hide()
        assert self.folder.path
        if photo_exports.export_photo(
            self._session, self.folder.path, self.name.text().strip(), self.options
        ):
            super().accept()
        else:
            self.show()


class FolderExportDialog(OptionsForm):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Apply these edits to all photos", "Export")
        assert session.project
        self._parent = parent
        self._session = session
        source = session.project.source
        self.folder = self.add_path("To folder", free_sibling(results_folder(source) / source.name, "edited"))
        self.add_options()

    def accept(self) -> None:
        self.hide()
        assert self.folder.path
        if outcome := photo_exports.edit_all(self._session, self.folder.path, self.options):
            report, copies = outcome
            skipped = [_skipped(photo, titles) for photo, titles in report.not_found.items()]
            skipped += [f"Left out {copy.name}, an edited copy of {of.name}." for copy, of in copies.items()]
            done = f"Wrote {len(report.written):,} files to {self.folder.path}."
            show_lines(
                self._parent,
                "Exported",
                [done, *report.describe_origins(), *report.problems, *skipped],
                len(report.problems),
            )
        super().accept()


def _skipped(photo: Path, titles: list[str]) -> str:
    return f"Not found in {photo.name}: {'; '.join(titles)}"
