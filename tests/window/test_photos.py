"""The strip, prefetching, and the model's view of the whole project."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from scenebrush import Dataset, Model, Project, read_mask
from scenebrush.progress import silent
from scenebrush_labeler.dialogs.label_all import LabelAllDialog
from scenebrush_labeler.state.queue import Order
from scenebrush_labeler.workers.trainer import held_out

SHIFT = Qt.KeyboardModifier.ShiftModifier
TRUTH = np.zeros((80, 120), np.uint8)
TRUTH[40:], TRUTH[20:50, 70:100] = 1, 2


def strip(user):
    return user.window.photos_panel.list.model().stringList()


def choose(box, text):
    box.setCurrentText(text)
    box.textActivated.emit(text)


@pytest.fixture
def taught(user, folder):
    user.start(folder)
    user.paint_all_classes()
    user.wait()
    user.key("l")
    return user


def test_filters_flags_and_the_next_unfinished_photo(user, folder):
    Dataset.open(folder).write_mask(folder / "b.png", TRUTH)
    user.start(folder)
    user.key("l")
    user.paint(0, (10, 10))
    user.key("d", SHIFT)
    user.wait()
    assert user.session.photo.path.name == "c.png"
    user.key("g")
    user.start(folder)
    shown = {}
    for name in ("Untouched", "In progress", "Done", "Flagged", "Unfinished"):
        choose(user.window.photos_panel.filter, name)
        shown[name] = "".join(photo[0] for photo in strip(user))
    assert shown == {"Untouched": "c", "In progress": "a", "Done": "b", "Flagged": "c", "Unfinished": "ac"}
    user.key("a")
    user.wait()
    assert user.session.photo.path.name == "a.png" and user.window.photos_panel.count.text() == "1 of 3 done"


def test_a_click_in_the_strip_opens_that_photo_and_thumbnails_arrive(paused, folder, qtbot):
    view = paused.window.photos_panel.list
    position = view.visualRect(view.model().index(2)).center()
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=position)
    paused.wait()
    assert paused.session.photo.path.name == "c.png"
    paused.until(lambda: paused.session.thumbnails.get(folder / "c.png"))
    assert paused.session.thumbnails.get(folder / "c.png").pixelColor(5, 5).blue() > 200


def test_the_next_photo_has_its_prediction_at_once(taught, folder):
    session = taught.session
    taught.until(lambda: not session.lookahead.busy)
    taught.key("d")
    assert session.photo.path.name == "b.png" and not session.photo.history.pending
    assert (taught.labels == TRUTH).mean() > 0.9
    taught.click(30, 25, 2)
    taught.wait()
    assert taught.labels[70, 10] == 1 and not Project.open(folder).has_work(folder / "c.png")


def test_sorting_finds_the_wrong_mask(taught, folder):
    dataset = Dataset.open(folder)
    dataset.write_mask(folder / "b.png", TRUTH)
    dataset.write_mask(folder / "c.png", 2 - TRUTH)
    choose(taught.window.photos_panel.order, Order.DISAGREEMENT)
    taught.wait()
    assert strip(taught)[0] == "c.png"
    choose(taught.window.photos_panel.order, Order.UNCERTAINTY)
    taught.wait()
    scores = [taught.session.queue.scores[folder / name] for name in strip(taught)]
    assert scores == sorted(scores, reverse=True) and 0 < scores[-1] < scores[0] < 1


def test_quality_is_measured_on_photos_that_were_held_out(user, folder):
    dataset = Dataset.open(folder)
    dataset.write_mask(folder / "a.png", TRUTH)
    dataset.write_mask(folder / "c.png", np.where(TRUTH == 2, 0, TRUTH))
    user.start(folder)
    user.run("measure")
    user.wait()
    quality, (blue, green, _) = user.window.advisor.quality, user.session.classes
    assert quality.ious[green.key] > 0.9 and 0.7 < quality.ious[blue.key] < 0.87  # it calls the square red
    panel = user.window.quality_panel
    assert panel.bars.item(0).text() == "blue" and "1 of 2 photos" in panel.summary.text()
    panel.grab()
    user.paint(0, (80, 30))
    user.wait()
    assert "Out of date" in panel.summary.text()


@pytest.mark.parametrize("count", [8, 24])
def test_photos_that_are_sorted_by_class_are_all_judged(write_scenes, tmp_path, count):
    labels = iter(np.arange(count) // (count // 2))
    dataset = write_scenes(tmp_path / "sorted", count, repaint=lambda mask: np.full_like(mask, next(labels)))
    halves = held_out(dataset, dataset.photos, silent).reshape(2, -1)
    assert halves.any(axis=1).all() and halves.mean() < 0.4


def test_accepting_the_last_photo_goes_to_an_unfinished_one(paused, folder):
    paused.session.library.select(2)
    paused.wait()
    paused.paint(0, (10, 10))
    paused.key(Qt.Key.Key_Return)
    paused.wait()
    assert paused.session.photo.path.name == "a.png"


def test_a_model_is_saved_loaded_elsewhere_and_labels_all_photos(taught, tmp_path, make_folder, monkeypatch):
    user, path = taught, tmp_path / "kept.model"
    for method in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, method, lambda *_: (str(path), ""))
    user.run("save_model")
    classes = Model.load(path).classes
    other = make_folder(tmp_path / "other")
    (other / "classes.txt").write_text("mine\n")
    user.start(other)
    user.run("load_model")
    user.wait()
    assert user.session.classes.names == ["mine", *classes.names] and (user.labels == TRUTH + 1).mean() > 0.9
    user.run("label_all")
    dialog = user.dialog(LabelAllDialog)
    assert dialog.folder.path == tmp_path / "other-labels" and dialog.focusWidget() is dialog.folder
    for place in (other, other / "sub", other / "masks", tmp_path / "out"):
        assert dialog.isVisible()
        dialog.folder.setText(str(place))
        dialog.accept()
    user.wait()
    assert (read_mask(tmp_path / "out/c.png", classes) == TRUTH).mean() > 0.9
    assert "3 photos" in user.notice and not (other / "masks").exists()
    user.key(Qt.Key.Key_Escape)
    assert not user.notice
    path.write_bytes(b"not a model")
    user.run("load_model")
    assert "kept.model" in user.notice and Model.load(other / ".scenebrush/current.model")
