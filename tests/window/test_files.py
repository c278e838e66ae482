"""What the window does to the user's files, also when things go wrong."""

import errno
import threading

import numpy as np
import PIL.Image
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from scenebrush import Dataset, Project
from scenebrush_labeler.locations import starter_classes
from scenebrush_labeler.state.background import ignore


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def start_paused(user, path):
    user.start(path)
    user.key("l")


def test_looking_writes_nothing_and_the_starter_classes_can_be_declined(user, folder):
    (folder / "classes.txt").unlink()
    before = contents(folder)
    user.start(folder)
    assert user.session.classes.names == starter_classes().names and 255 not in user.labels
    user.key("d")
    user.window.commands["clear_classes"].trigger()
    user.wait()
    assert not user.session.classes and user.labels.min() == 255
    user.click(5, 5)
    user.quit()
    assert contents(folder) == before


def test_an_undone_stroke_is_gone_after_reopening(user, folder):
    start_paused(user, folder)
    user.paint(0, (10, 10), (60, 10))
    user.wait()
    assert Dataset.open(folder).labelled() == [folder / "a.png"]
    user.undo()
    user.key("d")
    user.start(folder)
    user.key("a")
    user.wait()
    assert user.session.photo.path.name == "a.png" and user.labels.min() == 255
    assert Dataset.open(folder).labelled() == []


def test_the_last_project_reopens_with_the_labels_that_were_on_screen(user, folder):
    user.start(folder)
    user.key("d")
    user.wait()
    user.paint_all_classes()
    user.click(30, 25, 2)
    user.wait()
    shown = user.labels
    user.start()
    assert user.session.photo.path == folder / "b.png" and np.array_equal(user.labels, shown)


@pytest.mark.parametrize("orientation", [3, 6, 7])
def test_a_stroke_lines_up_with_a_turned_photo(user, folder, orientation):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    PIL.Image.new("RGB", (40, 20)).save(folder / "0.jpg", exif=exif)
    start_paused(user, folder)
    user.paint(1, (0, 0))
    user.wait()
    mask = np.array(PIL.Image.open(folder / "masks/0.png"))
    assert mask.shape == ((20, 40) if orientation == 3 else (40, 20))
    assert np.argwhere(mask == 1).tolist() == [[0, 0]]


@pytest.mark.parametrize("size", [(1, 1), (10000, 50)])
def test_flat_photos_of_odd_shapes_can_be_labelled(user, folder, size):
    PIL.Image.new("RGBA", size, "teal").save(folder / "0.png")
    start_paused(user, folder)
    user.click(size[0] // 2, size[1] // 2, 1)
    user.wait()
    user.canvas.grab()
    assert not user.notice and (Dataset.open(folder).read_mask(folder / "0.png") == 1).sum() == 1


def test_a_failed_save_stays_marked_and_is_retried(user, folder, monkeypatch):
    def disk_full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    start_paused(user, folder)
    user.paint(0, (10, 10), (60, 10))
    user.wait()
    good = contents(folder)
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", disk_full)
        patch.setattr(QMessageBox, "exec", lambda _: QMessageBox.StandardButton.Cancel)
        user.paint(1, (10, 65), (60, 65))
        user.key("d")
        user.until(lambda: "No space left" in user.notice)
        assert not user.window.close()
        assert user.window.status.saving.text() == "Not saved" and contents(folder) == good
    user.wait()
    assert user.window.status.saving.text() == "Saved"
    assert Dataset.open(folder).read_mask(folder / "a.png")[65, 30] == 1


@pytest.mark.parametrize("name", ["masks/a.png", ".scenebrush/photos/a.png.work"])
def test_damaged_labels_are_named_and_kept(user, folder, name):
    start_paused(user, folder)
    user.paint(0, (10, 10), (60, 10))
    user.quit()
    (folder / name).write_bytes((folder / name).read_bytes()[:60])
    before = (folder / name).read_bytes()
    user.start(folder)
    user.paint(1, (10, 65), (60, 65))
    user.key(Qt.Key.Key_Return)
    assert str(folder / name) in user.notice and user.labels.min() == 255
    user.quit()
    assert (folder / name).read_bytes() == before


def test_a_damaged_model_is_named_and_clicks_still_work(user, folder):
    (folder / ".scenebrush").mkdir()
    (folder / ".scenebrush/current.model").write_bytes(b"not a model")
    user.start(folder)
    assert "current.model" in user.notice
    user.click(85, 35, 2)
    user.wait()
    assert user.labels[38, 88] == 2


def test_an_unreadable_photo_is_named_and_the_next_one_opens(user, folder):
    (folder / "a.png").write_bytes((folder / "a.png").read_bytes()[:200])
    user.start(folder)
    assert user.session.photo is None and "a.png" in user.session.library.problem
    user.click(0, 0)
    user.key("d")
    user.wait()
    assert user.session.photo.path.name == "b.png"


def test_a_failed_open_leaves_the_work_alone(user, folder, tmp_path, make_folder):
    start_paused(user, folder)
    user.paint(0, (10, 10), (60, 10))
    user.wait()
    shown = user.labels
    (tmp_path / "empty").mkdir()
    taken = Project.open(make_folder(tmp_path / "taken"))
    taken.lock()
    taken.save_settings()
    for name, words in (("empty", "no photos"), ("taken", "open in another")):
        user.window.open(tmp_path / name)
        user.wait()
        assert words in user.notice
        assert user.session.project.source == folder and np.array_equal(user.labels, shown)


def test_only_the_first_of_two_windows_may_change_a_new_project(user, folder):
    start_paused(user, folder)
    other = Project.open(folder)
    other.lock()
    user.paint(0, (10, 10), (60, 10))
    user.wait()
    assert "open in another" in user.notice and not (folder / "masks").exists()


@pytest.mark.parametrize("touched", [True, False])
def test_a_mask_that_another_program_changes_is_shown(paused, folder, touched):
    if touched:
        paused.paint(0, (10, 10), (60, 10))
    ours = paused.truth
    Dataset.open(folder).write_mask(folder / "a.png", np.full((80, 120), 2, np.uint8))
    paused.until(lambda: "Another program" in paused.notice)
    assert (paused.truth == 2).all() and (paused.labels == 2).all()
    assert (folder / ".scenebrush").exists() == touched
    if touched:
        paused.undo()
        assert np.array_equal(paused.truth, ours)


def test_the_open_project_opens_again_though_it_is_saved_meanwhile(paused, folder):
    paused.run("flag")
    paused.wait()
    earlier = paused.session.project
    has_read = threading.Event()
    paused.window.open(folder)
    paused.session.library.loader.run(has_read.set, ignore, ignore)
    has_read.wait()
    paused.run("flag")
    paused.wait()
    assert paused.session.project is not earlier and not paused.session.project.flagged
    assert not paused.notice


def test_a_project_with_fewer_classes_opens_whichever_is_chosen(paused, tmp_path, make_folder):
    (make_folder(tmp_path / "other") / "classes.txt").write_text("only\n")
    paused.key("3")
    paused.window.open(tmp_path / "other")
    paused.wait()
    assert "“only”" in paused.window.status.hint.text()


def test_a_click_that_was_put_away_before_it_spread_still_spreads(paused, monkeypatch):
    monkeypatch.setattr("scenebrush_labeler.state.session.SPREAD_WAIT_MS", 0)
    paused.click(85, 30, 2)
    assert paused.session.photo.history.pending
    paused.session.corrector.abandon()
    paused.session.class_editor.recolour((200, 0, 0))
    paused.wait()
    assert not paused.session.photo.history.pending and (paused.labels[25:45, 75:95] == 2).all()
