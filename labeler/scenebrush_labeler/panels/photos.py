"""The project's photos and their states."""

from typing import Any

import qtawesome
from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QListView

from scenebrush.projects import Review
from scenebrush_labeler.panels.parts import Panel, prepare_list, text_label
from scenebrush_labeler.state.library import Library
from scenebrush_labeler.state.session import Session

Index = QModelIndex | QPersistentModelIndex
HAS_MASK = None
STATES = {
    Review.UNTOUCHED: ("mdi6.circle-outline", "#9a9da3", "Not labelled"),
    HAS_MASK: ("mdi6.circle-slice-8", "#8492a6", "Has a mask"),
    Review.IN_PROGRESS: ("mdi6.circle-slice-4", "#e8960c", "Corrected, not accepted"),
    Review.DONE: ("mdi6.check-circle", "#2e9e4f", "Accepted"),
}


class PhotoList(QAbstractListModel):
    """Makes only the rows on screen, so that a folder may hold any number of photos."""

    def __init__(self, library: Library) -> None:
        super().__init__()
        self._library = library
        self._icons = {
            state: qtawesome.icon(name, color=colour) for state, (name, colour, _) in STATES.items()
        }

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._library.photos)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if self._library.project is None:
            return None
        photo = self._library.photos[index.row()]
        state: Review | None = self._library.review(photo)
        if state is Review.UNTOUCHED and photo in self._library.labelled:
            state = HAS_MASK
        if role == Qt.ItemDataRole.DisplayRole:
            return self._library.project.dataset.name_of(photo)
        if role == Qt.ItemDataRole.DecorationRole:
            return self._icons[state]
        return STATES[state][2] if role == Qt.ItemDataRole.ToolTipRole else None


class PhotosPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__("Photos")
        self._library = library = session.library
        self._model = PhotoList(library)
        self.list = QListView()
        prepare_list(self.list, "Photos")
        self.list.setModel(self._model)
        self._count = text_label()
        self.column.addWidget(self.list)
        self.column.addWidget(self._count)
        self.list.selectionModel().currentChanged.connect(self._chosen)
        session.project_changed.connect(self._reset)
        library.selected.connect(lambda: self.list.setCurrentIndex(self._model.index(library.index)))
        library.reviews_changed.connect(self._show_states)

    def _chosen(self, index: QModelIndex) -> None:
        if index.row() != self._library.index:
            self._library.select(index.row())

    def _reset(self) -> None:
        self._model.beginResetModel()
        self._model.endResetModel()
        self._show_states()

    def _show_states(self) -> None:
        done = list(self._library.reviews.values()).count(Review.DONE)
        self._count.setText(f"{done:,} of {len(self._library.photos):,} accepted")
        self.list.viewport().update()
