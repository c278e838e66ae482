"""Tools change only what the user pointed at, and what the user selected stays."""

import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt
from scipy import ndimage

from scenebrush import Dataset, Model, read_image
from scenebrush.evidence import OUTLINED
from scenebrush.pretrained import networks
from scenebrush_labeler.locations import SAMPLES

SHIFT = Qt.KeyboardModifier.ShiftModifier
SQUARE = np.zeros((80, 120), np.bool_)
SQUARE[20:50, 70:100] = True


def mistakes(user, label):
    return np.count_nonzero((user.labels == label) != SQUARE)


@pytest.mark.parametrize("tool", ["brush", "smart_brush"])
def test_a_brush_changes_only_what_is_under_it_also_when_part_is_erased(predicted, tool):
    before = predicted.labels
    predicted.key("1")
    predicted.run(tool)
    predicted.drag((76, 26), (94, 44))
    predicted.erase((85, 35))
    painted = predicted.truth != 255
    assert 20 < painted.sum() < 80 and np.array_equal(predicted.labels != before, painted)
    predicted.key("r")
    predicted.wait()
    assert np.array_equal(predicted.labels != before, painted)


def test_the_spreading_brush_takes_the_region(predicted):
    predicted.key("1")
    predicted.key("s", SHIFT)
    predicted.drag((76, 26), (94, 44))
    predicted.wait()
    assert np.mean(predicted.labels[SQUARE] == 0) > 0.9 > 0.2 > np.mean(predicted.truth[SQUARE] == 0)


def test_filling_the_rest_spares_a_boxed_object(predicted):
    predicted.box_the_square(2)
    predicted.key("1")
    predicted.key("f", SHIFT)
    predicted.wait()
    assert mistakes(predicted, 2) < 100 and set(np.unique(predicted.labels)) == {0, 2}


def test_a_box_and_a_click_work_after_filling_the_rest(paused):
    paused.key("f", SHIFT)
    paused.box_the_square(2)
    assert mistakes(paused, 2) < 100 and np.array_equal(paused.truth, paused.labels)
    paused.click(20, 65, 1)
    assert np.mean(paused.truth[55:] == 1) > 0.9
    for _ in range(2):
        paused.undo()
    assert not paused.truth.any()


def test_a_box_tightens_a_loose_selection(paused):
    paused.key("3")
    paused.key("p")
    for corner in ((64, 14), (105, 14), (105, 55), (64, 55), (64, 14)):
        paused.drag(corner)
    assert mistakes(paused, 2) > 500
    paused.box_the_square(2)
    assert mistakes(paused, 2) < 100 and np.array_equal(paused.truth, paused.labels)


def test_a_selection_is_shown_and_accepted_with_the_prediction_hidden(predicted, folder):
    predicted.box_the_square(2)
    predicted.key("m")
    predicted.hover(85, 35)
    assert predicted.window.status.under.text() == "red (selected)"
    predicted.run("accept")
    predicted.wait()
    assert np.count_nonzero((Dataset.open(folder).read_mask(folder / "b.png") != 255) != SQUARE) < 100


@pytest.mark.parametrize("sam", [False, pytest.param(True, marks=pytest.mark.extra)])
def test_an_outline_neither_grows_nor_shrinks_when_the_model_learns_its_class(user, tmp_path, sam):
    if sam:
        pytest.importorskip("torch")
        for network in (networks.DINO, networks.SAM):
            network.fetch()
    (folder := tmp_path / "photos").mkdir()
    shutil.copy(SAMPLES / "images/dog.jpg", folder)
    user.start(folder)
    if sam:
        user.run("pretrained")
    user.wait()
    water, animal = (user.session.classes.id_of(name) for name in ("water", "animal"))
    ys, xs = np.nonzero(Dataset.open(SAMPLES).read_mask(SAMPLES / "images/dog.jpg") == animal)
    user.key(str(water + 1))
    user.drag((xs.min(), ys.min()), (xs.max(), ys.max()))
    user.wait()
    outline = user.session.photo.work.evidence.held == OUTLINED
    beside = ndimage.binary_dilation(outline) & ~outline & (user.labels != water)
    user.paint(water, (8, 8), (8, ys.max()))  # It teaches that the grass round the dog has its class.
    user.wait()
    learned = Model.load(user.session.learning.model.path).label(read_image(folder / "dog.jpg")) == water
    assert outline.sum() > 5000 and not learned[outline].all()
    assert sam or learned[beside].any()  # Pretrained features do not mistake the grass beside it.
    assert (user.labels[outline] == water).all() and not (user.labels[beside] == water).any()


def test_clicking_another_class_on_a_loosely_labelled_thing_leaves_no_slivers(user, folder):
    mask = np.zeros((80, 120), np.uint8)
    mask[SQUARE], mask[18:20, 74:96:4], mask[24:46:4, 100:102] = 1, 1, 1
    Dataset.open(folder).write_mask(folder / "a.png", mask)
    user.start(folder)
    user.click(85, 35, 2)
    assert 1 not in user.truth and (user.truth[SQUARE] == 2).all()
