"""The widget that draws the photo, its labels and the marks over them."""

import math
from collections.abc import Iterable
from pathlib import Path

from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPolygonF, QResizeEvent
from PySide6.QtWidgets import QWidget

from scenebrush.arrays import Box
from scenebrush.evidence import Click
from scenebrush.images.pixels import strips
from scenebrush_labeler.canvas import marks
from scenebrush_labeler.canvas.composition import Composition
from scenebrush_labeler.canvas.pacing import Pacer
from scenebrush_labeler.canvas.viewport import Viewport
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.tools.toolbox import Toolbox

BACKDROP = QColor("#26282c")


class Canvas(QWidget):
    view_changed = Signal()

    def __init__(self, session: Session, toolbox: Toolbox) -> None:
        super().__init__(accessibleName="Photo")
        self.viewport = Viewport()
        self.pacer = Pacer(self, self.viewport)
        self._session = session
        self._toolbox = toolbox
        self._picture = Composition(session, toolbox)
        self._shown: Path | None = None
        self._corners: list[tuple[int, int]] = []
        self._search_map: NDArray | None = None
        self._doubt: Box | None = None
        self._clicks: list[Click] = []
        self._outline: QRectF | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(320, 240)
        session.project_changed.connect(self._show_photo)
        session.library.photo_changed.connect(self._show_photo)
        self._picture.changed.connect(self.pacer.redraw)
        self.view_changed.connect(self._share_view)
        session.previews.arrived.connect(self._follow_slider)
        session.corrector.beliefs_changed.connect(self._show_beliefs)
        session.labels_changed.connect(self._show_change)

    def set_bare(self, bare: bool) -> None:
        self._picture.bare = bare
        self.pacer.redraw()

    def show_search_map(self, pixels: NDArray | None) -> None:
        self._search_map = pixels
        self.pacer.redraw()

    def show_doubt(self, box: Box | None) -> None:
        if box != self._doubt:
            self._doubt = box
            if box:
                self.viewport.reveal(box)
            self._moved()

    def show_outline(self, centre: tuple[float, float] | None, size: int = 0) -> None:
        """Show a brush of `size` photo pixels at a point of the photo, or none."""
        old, self._outline = self._outline, None
        if centre:
            corner = QPointF(size / 2, size / 2) * self.viewport.scale / self.devicePixelRatioF()
            self._outline = QRectF(self.to_widget(*centre) - corner, self.to_widget(*centre) + corner)
        for outline in filter(None, (old, self._outline)):
            self._redraw(outline, 3)

    def show_corners(self, corners: list[tuple[int, int]]) -> None:
        """Show an unfinished outline through these pixels. Only the lines that differ are redrawn."""
        old, self._corners = self._corners, corners
        same = next((at for at, (a, b) in enumerate(zip(old, corners, strict=False)) if a != b), None)
        start = max((min(len(old), len(corners)) if same is None else same) - 1, 0)
        if old != corners:
            margin = marks.CLICK_RADIUS + 3 + self._brush_width / 2
            self._redraw(self._polygon(old[start:] + corners[start:]).boundingRect(), margin)

    def fit(self, room: float | None = None) -> None:
        """`room` is how many times the photo's size is to fit, from now on."""
        self.viewport.room = room or self.viewport.room
        self.viewport.fit()
        self._moved()

    def zoom_to(self, scale: float) -> None:
        self.zoom(scale / self.viewport.scale)

    def zoom(self, factor: float, at: QPointF | None = None) -> None:
        middle = (self.viewport.width / 2, self.viewport.height / 2)
        self.viewport.zoom(factor, *(middle if at is None else self._to_device(at)))
        self._moved()

    def pan(self, shift: QPointF) -> None:
        self.viewport.pan(shift.x() * self.devicePixelRatioF(), shift.y() * self.devicePixelRatioF())
        self._moved()

    def to_photo(self, position: QPointF) -> tuple[float, float]:
        return self.viewport.to_photo(*self._to_device(position))

    def to_widget(self, x: float, y: float) -> QPointF:
        return QPointF(*self.viewport.to_screen(x, y)) / self.devicePixelRatioF()

    def click_at(self, position: QPointF) -> Click | None:
        """The click whose mark is nearest under `position`."""

        def distance(click: Click) -> float:
            offset = self._mark(click) - position
            return math.hypot(offset.x(), offset.y())

        nearest = min(self._clicks, key=distance, default=None)
        return nearest if nearest and distance(nearest) <= marks.CLICK_RADIUS + 3 else None

    def redraw(self, box: Box | None) -> None:
        if box:
            self._redraw(self._to_rect(box), 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._measure()
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), BACKDROP)
            if self._session.photo is None:
                painter.setPen(QColor("#c8cacf"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(60, 0, -60, 0), flags, self._placeholder())
                return
            self._paint_pixels(painter, event.rect())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_marks(painter)

    def _paint_pixels(self, painter: QPainter, rect: QRect) -> None:
        photo, step = self._session.photo, self.pacer.step
        assert photo
        viewport, ratio = self.viewport.coarser(step), self.devicePixelRatioF() / step
        sides = (rect.left(), rect.top(), rect.right() + 1, rect.bottom() + 1)
        area = Box(*(round(side * ratio) for side in sides)).grown(1)
        area = area.clipped(viewport.screen_box(Box.whole(photo.shape)))
        if not all(area.shape):
            return
        for rows in strips(*area.shape):
            band = area._replace(top=area.top + rows.start, bottom=area.top + rows.stop)
            place = QRectF(QPointF(band.left, band.top) / ratio, QPointF(band.right, band.bottom) / ratio)
            painter.drawImage(place, self._picture.picture(photo, viewport, band, ratio))

    def _paint_marks(self, painter: QPainter) -> None:
        whole = self._to_rect(Box.whole(self.viewport.shape))
        if self._search_map is not None and not self._picture.bare:
            marks.draw_search_map(painter, whole, self._search_map)
        for cut in self._session.selection.cuts:
            marks.draw_outline(painter, self._polygon(cut.points))
        if self._picture.shows_labels:
            for click in self._clicks if self._session.layers.look.truth else ():
                colour = QColor(*self._session.classes[click.label].colour)
                marks.draw_click(painter, self._mark(click), colour, click.rejected)
            if self._doubt:
                marks.draw_spotlight(painter, whole, self._to_rect(self._doubt))
        if self._corners and self._brush_width:
            marks.draw_trail(painter, self._polygon(self._corners), self._brush_width)
        elif self._corners:
            marks.draw_outline(painter, self._polygon(self._corners))
        if self._outline:
            marks.draw_brush(painter, self._outline.center(), self._outline.width() / 2)

    @property
    def _brush_width(self) -> float:
        return self._toolbox.tool.size * self.viewport.scale / self.devicePixelRatioF()

    def _share_view(self) -> None:
        viewport = self.viewport
        self._session.previews.look_at(
            viewport.visible, viewport.scale, viewport.fit_scale, viewport.draft_step
        )

    def _placeholder(self) -> str:
        library = self._session.library
        if library.loading:
            return ""
        return library.problem or "Open a folder of photos with Ctrl+O, or drop one here."

    def _show_photo(self) -> None:
        photo = self._session.photo
        self._doubt = None
        self._clicks = list(photo.work.evidence.clicks) if photo else []
        if photo and (photo.path, photo.shape) != (self._shown, self.viewport.shape):
            self._shown, self.viewport.shape = photo.path, photo.shape
            self.viewport.fit()
        self._moved()

    def _show_beliefs(self) -> None:
        if self._session.layers.look.uncertainty:
            self.pacer.redraw()

    def _show_change(self, box: Box | None) -> None:
        assert self._session.photo
        earlier, self._clicks = self._clicks, list(self._session.photo.work.evidence.clicks)
        for click in set(earlier) ^ set(self._clicks):
            self._redraw(QRectF(self._mark(click), self._mark(click)), marks.CLICK_RADIUS + 3)
        self.redraw(box)

    def _measure(self) -> None:
        """Also run before painting, since moving to another screen changes the device pixels."""
        size = self.size() * self.devicePixelRatioF()
        if (size.width(), size.height()) != (self.viewport.width, self.viewport.height):
            self.viewport.resize(size.width(), size.height())
            self.view_changed.emit()

    def _follow_slider(self) -> None:
        if self._session.previews.drafting:
            self.pacer.draft()

    def _moved(self) -> None:
        self.pacer.draft()
        self.view_changed.emit()

    def _redraw(self, rect: QRectF, margin: float) -> None:
        self.pacer.redraw(rect.adjusted(-margin, -margin, margin, margin).toAlignedRect())

    def _to_device(self, position: QPointF) -> tuple[float, float]:
        """The centre of the device pixel at a widget position."""
        device = position * self.devicePixelRatioF()
        return math.floor(device.x() + 0.01) + 0.5, math.floor(device.y() + 0.01) + 0.5

    def _to_rect(self, box: Box) -> QRectF:
        return QRectF(self.to_widget(box.left, box.top), self.to_widget(box.right, box.bottom))

    def _polygon(self, pixels: Iterable[tuple[float, float]]) -> QPolygonF:
        return QPolygonF([self.to_widget(x + 0.5, y + 0.5) for x, y in pixels])

    def _mark(self, click: Click) -> QPointF:
        return self.to_widget(click.x + 0.5, click.y + 0.5)
