"""The view and the brush, to the pixel."""

import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from scenebrush import Box
from scenebrush_labeler.footprint import Footprint
from scenebrush_labeler.tools.stroke import Stroke


def turn_wheel(user, position, modifier=Qt.KeyboardModifier.NoModifier):
    phase = Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(
        position, position, QPoint(), QPoint(0, 120), Qt.MouseButton.NoButton, modifier, phase, False
    )
    QApplication.sendEvent(user.canvas, event)


@pytest.mark.parametrize("screen_scale", [1, 1.5, 2])
def test_a_one_pixel_brush_hits_the_pixel_under_the_cursor(user, folder, monkeypatch, screen_scale):
    user.start(folder)
    user.key("l")
    monkeypatch.setattr(user.canvas, "devicePixelRatioF", lambda: screen_scale)
    user.canvas.grab()
    user.window.toolbox.set_size(1)
    viewport, evidence = user.canvas.viewport, user.session.photo.work.evidence
    for zoom in (0.25, 1, 3.3, 16):
        user.canvas.fit()
        user.canvas.zoom(zoom / viewport.scale)
        assert viewport.scale == pytest.approx(zoom)
        device = QPointF(viewport.width // 2 + 7, viewport.height // 2 - 5)
        x = int(60 + (device.x() + 0.5 - viewport.width / 2) / zoom)
        y = int(40 + (device.y() + 0.5 - viewport.height / 2) / zoom)
        for tool, expected in (("b", [[y, x]]), ("e", [])):
            user.key(tool)
            user.mouse(QEvent.Type.MouseButtonPress, device / screen_scale)
            user.mouse(QEvent.Type.MouseButtonRelease, device / screen_scale)
            assert np.argwhere(evidence.truth() != 255).tolist() == expected


@pytest.mark.parametrize("size", [1, 2, 3, 8])
def test_a_stroke_is_as_wide_as_the_brush_and_clipped_at_the_edge(size):
    centre = 20 + size % 2 / 2
    stroke = Stroke((40, 300), 0, (-50, centre), lambda where, box: where)
    stroke.extend((280, centre), size)
    assert set(stroke.where[:, :275].sum(axis=0)) == {size} and not stroke.where[:, 290:].any()
    footprint = stroke.footprint()
    assert footprint.unpacked().sum() == stroke.where.sum()


@given(st.integers(1, 300), st.integers(1, 700), st.integers(0, 12), st.integers(0, 99))
def test_a_footprint_keeps_exactly_its_pixels(height, width, count, seed):
    dice, where = np.random.default_rng(seed), np.zeros((height, width), bool)
    where[dice.integers(height, size=count), dice.integers(width, size=count)] = True
    footprint = Footprint.of(where, Box.whole(where.shape).moved(5, 3))
    assert np.array_equal(footprint.unpacked(), where) and len(footprint.bits) <= count


def test_labels_are_drawn_over_their_pixels_and_tab_hides_them(user, folder, qtbot):
    user.start(folder)
    user.key("l")
    bare = user.colour_at(30, 60)
    assert np.allclose(bare, user.session.photo.pyramid[0][60, 30], atol=1)
    user.paint(2, (10, 60), (50, 60))
    red, green, _ = user.colour_at(30, 60)
    assert red > 180 and green < 60
    qtbot.keyPress(user.canvas, Qt.Key.Key_Tab)
    assert user.colour_at(30, 60) == bare
    qtbot.keyRelease(user.canvas, Qt.Key.Key_Tab)
    assert user.colour_at(30, 60) != bare


def test_the_wheel_zooms_at_the_cursor_and_dragging_pans(user, folder, qtbot):
    user.start(folder)
    canvas, cursor = user.canvas, QPointF(200, 150)
    scale, under = canvas.viewport.scale, canvas.to_photo(cursor)
    turn_wheel(user, cursor)
    assert canvas.viewport.scale > scale and canvas.to_photo(cursor) == pytest.approx(under)

    target = canvas.to_widget(50.5, 45.5)
    qtbot.keyPress(canvas, Qt.Key.Key_Space)
    user.drag((40, 40), (50, 45))
    qtbot.keyRelease(canvas, Qt.Key.Key_Space)
    assert (canvas.to_widget(40.5, 40.5) - target).manhattanLength() < 0.01
    assert not user.session.photo.history.done

    user.key("f", Qt.KeyboardModifier.ControlModifier)
    assert canvas.viewport.scale == scale


def test_keys_size_the_brush_and_alt_click_picks_a_class(user, folder):
    user.start(folder)
    user.key("l")
    user.window.toolbox.set_size(8)
    user.key("]")
    turn_wheel(user, QPointF(200, 150), Qt.KeyboardModifier.ShiftModifier)
    assert user.window.toolbox.size == 16
    user.paint(2, (30, 60))
    user.click(30, 60, 0, modifier=Qt.KeyboardModifier.AltModifier)
    assert user.window.classes_panel.list.currentItem().text() == "red"


def test_the_cursor_may_rest_where_the_next_photo_has_no_pixel(user, folder):
    PIL.Image.new("RGB", (10, 10)).save(folder / "b.png")
    user.start(folder)
    user.mouse(QEvent.Type.MouseMove, user.canvas.to_widget(110, 70), Qt.MouseButton.NoButton)
    user.key("d")
    user.wait()
    assert user.session.photo.shape == (10, 10) and not user.window.status.under.text()
