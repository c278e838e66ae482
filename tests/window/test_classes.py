"""Changing classes from the window."""

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QInputDialog

from scenebrush import Dataset, Project
from scenebrush.projects import Kind

CTRL = Qt.KeyboardModifier.ControlModifier


def answer(monkeypatch, dialog, method, value):
    monkeypatch.setattr(dialog, method, lambda *_, **__: value)


def counts(user):
    return [user.session.counts.pixels[each.key] for each in user.session.classes]


def test_merging_reaches_every_photo_and_plain_undo_takes_it_back(paused, folder, monkeypatch):
    user = paused
    user.paint_all_classes()
    first = user.truth
    user.key("d")
    user.wait()
    user.paint(0, (10, 10), (60, 10))
    answer(monkeypatch, QInputDialog, "getItem", ("red", True))
    user.run("merge_class")  # while the stroke is still unsaved
    assert user.session.classes.names == ["green", "red"] and user.session.label == 1
    assert user.truth[10, 30] == 1
    merged = Dataset.open(folder).read_mask(folder / "a.png")
    assert np.array_equal(merged, np.select([first == 1, first == 255], [0, 255], 1))
    expected = [(merged == 0).sum(), (merged == 1).sum() + (user.truth == 1).sum()]
    user.until(lambda: counts(user) == expected)
    user.undo()
    assert user.truth[10, 30] == 0 and np.array_equal(Dataset.open(folder).read_mask(folder / "a.png"), first)
    user.key("y", CTRL)
    assert user.truth[10, 30] == 1
    user.quit()
    assert len(list(folder.glob(".scenebrush/undo/*"))) == 1  # that of the merge, which can still be undone


def test_a_deleted_class_comes_back_after_later_work(paused):
    user = paused
    user.paint_all_classes()
    before = user.truth
    user.key("1")
    user.run("delete_class")
    assert user.truth[10, 30] == 255
    user.paint(0, (5, 30), (20, 30))
    user.paint(0, (5, 50), (20, 50))
    user.undo()  # a stroke now, not the class
    assert user.session.classes.names == ["green", "red"]
    user.run("undo_classes")
    after = user.truth
    assert after[30, 10] == 1 and after[50, 10] == 255 and (after == before)[before != 255].all()


def test_a_class_added_since_keeps_its_labels_when_an_earlier_change_is_undone(paused):
    user = paused
    user.paint_all_classes()
    user.key("1")
    user.run("delete_class")
    user.session.class_editor.add("new")
    user.paint(2, (5, 30), (20, 30))
    for command, names, at_10, at_30 in (
        ("undo_classes", ["blue", "green", "red", "new"], 0, 3),
        ("redo_classes", ["green", "red", "new"], 255, 2),
        ("undo_classes", ["blue", "green", "red", "new"], 0, 3),
    ):
        user.run(command)
        assert user.session.classes.names == names and "Deleting “blue”" in user.window.status.hint.text()
        assert (user.truth[10, 30], user.truth[30, 10]) == (at_10, at_30)
    assert not user.window.commands["undo_classes"].isEnabled()


def test_name_colour_and_kind_are_stored_and_keep_the_strokes_undoable(paused, folder, monkeypatch):
    user = paused
    user.paint(1, (10, 65), (60, 65))
    answer(monkeypatch, QInputDialog, "getText", ("=1+1", True))
    answer(monkeypatch, QInputDialog, "getItem", ("vegetation", True))
    answer(monkeypatch, QColorDialog, "getColor", QColor(1, 2, 3))
    for command in ("rename_class", "class_kind", "recolour_class"):
        user.run(command)
    user.wait()
    project = Project.open(folder)
    changed = project.classes[1]
    assert (changed.name, changed.colour, project.kinds[changed.key]) == ("=1+1", (1, 2, 3), Kind.VEGETATION)
    for _ in range(3):
        user.undo()
        user.wait()
    project = Project.open(folder)
    assert project.classes[1].name == "green" and not project.kinds and user.truth[65, 30] == 1
    user.undo()
    assert user.truth.min() == 255


def test_a_refused_change_says_why_and_work_goes_on(paused, folder, monkeypatch):
    user = paused
    answer(monkeypatch, QInputDialog, "getText", ("red", True))
    user.run("rename_class")
    assert "Two classes" in user.notice
    (folder / "masks").mkdir()
    (folder / "masks/c.png").write_bytes(b"damaged")
    user.run("delete_class")
    user.wait()
    assert "c.png" in user.notice and user.session.classes.names == ["blue", "green", "red"]
    user.paint(2, (76, 26), (94, 44))
    assert user.truth[35, 85] == 2


def test_the_starter_model_still_knows_a_renamed_class(user, folder):
    (folder / "classes.txt").unlink()
    user.start(folder)
    before = user.labels
    user.session.choose(int(before[5, 5]))
    user.session.class_editor.rename("renamed")
    user.start(folder)
    assert "renamed" in user.session.classes.names and np.array_equal(user.labels, before)


def test_a_stroke_under_way_cannot_save_old_ids_after_a_renumbering(paused):
    paused.paint(2, (76, 26), (94, 44))
    paused.key("1")
    paused.run("delete_class")
    paused.wait()
    paused.mouse(QEvent.Type.MouseButtonPress, paused.canvas.to_widget(10, 70))
    paused.undo()
    paused.session.autosave.flush()
    assert paused.truth[35, 85] == 2 and paused.truth[70, 10] == 255
