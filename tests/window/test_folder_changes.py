"""The window on a folder that the user changes, between two runs or while it is open."""

import shutil
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from scenebrush import Dataset, Learner, Project
from scenebrush.projects.catching_up import unbound
from scenebrush_labeler.state import library


def swap(first, second):
    first.rename(spare := first.with_suffix(".spare"))
    second.rename(first)
    spare.rename(second)


def go_to(user, name):
    photos = user.session.library.photos
    user.session.library.select([photo.name for photo in photos].index(name))
    user.wait()


def reopened(user, change):
    project = user.session.project
    change()
    user.until(lambda: user.session.project is not project)
    user.wait()


def name_at(user, x, y):
    label = user.labels[y, x]
    return "" if label == 255 else user.session.classes[label].name


@pytest.mark.parametrize("most_matched_first", [0, 1000])
def test_swapped_photos_and_sorted_classes_are_followed_and_the_files_put_right(
    paused, folder, monkeypatch, most_matched_first
):
    monkeypatch.setattr(library, "MOST_MATCHED_FIRST", most_matched_first)
    paused.paint(0, (10, 10), (60, 10))
    paused.key("g")
    paused.quit()
    swap(folder / "a.png", folder / "c.png")
    (folder / "classes.txt").write_text("red\ngreen\nblue\n")
    paused.start(folder)
    paused.until(lambda: (folder / "masks/c.png").exists())
    paused.wait()
    assert name_at(paused, 30, 10) == "" and paused.session.project.flagged == {"c.png"}
    go_to(paused, "c.png")
    assert (
        name_at(paused, 30, 10) == "blue" and PIL.Image.open(folder / "masks/c.png").getpixel((30, 10)) == 2
    )
    assert not (folder / "masks/a.png").exists()


def test_changes_while_the_window_is_open_are_followed(paused, folder):
    paused.paint(0, (10, 10), (60, 10))
    reopened(paused, lambda: swap(folder / "a.png", folder / "b.png"))
    assert paused.session.photo.path.name == "b.png"
    go_to(paused, "a.png")
    assert name_at(paused, 30, 10) == ""
    reopened(paused, lambda: (folder / "classes.txt").write_text("background\nblue\ngreen\nred\n"))
    go_to(paused, "b.png")
    assert name_at(paused, 30, 10) == "blue"


def test_a_turned_photo_is_named_and_its_labels_can_be_turned_with_it(user, labelled):
    PIL.Image.open(labelled / "a.png").rotate(180).save(labelled / "a.png")
    user.start(labelled)
    assert "a.png was turned or replaced" in user.notice and user.labels.min() == 255
    assert not user.session.library.is_finished(0)
    user.window.notice.button.click()
    user.wait()
    user.run("accept")
    user.wait()
    dataset = Dataset.open(labelled)
    turned, other = (dataset.read_mask(labelled / name) for name in ("a.png", "b.png"))
    assert np.array_equal(turned, other[::-1, ::-1]) and not dataset.changed()


def test_an_edit_of_one_photo_follows_it_into_its_folder_and_back(user, folder):
    (folder / "classes.txt").unlink()
    user.start(folder / "b.png")
    user.run("live")
    user.paint(0, (10, 10), (60, 10))
    user.choose(30, 10, "Exposure")
    user.quit()
    (folder / "b.png").rename(folder / "moved.png")
    user.start(folder)
    user.until(lambda: user.session.project.has_work(folder / "moved.png"))
    user.wait()
    go_to(user, "moved.png")
    assert [edit.effect for edit in user.session.editing.recipe.edits] == ["exposure"]
    user.start(folder / "moved.png")
    assert user.session.photo.path.name == "moved.png" and user.session.editing.recipe.edits


def test_a_deleted_class_is_brought_back_after_reopening(user, labelled):
    user.start(labelled)
    before = user.truth
    user.key("3")
    user.run("delete_class")
    user.start(labelled)
    assert user.session.classes.names == ["sky", "grass"]
    user.run("undo_classes")
    assert user.session.classes.names == ["sky", "grass", "cow"] and np.array_equal(user.truth, before)


