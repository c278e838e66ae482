"""A large screen is drawn coarsely and in pieces, and must end up as if it were drawn in one go."""

from itertools import product

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRect
from PySide6.QtGui import QImage

from scenebrush import Box
from scenebrush.edits import Target
from scenebrush_labeler.canvas.render import sample
from scenebrush_labeler.state.previews import WHOLE


@pytest.fixture
def large(user, folder, monkeypatch):
    monkeypatch.setattr("scenebrush_labeler.canvas.viewport.DRAFT_PIXELS", 60_000)
    user.start(folder)
    user.key("l")
    assert user.canvas.viewport.draft_step == 3
    return user


def pixels(pixmap):
    image = pixmap.toImage().convertedTo(QImage.Format.Format_RGB32)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def at_rest(user):
    """What the window has really drawn."""
    user.wait()
    pacer, window = user.canvas.pacer, user.window
    user.qtbot.waitUntil(lambda: pacer.step == 1 and not pacer.behind and user.session.previews.settled)
    user.qtbot.wait(20)
    place = QRect(user.canvas.mapTo(window, QPoint()), user.canvas.size())
    return pixels(window.screen().grabWindow(window.winId()).copy(place))


def test_nothing_stays_coarse_or_out_of_date(large):
    canvas, shown = large.canvas, at_rest(large)
    for change in (
        lambda: large.window.commands["fill_rest"].trigger(),
        lambda: canvas.zoom(1.7),
        lambda: canvas.pan(QPointF(31, -17)),
        lambda: canvas.set_bare(True),
        lambda: canvas.set_bare(False),
        large.undo,
        lambda: large.key("d"),
    ):
        change()
        before, shown = shown, at_rest(large)
        assert np.abs(shown - before).max() > 10
        assert np.abs(shown - pixels(canvas.grab())).max() <= 1


def test_a_draft_shows_the_same_view(large):
    large.canvas.zoom(1.3)
    large.canvas.pan(QPointF(40, 25))
    draft = pixels(large.canvas.grab())
    assert np.array_equal(draft[:300:3], draft[2:300:3])  # a notice lies further down
    sharp, shifts = at_rest(large), list(product((-3, 0, 3), repeat=2))
    errors = {shift: np.square(np.roll(draft, shift, (0, 1)) - sharp)[9:500, 9:-9].mean() for shift in shifts}
    assert min(errors, key=errors.get) == (0, 0)


def test_strips_leave_no_seam(large, monkeypatch):
    large.paint(2, (10, 10), (110, 70))
    at_rest(large)
    grabs = []
    for size in (5000, 10**9):
        monkeypatch.setattr("scenebrush.images.pixels._STRIP_PIXELS", size)
        grabs.append(pixels(large.canvas.grab()))
    assert np.abs(grabs[0] - grabs[1]).max() <= 1


def test_a_dragged_slider_ends_in_a_sharp_preview(large):
    session, widths = large.session, []
    large.window.commands["fill_rest"].trigger()
    large.key("q")
    session.editing.add("exposure", Target.of(session.classes, [session.label]))
    session.editing.select(0)
    at_rest(large)
    session.previews.look_at(Box.whole((80, 120)), 1, 1, 3)
    session.previews.arrived.connect(lambda: widths.append(session.previews.pictures[WHOLE].pixels.shape[1]))
    for position in (50, 60, 70):
        large.window.edits_panel.sliders.sliders["stops"].setSliderPosition(position)
    shown = at_rest(large)
    assert min(widths) == 40 and widths[-1] == 120
    assert np.abs(shown - pixels(large.canvas.grab())).max() <= 1


@pytest.mark.parametrize("values", [1, 2, 200])
def test_sampling_agrees_with_indexing(values):
    rng = np.random.default_rng(values)
    mask = 7 + rng.integers(values, size=(30, 40), dtype=np.uint8)
    rows, columns = np.sort(rng.integers(30, size=50)), np.sort(rng.integers(40, size=9))
    assert np.array_equal(sample(mask, rows, columns), mask[np.ix_(rows, columns)])
