"""Each tool, and the layers that limit and show what it does."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt

BLUE, GREEN, RED = range(3)
SHIFT = Qt.KeyboardModifier.ShiftModifier
ENTER = Qt.Key.Key_Return
CORNERS = [(10, 10), (40, 10), (40, 30), (10, 30)]


def rectangle(left, top, right, bottom):
    """Both ends are inside."""
    inside = np.zeros((80, 120), bool)
    inside[top : bottom + 1, left : right + 1] = True
    return inside


def lasso(user, label, corners=CORNERS):
    user.key(str(label + 1))
    user.key("o")
    user.drag(*corners)


@pytest.mark.parametrize("closing", ["enter", "first corner", "double click"])
def test_a_polygon_fills_exactly_its_outline(paused, closing):
    paused.key("p")
    for corner in [*CORNERS[:2], (90, 70)]:
        paused.drag(corner)
    paused.undo()
    for corner in [*CORNERS[2:], (100, 5)]:
        paused.drag(corner)
    paused.drag((0, 0), button=Qt.MouseButton.RightButton)
    if closing == "enter":
        paused.key(ENTER)
    else:
        paused.drag(CORNERS[0 if closing == "first corner" else -1])
    assert paused.session.photo.path.name == "a.png"
    assert np.array_equal(paused.truth == BLUE, rectangle(10, 10, 40, 30))


@pytest.mark.parametrize("key", [Qt.Key.Key_Escape, "d", "b"])
def test_an_unfinished_polygon_is_dropped(paused, key):
    paused.key("p")
    for corner in CORNERS:
        paused.drag(corner)
    paused.key(key)
    paused.wait()
    paused.key("p")
    paused.drag(CORNERS[0])
    assert paused.truth.min() == 255


def test_a_lasso_is_clipped_at_the_edge_and_is_one_step(paused):
    lasso(paused, RED, [(-2, -2), (20, -2), (20, 9), (-2, 9)])
    assert np.array_equal(paused.truth == RED, rectangle(0, 0, 20, 9))
    paused.undo()
    assert paused.truth.min() == 255


def test_fill_takes_one_region_and_fill_the_rest_what_is_left(paused):
    lasso(paused, RED)
    lasso(paused, RED, [(60, 10), (70, 10), (70, 20), (60, 20)])
    paused.key("2")
    paused.key("f")
    paused.drag((20, 20))
    paused.key("1")
    paused.key("f", SHIFT)
    expected = np.select([rectangle(10, 10, 40, 30), rectangle(60, 10, 70, 20)], [GREEN, RED], BLUE)
    assert np.array_equal(paused.truth, expected)


def test_the_smart_brush_stops_at_an_edge_that_the_brush_crosses(paused):
    paused.window.toolbox.set_size(24)
    paused.paint(BLUE, (20, 34), (50, 34))
    assert (paused.truth[41:] == BLUE).any()
    paused.undo()
    paused.key("s")
    paused.drag((20, 34), (50, 34))
    truth = paused.truth
    assert (truth[26:39, 20:50] == BLUE).all() and (truth[40:] == 255).all()


def test_the_picker_chooses_the_class_under_it(paused):
    lasso(paused, RED)
    paused.key("1")
    paused.key("i")
    paused.drag((20, 20))
    assert paused.session.label == RED


def test_ignored_pixels_stay_unlabelled_when_accepted_until_painted_again(predicted, folder):
    predicted.window.toolbox.set_size(1)
    predicted.key("x")
    predicted.drag((10, 20), (30, 20))
    predicted.key(ENTER)
    predicted.start(folder)
    predicted.key("a")
    assert np.array_equal(predicted.truth == 255, rectangle(10, 20, 30, 20))
    predicted.key("l")
    lasso(predicted, RED)
    predicted.key(ENTER)
    predicted.key("a")
    assert 255 not in predicted.truth


@pytest.mark.parametrize("key", ["k", "h"])
def test_a_locked_or_hidden_class_is_changed_by_no_tool_and_no_spread(predicted, key):
    predicted.key("3")
    predicted.key(key)
    red = predicted.labels == RED
    predicted.window.toolbox.set_size(8)
    predicted.click(85, 35, BLUE)
    predicted.paint(GREEN, (60, 35), (110, 35))
    predicted.erase((60, 25), (110, 25))
    lasso(predicted, BLUE, [(60, 40), (110, 40), (110, 70), (60, 70)])
    assert red.sum() > 500 and (predicted.truth[red] == 255).all() and (predicted.labels[red] == RED).all()
    assert predicted.truth[60, 85] == BLUE


def test_painting_can_be_limited_to_unlabelled_pixels(paused):
    lasso(paused, RED)
    paused.key("w")
    paused.paint(GREEN, (2, 20), (60, 20))
    truth = paused.truth
    assert np.array_equal(truth == RED, rectangle(10, 10, 40, 30)) and truth[20, 50] == GREEN


def test_a_hidden_prediction_is_not_accepted(predicted):
    lasso(predicted, RED)
    predicted.key("m")
    predicted.key(ENTER)
    predicted.key("a")
    assert np.array_equal(predicted.truth != 255, rectangle(10, 10, 40, 30))


def test_each_layer_has_its_switch_and_none_changes_the_labels(predicted):
    user = predicted
    lasso(user, RED)
    photo = user.session.photo
    labels, bare = user.labels, photo.pyramid[0].astype(int)

    def tinted():
        return [abs(bare[y, x] - user.colour_at(x, y)).max() > 12 for x, y in ((20, 20), (20, 60))]

    assert tinted() == [True, True]
    for key, expected in (("t", [False, True]), ("m", [True, False]), ("v", [False, False])):
        user.key(key)
        assert tinted() == expected
        user.key(key)
    user.key("v")
    photo.beliefs.entropy[:] = 255
    user.key("y")
    assert tinted() == [False, True]
    user.key("y")
    user.window.layers_panel.sliders["brightness"].triggerAction(
        user.window.layers_panel.sliders["brightness"].SliderAction.SliderToMaximum
    )
    assert (user.colour_at(20, 60) > bare[60, 20] + 20).all() and np.array_equal(user.labels, labels)


def test_hovering_names_the_class_and_the_models_confidence(predicted):
    predicted.mouse(QEvent.Type.MouseMove, predicted.canvas.to_widget(20, 65), Qt.MouseButton.NoButton)
    name, confidence = predicted.window.status.under.text().removesuffix("%)").split(" (predicted, ")
    assert name == "green" and 50 < int(confidence) <= 100
