"""Choosing an object from the project's photos, to appear in a synthesis."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from scenebrush.arrays import Image
from scenebrush.images import image_size, read_preview
from scenebrush_labeler.panels.gallery import PictureView
from scenebrush_labeler.panels.parts import named, text_label
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.workers.composer import Pinned

LONG_SIDE = 900
ADVICE = "Click the object. It will take the place of the largest region of its class in the sketch."


class PinDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("Pin an object")
        self.resize(760, 600)
        self.pinned: Pinned | None = None
        self.shape: tuple[int, int] | None = None
        self._session = session
        self.photos = named(QComboBox(), "Photo")
        self.photos.addItems([photo.name for photo in session.library.photos])
        self.photos.setCurrentIndex(session.library.index)
        self.view, self._message = PictureView(), text_label(wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        column = QVBoxLayout(self)
        for widget in (self.photos, self.view, self._message, buttons):
            column.addWidget(widget, int(widget is self.view))
        buttons.rejected.connect(self.reject)
        self.photos.currentIndexChanged.connect(self._load)
        self.view.clicked.connect(self._clicked)
        self._load(session.library.index)

    def _load(self, index: int) -> None:
        photo, self.shape = self._session.library.photos[index], None
        show = partial(self._show, index)
        self.view.show_picture(None)
        self._session.thumbnails.reader.run(
            lambda: (read_preview(photo, LONG_SIDE), image_size(photo)), show, show
        )

    def _show(self, index: int, result: tuple[Image, tuple[int, int]] | Exception) -> None:
        if index == self.photos.currentIndex():
            self._message.setText(str(result) if isinstance(result, Exception) else ADVICE)
            if not isinstance(result, Exception):
                self.view.show_picture(result[0])
                self.shape = result[1]

    def _clicked(self, across: float, down: float) -> None:
        assert self.shape
        point = (int(across * (self.shape[1] - 1)), int(down * (self.shape[0] - 1)))
        self.pinned = Pinned(self._session.library.photos[self.photos.currentIndex()], point)
        self.accept()
