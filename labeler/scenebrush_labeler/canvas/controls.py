"""The mouse and held keys on the canvas: moving the view, and driving the current tool."""

import math

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QNativeGestureEvent, QWheelEvent

from scenebrush_labeler.canvas import marks
from scenebrush_labeler.canvas.canvas import Canvas
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.tools.tool import Pointer, Tool
from scenebrush_labeler.tools.toolbox import Toolbox

NOTCH = 120
ZOOM_STEP = 1.25
Button, Modifier = Qt.MouseButton, Qt.KeyboardModifier


class Controls(QObject):
    hovered = Signal(object)
    """The photo's pixel (x, y) under the cursor, or None."""
    escaped = Signal()

    def __init__(self, canvas: Canvas, session: Session, toolbox: Toolbox) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._session = session
        self._toolbox = toolbox
        self._position: QPointF | None = None
        self._held = Button.NoButton
        self._dragging: Tool | None = None
        self._panning = False
        self._space = False
        self._shift = False
        self._wheel = 0
        canvas.setMouseTracking(True)
        canvas.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        canvas.installEventFilter(self)
        for signal in (toolbox.changed, session.library.photo_changed):
            signal.connect(self._end_drag)
        for signal in (
            canvas.view_changed,
            session.labels_changed,
            toolbox.size_changed,
            toolbox.outline_changed,
        ):
            signal.connect(self._show_cursor)
        session.previews.busy_changed.connect(self._shape_cursor)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if isinstance(event, QMouseEvent):
            self._mouse(event)
        elif isinstance(event, QWheelEvent):
            self._scroll(event)
        elif isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self._canvas.zoom(1 + event.value(), event.position())
        elif isinstance(event, QKeyEvent) and kind != QEvent.Type.ShortcutOverride:
            return self._key(event)
        elif kind == QEvent.Type.Leave:
            self._position = None
            self._show_cursor()
        elif kind == QEvent.Type.FocusOut:
            self._space = False
            self._canvas.set_bare(False)
            self._end_drag()
        return False

    def _mouse(self, event: QMouseEvent) -> None:
        last, self._position = self._position, event.position()
        self._shift = bool(event.modifiers() & Modifier.ShiftModifier)
        if event.type() == QEvent.Type.MouseMove:
            if self._panning and last is not None:
                self._canvas.pan(event.position() - last)
            elif self._dragging:
                self._canvas.redraw(self._dragging.move(self._pointer(event.position())))
        elif event.type() == QEvent.Type.MouseButtonRelease:
            if event.button() == self._held:
                self._end_drag()
        elif not (self._panning or self._dragging):  # the second press of a double click counts too
            self._press(event)
        self._show_cursor()

    def _press(self, event: QMouseEvent) -> None:
        self._held = event.button()
        pointer = self._pointer(event.position())
        photo = self._session.photo
        if photo is None:
            return
        if self._held == Button.MiddleButton or self._space:
            self._panning = True
        elif event.modifiers() & Modifier.AltModifier:
            self._toolbox.picker.press(photo, pointer, self._held)
        elif event.modifiers() & Modifier.ControlModifier:
            if click := self._canvas.click_at(event.position()):
                self._session.remove_click(click.x, click.y)
        else:
            self._canvas.show_doubt(None)
            self._dragging = self._toolbox.tool
            self._canvas.redraw(self._dragging.press(photo, pointer, self._held))
            self._toolbox.outline_changed.emit()

    def _end_drag(self) -> None:
        tool, self._dragging, self._panning = self._dragging, None, False
        if tool:
            self._canvas.redraw(tool.release(self._canvas.viewport.visible))
        self._show_cursor()

    def _scroll(self, event: QWheelEvent) -> None:
        turn = event.angleDelta().y()
        if event.modifiers() & Modifier.ShiftModifier:
            self._wheel += turn or event.angleDelta().x()  # some systems make Shift+wheel horizontal
            notches = math.trunc(self._wheel / NOTCH)
            self._wheel -= notches * NOTCH
            self._toolbox.step_size(notches)
        else:
            self._canvas.zoom(ZOOM_STEP ** (turn / NOTCH), event.position())

    def _key(self, event: QKeyEvent) -> bool:
        if event.key() not in (Qt.Key.Key_Tab, Qt.Key.Key_Space, Qt.Key.Key_Escape):
            return False
        down = event.type() == QEvent.Type.KeyPress
        if event.isAutoRepeat():
            pass
        elif event.key() == Qt.Key.Key_Tab:
            self._canvas.set_bare(down)
        elif event.key() == Qt.Key.Key_Space:
            self._space = down
            self._show_cursor()
        else:
            self._canvas.show_doubt(None)
            self._toolbox.cancel()
            self._session.selection.clear()
            self.escaped.emit()
        return True

    def _pointer(self, position: QPointF) -> Pointer:
        canvas = self._canvas
        reach = marks.CLICK_RADIUS * canvas.devicePixelRatioF() / canvas.viewport.scale
        return Pointer(*canvas.to_photo(position), canvas.viewport.visible, reach, self._shift)

    def _shape_cursor(self) -> None:
        shapes = Qt.CursorShape
        if self._panning or self._space:
            shape = shapes.ClosedHandCursor if self._panning else shapes.OpenHandCursor
        elif self._session.previews.slow:
            shape = shapes.BusyCursor
        else:
            shape = shapes.CrossCursor if self._session.photo else shapes.ArrowCursor
        self._canvas.setCursor(shape)

    def _show_cursor(self) -> None:
        canvas, tool = self._canvas, self._toolbox.tool
        moving = self._panning or self._space
        self._shape_cursor()
        photo = self._session.photo
        shown = photo and photo.shape == canvas.viewport.shape  # others may hear of a new photo first
        pointer = self._pointer(self._position) if shown and self._position is not None else None
        outlined = pointer and tool.size and not moving
        canvas.show_outline(pointer.brush_centre(tool.size) if pointer and outlined else None, tool.size)
        canvas.show_corners(
            [*tool.corners, pointer.pixel] if tool.corners and pointer else list(tool.corners)
        )
        pixel = pointer.pixel if pointer and pointer.on_photo else None
        self._toolbox.hover(pixel)
        self.hovered.emit(pixel)
