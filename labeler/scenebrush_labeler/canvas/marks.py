"""What is drawn over the labels. Each has a light and a dark part, so that it shows on any photo."""

from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from scenebrush_labeler.qt_images import as_qimage

CLICK_RADIUS = 6.0
SHADOW = QColor(0, 0, 0, 150)
LIGHT = QColor("white")


def draw_click(painter: QPainter, centre: QPointF, colour: QColor, rejected: bool) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    for fill, radius in ((SHADOW, CLICK_RADIUS + 1), (LIGHT, CLICK_RADIUS)):
        painter.setBrush(fill)
        painter.drawEllipse(centre, radius, radius)
    if rejected:
        painter.setPen(QPen(QColor("#d11"), 2))
        for arm in (QPointF(2.5, 2.5), QPointF(2.5, -2.5)):
            painter.drawLine(QLineF(centre - arm, centre + arm))
    else:
        painter.setBrush(colour)
        painter.drawEllipse(centre, CLICK_RADIUS - 2, CLICK_RADIUS - 2)


def draw_brush(painter: QPainter, centre: QPointF, radius: float) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, width in ((SHADOW, 3.0), (LIGHT, 1.0)):
        painter.setPen(QPen(colour, width))
        painter.drawEllipse(centre, radius, radius)


def draw_outline(painter: QPainter, outline: QPolygonF) -> None:
    """An open outline, with a ring where it began."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, width in ((SHADOW, 3.0), (LIGHT, 1.0)):
        painter.setPen(QPen(colour, width))
        painter.drawPolyline(outline)
        painter.drawEllipse(outline.at(0), CLICK_RADIUS - 1, CLICK_RADIUS - 1)


def draw_trail(painter: QPainter, trail: QPolygonF, width: float) -> None:
    """Where a brush of `width` has been."""
    caps = (Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)
    painter.setPen(QPen(QColor(255, 255, 255, 110), width, *caps))
    painter.drawPolyline(trail)


def draw_search_map(painter: QPainter, photo: QRectF, pixels: NDArray) -> None:
    """It reaches half a photo beyond each side."""
    across, down = photo.width() / 2, photo.height() / 2
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(photo.adjusted(-across, -down, across, down), as_qimage(pixels))


def draw_spotlight(painter: QPainter, photo: QRectF, region: QRectF) -> None:
    """Dim the photo outside `region`."""
    frame, outside = QPainterPath(), QPainterPath()
    frame.addRoundedRect(region, 6, 6)
    outside.addRect(photo)
    painter.fillPath(outside.subtracted(frame), QColor(0, 0, 0, 110))
    painter.strokePath(frame, QPen(LIGHT, 2))
