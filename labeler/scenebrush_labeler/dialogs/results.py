"""Looking at pictures that were made, and saving one."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from scenebrush_labeler.dialogs.files import choose_result
from scenebrush_labeler.panels.gallery import Gallery
from scenebrush_labeler.panels.parts import text_label
from scenebrush_labeler.state import compositions
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.workers.composer import Made

PICTURES = "Pictures (*.jpg *.jpeg *.png *.tif *.tiff *.webp)"


class ResultsDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, title: str, placeholder: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.resize(900, 660)
        self._session = session
        self.gallery = Gallery(placeholder)
        self.message = text_label(wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.save = self.buttons.addButton("Save…", QDialogButtonBox.ButtonRole.ActionRole)
        self.save.setEnabled(False)
        self.save.clicked.connect(self._save)
        self.buttons.rejected.connect(self.reject)
        self.column = QVBoxLayout(self)
        self.column.addWidget(self.gallery, 1)
        self.column.addWidget(self.message)
        self.column.addWidget(self.buttons)
        session.chore.failed.connect(self.message.setText)

    def show_made(self, made: Made) -> None:
        self.gallery.show_images(made.images)
        self.save.setEnabled(True)
        left_out = (
            made.problems and f"{len(made.problems):,} photos were left out. The first: {made.problems[0]}"
        )
        self.message.setText(left_out or "")

    def _save(self) -> None:
        assert self.gallery.chosen is not None
        name = f"{self.windowTitle().lower()}.jpg"
        path = choose_result(self, self._session, "Save the picture", name, PICTURES)
        if path and compositions.save_picture(self._session, self.gallery.chosen, path):
            self.message.setText(f"Saved {path}.")
