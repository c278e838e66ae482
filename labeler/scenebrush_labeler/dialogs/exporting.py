"""File > Export."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QWidget

from scenebrush.formats import FORMATS
from scenebrush_labeler.dialogs.forms import Form, free_sibling, show_report
from scenebrush_labeler.state import transfers
from scenebrush_labeler.state.session import Session

FINISHED, LABELLED, PREDICTED = "Finished photos only", "All with labels", "All, completed by the model"


class ExportDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Export labels", "Export")
        assert session.project
        self._parent = parent
        self._session = session
        self.folder = self.add_path("To folder", free_sibling(session.project.source, "export"))
        self.format, self.photos = QComboBox(), QComboBox()
        for name, each in reversed(FORMATS.items()):
            self.format.addItem(each.title, name)
        self.photos.addItems([LABELLED, FINISHED, *([PREDICTED] if session.learning.model else [])])
        self.validation = QSpinBox(maximum=90, singleStep=5, suffix="% of the photos")
        self.seed = QSpinBox(maximum=999_999)
        self.per_class = QCheckBox("One annotation for each class of a photo, not for each region")
        self.metadata = QCheckBox("Keep the GPS position, the camera's owner and serial numbers")
        self.overwrite = QCheckBox("Overwrite files of the same names")
        self.rows.addRow("Format", self.format)
        self.rows.addRow("", self.per_class)
        self.rows.addRow("Photos", self.photos)
        self.rows.addRow("For validation", self.validation)
        self.rows.addRow("Seed of the split", self.seed)
        self.rows.addRow("", self.metadata)
        self.rows.addRow("", self.overwrite)
        self.format.currentIndexChanged.connect(self._suit_format)
        self._suit_format()

    def _suit_format(self) -> None:
        self.per_class.setEnabled(self.format.currentData() in ("coco", "labelme"))

    def accept(self) -> None:
        self.hide()
        assert self.folder.path
        report = transfers.export_labels(
            self._session,
            self.folder.path,
            predict=self.photos.currentText() == PREDICTED,
            format=self.format.currentData(),
            finished_only=self.photos.currentText() == FINISHED,
            validation=self.validation.value() / 100,
            seed=self.seed.value(),
            per_class=self.per_class.isChecked(),
            keep_metadata=self.metadata.isChecked(),
            overwrite=self.overwrite.isChecked(),
        )
        if report:
            show_report(self._parent, "Exported", report)
        super().accept()
