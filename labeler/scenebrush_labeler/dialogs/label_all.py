"""Model > Export the model's labels."""

from PySide6.QtWidgets import QWidget

from scenebrush_labeler.dialogs.forms import Form, free_sibling
from scenebrush_labeler.locations import results_folder
from scenebrush_labeler.panels.parts import text_label
from scenebrush_labeler.state.advisor import Advisor
from scenebrush_labeler.state.session import Session

ADVICE = (
    "This writes a mask for each photo, and leaves the project as it is. To fill the gaps in your own "
    "labels, use File > Export labels with “All, completed by the model”."
)
INSIDE = "Choose a folder outside the project, so that they stay apart from your photos and your own masks."


class LabelAllDialog(Form):
    def __init__(self, parent: QWidget, session: Session, advisor: Advisor) -> None:
        super().__init__(parent, "Export the model's labels", "Export")
        assert session.project
        self._advisor = advisor
        source = session.project.source
        self._scanned = (source, session.project.dataset.masks_folder)
        self.folder = self.add_path("To folder", free_sibling(results_folder(source) / source.name, "labels"))
        self.message = text_label(ADVICE, wrap=True)
        self.rows.addRow(self.message)

    def accept(self) -> None:
        assert self.folder.path
        if any(self.folder.path.resolve().is_relative_to(each.resolve()) for each in self._scanned):
            self.message.setText(INSIDE)
        else:
            self._advisor.label_all(self.folder.path)
            super().accept()
