"""The strip of thumbnails, with each photo's state."""

import html
from collections.abc import Mapping

import qtawesome
from PySide6.QtCore import QEvent, QModelIndex, QRect, QRectF, QSize, QStringListModel, Qt
from PySide6.QtGui import QAction, QColor, QHelpEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
)

from scenebrush.projects import Review
from scenebrush_labeler.panels.parts import (
    Index,
    Panel,
    action_button,
    for_mouse,
    prepare_list,
    side_by_side,
    text_label,
)
from scenebrush_labeler.state.advisor import Advisor
from scenebrush_labeler.state.queue import FILTERS, TAGGED, Order
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.state.tags import tag_names

CELL = QSize(84, 80)
NAME_HEIGHT = 18
HAS_MASK = ("mdi6.check-circle-outline", "#56657a", "Came with a mask")
FLAGGED = ("mdi6.flag", "#e5484d", "Flagged")
REVIEWS = {
    Review.IN_PROGRESS: ("mdi6.circle-slice-4", "#e8960c", "In progress"),
    Review.DONE: ("mdi6.check-circle", "#2e9e4f", "Done"),
}


class PhotoDelegate(QStyledItemDelegate):
    """Only the photos on screen are painted, so only their thumbnails are made."""

    def __init__(self, session: Session, parent: QListView) -> None:
        super().__init__(parent)
        self._session = session
        badges = (HAS_MASK, FLAGGED, *REVIEWS.values())
        self._icons = {name: qtawesome.icon(name, color=colour) for name, colour, _ in badges}

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return CELL

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        session, number = self._session, self._session.queue.rows[index.row()]
        selected = option.state & QStyle.StateFlag.State_Selected
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if selected:
            painter.fillRect(option.rect, option.palette.highlight())
        frame = option.rect.adjusted(3, 3, -3, -NAME_HEIGHT)
        painter.fillRect(frame, QColor(128, 128, 128, 50))
        if (image := session.thumbnails.get(session.library.photos[number])) and not image.isNull():
            part = QRectF(
                0, 0, *frame.size().scaled(image.size(), Qt.AspectRatioMode.KeepAspectRatio).toTuple()
            )
            part.moveCenter(QRectF(image.rect()).center())
            painter.drawImage(QRectF(frame), image, part)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor("white"))
        for place, (name, _, _) in enumerate(self._badges(number)):
            badge = QRect(frame.right() - 18 - 19 * place, frame.top() + 2, 17, 17)
            painter.drawEllipse(badge)
            self._icons[name].paint(painter, badge)
        font = option.font
        font.setPointSizeF(0.85 * font.pointSizeF())
        painter.setFont(font)
        self._paint_tag(painter, frame, *session.library.tag_of(number))
        painter.setPen((option.palette.highlightedText() if selected else option.palette.text()).color())
        stem = session.library.photos[number].stem
        stem = painter.fontMetrics().elidedText(stem, Qt.TextElideMode.ElideMiddle, frame.width())
        painter.drawText(
            option.rect.adjusted(0, frame.height() + 3, 0, 0), Qt.AlignmentFlag.AlignCenter, stem
        )
        painter.restore()

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        if not (index.isValid() and event.type() == QEvent.Type.ToolTip):
            return False
        states = [text for _, _, text in self._badges(self._session.queue.rows[index.row()])]
        text = f"{index.data()}\n{', '.join(states) or 'Untouched'}"
        QToolTip.showText(event.globalPos(), f"<p style='white-space: pre'>{html.escape(text)}</p>", view)
        return True

    def _paint_tag(self, painter: QPainter, frame: QRect, tag: str, suggested: bool) -> None:
        if tag:
            band = frame.adjusted(0, frame.height() - NAME_HEIGHT + 3, 0, 0)
            painter.fillRect(band, QColor(255, 255, 255, 200) if suggested else QColor(0, 0, 0, 190))
            painter.setPen(QColor("black" if suggested else "white"))
            text = painter.fontMetrics().elidedText(
                tag + "?" * suggested, Qt.TextElideMode.ElideMiddle, band.width()
            )
            painter.drawText(band, Qt.AlignmentFlag.AlignCenter, text)

    def _badges(self, number: int) -> list[tuple[str, str, str]]:
        library = self._session.library
        state = REVIEWS.get(library.review(library.photos[number]))
        badges = [state] if state else [HAS_MASK] if library.is_finished(number) else []
        return [*badges, FLAGGED] if library.is_flagged(number) else badges


class PhotosPanel(Panel):
    def __init__(self, session: Session, advisor: Advisor, actions: Mapping[str, QAction]) -> None:
        super().__init__("Photos")
        self._session = session
        self._advisor = advisor
        self._model = QStringListModel()
        self.filter, self.order = _choice("Show", list(FILTERS)), _choice("Order", list(Order))
        self.list = QListView(isWrapping=True, flow=QListView.Flow.LeftToRight)
        prepare_list(self.list, "Photos")
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setItemDelegate(PhotoDelegate(session, self.list))
        self.list.setModel(self._model)
        self.count = text_label(wrap=True)
        footer = side_by_side(self.count, action_button(actions["next_unfinished"], text=False))
        tags = side_by_side(action_button(actions["tag"]), action_button(actions["suggest_tags"]))
        for widget in (self.filter, self.order, self.list, tags, footer):
            self.column.addWidget(widget)
        self.filter.textActivated.connect(session.queue.set_filter)
        self.order.textActivated.connect(self._sort)
        self.list.pressed.connect(self._chosen)
        self.list.verticalScrollBar().valueChanged.connect(self._scrolled)
        session.queue.changed.connect(self._fill)
        session.library.selected.connect(self._show_selection)
        session.library.reviews_changed.connect(self._show_states)
        session.library.tags_changed.connect(self._list_filters)
        session.thumbnails.arrived.connect(self.list.viewport().update)

    def _chosen(self, index: QModelIndex) -> None:
        if index.row() != self._session.queue.row:
            self._session.library.select(self._session.queue.rows[index.row()])

    def _sort(self, order: str) -> None:
        """The box shows the order of the strip, so it changes only once the sorting is done."""
        self.order.setCurrentText(self._session.queue.order)
        self._advisor.sort(Order(order))

    def _scrolled(self) -> None:
        self._session.thumbnails.drop_waiting()
        self.list.viewport().update()

    def _fill(self) -> None:
        queue, photos = self._session.queue, self._session.library.photos
        self._model.setStringList([photos[index].name for index in queue.rows])
        self._list_filters()
        self.order.setCurrentText(queue.order)
        if queue.order is Order.NAME:
            self._show_selection()
        self._show_states()

    def _list_filters(self) -> None:
        chosen, tags = self._session.queue.filter, tag_names(self._session.project)
        self.filter.clear()
        self.filter.addItems(list(dict.fromkeys([*FILTERS, *(TAGGED + tag for tag in tags), chosen])))
        self.filter.setCurrentText(chosen)
        self.list.viewport().update()

    def _show_selection(self) -> None:
        self.list.setCurrentIndex(self._model.index(self._session.queue.row))

    def _show_states(self) -> None:
        library = self._session.library
        corrected = {photo for photo, review in library.reviews.items() if review is not Review.UNTOUCHED}
        done = list(library.reviews.values()).count(Review.DONE) + len(library.labelled - corrected)
        none = "" if self._session.queue.rows else "None to show. "
        self.count.setText(f"{none}{done:,} of {len(library.photos):,} done")
        self.list.viewport().update()


def _choice(name: str, items: list[str]) -> QComboBox:
    box = for_mouse(QComboBox(), name)
    box.setToolTip(name)
    box.addItems(items)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box
