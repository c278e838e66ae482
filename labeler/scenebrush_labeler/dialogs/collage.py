"""A collage of the photos in the strip."""

from itertools import count

from PySide6.QtWidgets import QDialogButtonBox, QSpinBox, QWidget

from scenebrush_labeler.dialogs.results import ResultsDialog
from scenebrush_labeler.panels.parts import named, side_by_side, text_label
from scenebrush_labeler.state.compositions import compose
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.workers.composer import Composer

USUAL_PHOTOS, MOST_PHOTOS = 9, 60
ADVICE = (
    "The collage takes its photos from the {:,} in the strip.\n"
    "To choose them yourself, flag or tag them, and filter the strip."
)


class CollageDialog(ResultsDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._photos = [session.library.photos[index] for index in session.queue.rows]
        super().__init__(parent, session, "Collage", ADVICE.format(len(self._photos)))
        self._seeds = count()
        self.photos = QSpinBox(minimum=1, maximum=min(len(self._photos), MOST_PHOTOS), value=USUAL_PHOTOS)
        self.across, self.down = (
            QSpinBox(minimum=100, maximum=10_000, singleStep=100, value=side) for side in (1800, 1200)
        )
        fields = {"Photos": self.photos, "Width": self.across, "Height": self.down}
        row = (side_by_side(text_label(f"  {name}"), named(field, name)) for name, field in fields.items())
        self.column.insertWidget(0, side_by_side(*row, QWidget()))
        self.make = self.buttons.addButton("Make the collage", QDialogButtonBox.ButtonRole.ActionRole)
        self.make.setDefault(True)
        self.make.clicked.connect(self._make)

    def _make(self) -> None:
        size = (self.down.value(), self.across.value())
        job = (Composer.collage, self._photos, size, self.photos.value(), next(self._seeds))
        if made := compose(self._session, "Making the collage", *job):
            self.show_made(made)
            self.make.setText("Shuffle")
