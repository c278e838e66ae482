"""A bar for each class: how well a model does on photos that it has not seen."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from scenebrush_labeler.panels.job import JobButton
from scenebrush_labeler.panels.parts import Index, Panel, prepare_list, text_label
from scenebrush_labeler.state.advisor import Advisor
from scenebrush_labeler.state.session import Session

BAR = Qt.ItemDataRole.UserRole
BAR_HEIGHT = 18


class BarDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, BAR_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        (red, green, blue), share = index.data(BAR)
        row = QRectF(option.rect).adjusted(0, 1, 0, -1)
        painter.fillRect(row.adjusted(0, 0, (share - 1) * row.width(), 0), QColor(red, green, blue, 130))
        painter.setPen(option.palette.text().color())
        text, middle = option.rect.adjusted(4, 0, -4, 0), Qt.AlignmentFlag.AlignVCenter
        name = option.fontMetrics.elidedText(index.data(), Qt.TextElideMode.ElideRight, text.width() - 40)
        painter.drawText(text, middle, name)
        painter.drawText(text, middle | Qt.AlignmentFlag.AlignRight, f"{share:.0%}")


class QualityPanel(Panel):
    def __init__(self, session: Session, advisor: Advisor, actions: Mapping[str, QAction]) -> None:
        super().__init__("Quality", heading=False)
        self._session = session
        self._advisor = advisor
        self.summary = text_label(wrap=True)
        self.bars = QListWidget()
        prepare_list(self.bars, "IoU of each class")
        self.bars.setItemDelegate(BarDelegate(self.bars))
        self.bars.setMinimumHeight(3 * BAR_HEIGHT)
        self.column.addWidget(self.summary)
        self.column.addWidget(self.bars, 1)
        self.column.addWidget(JobButton(session.learning, actions["measure"], actions["cancel"]))
        for signal in (advisor.measured, session.classes_changed):
            signal.connect(self._plot)
        session.learning.changed.connect(self._summarise)
        self._plot()

    def _plot(self) -> None:
        """The weakest class comes first, as that is where labels help most."""
        ious = self._advisor.quality.ious if self._advisor.quality else {}
        self.bars.clear()
        measured = (each for each in self._session.classes if each.key in ious)
        for each in sorted(measured, key=lambda each: ious[each.key]):
            item = QListWidgetItem(each.name, self.bars)
            item.setData(BAR, (each.colour, ious[each.key]))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, f"{ious[each.key]:.0%}")
        self._summarise()

    def _summarise(self) -> None:
        quality = self._advisor.quality
        if quality is None:
            self.summary.setText("Train on three quarters of the labelled photos, and judge on the rest.")
            return
        stale = "" if quality.masks == self._session.learning.masks else "Out of date. "
        total = quality.held_out + quality.trained_on
        self.summary.setText(
            f"{stale}{quality.accuracy:.0%} of pixels right on {quality.held_out:,} of {total:,} photos "
            "held out. IoU:"
        )