@pytest.mark.parametrize("leaves_a_mount_point", [False, True])
@pytest.mark.parametrize("painted_before", [False, True])
def test_a_stroke_is_saved_when_the_drive_returns(
    paused, folder, tmp_path, painted_before, leaves_a_mount_point
):
    if painted_before:
        paused.paint(1, (10, 65), (110, 65))
    paused.wait()
    away = folder.rename(tmp_path / "unplugged")
    if leaves_a_mount_point:
        folder.mkdir()
    paused.paint(0, (10, 10), (60, 10))
    paused.until(lambda: "cannot be reached" in paused.session.autosave.error)
    paused.qtbot.wait(1200)  # The watcher looks meanwhile, and must not take the mask for deleted.
    assert not list(folder.glob("*"))
    shutil.rmtree(folder, ignore_errors=True)
    away.rename(folder)
    assert (paused.truth[10, 30], paused.truth[65, 50]) == (0, 1 if painted_before else 255)
    assert Project.open(folder).has_work(folder / "a.png")


def test_the_work_of_release_0_3_0_follows_its_photos_once_the_window_has_opened_it(user, tmp_path):
    stored = Path(__file__).parents[1] / "stored/release-0.3.0"
    folder, expected = shutil.copytree(stored / "project", tmp_path / "old"), np.load(stored / "expected.npz")
    dates = {path: path.stat().st_mtime_ns for path in folder.glob("masks/*")}
    user.start(folder)
    user.until(lambda: not unbound(Project.open(folder)))
    assert np.array_equal(user.labels, expected["a shown"]) and not user.notice
    user.quit()
    assert dates == {path: path.stat().st_mtime_ns for path in folder.glob("masks/*")}
    assert not (folder / ".scenebrush/replaced").exists()
    for first, second in ("ab", "cd", "ef"):
        swap(folder / f"{first}.png", folder / f"{second}.png")
    user.start(folder)
    for name, was in zip("abcd", "badc", strict=True):
        go_to(user, f"{name}.png")
        assert np.array_equal(user.truth, expected[f"{was} truth"])
    go_to(user, "f.png")
    assert user.session.photo.work.recipe.edits[0].effect == "tint"
    assert user.session.project.flagged == {"a.png"} and user.session.project.tags == {"f.png": "park"}


def test_enter_does_not_accept_a_guess_over_labels_that_are_set_aside(user, labelled):
    PIL.Image.open(labelled / "a.png").rotate(180).save(labelled / "a.png")
    before = (labelled / "masks/a.png").read_bytes()
    Learner().update(Dataset.open(labelled)).save(labelled / ".scenebrush/current.model")
    user.start(labelled)
    user.until(lambda: user.labels.max() < 255)
    user.run("accept")
    user.wait()
    assert (labelled / "masks/a.png").read_bytes() == before and user.session.photo.path.name == "a.png"
    for command in ("predict", "accept"):
        user.run(command)
        user.wait()
    assert not Dataset.open(labelled).changed()


def test_the_window_stays_on_a_photo_that_is_renamed(paused, folder):
    reopened(paused, lambda: (folder / "a.png").rename(folder / "z.png"))
    assert paused.session.photo.path.name == "z.png"


def test_unsaved_work_is_there_when_its_photo_is_reached_under_a_new_name(paused, folder):
    for name in ("b.png", "c.png"):
        go_to(paused, name)
    paused.session.watcher.timer.stop()
    paused.paint(0, (10, 10), (60, 10))
    swap(folder / "a.png", folder / "c.png")
    go_to(paused, "a.png")
    assert name_at(paused, 30, 10) == "blue"
    paused.paint(1, (10, 65), (60, 65))
    assert set(np.unique(paused.truth)) == {0, 1, 255} and Dataset.open(folder).labelled() == [
        folder / "a.png"
    ]
