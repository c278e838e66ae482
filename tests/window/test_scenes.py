"""Frames of a video, tags and the search map."""

import numpy as np
import PIL.Image
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from scenebrush import Dataset, Project


def frame(scene, step):
    image, mask = scene(3, (96, 160))
    return (np.ascontiguousarray(each[:, 4 * step : 4 * step + 128]) for each in (image, mask))


def test_an_accepted_frame_is_carried_to_the_next(user, scene, tmp_path):
    folder = tmp_path / "frames"
    folder.mkdir()
    (folder / "classes.txt").write_text("sky\ngrass\nball\n")
    for step, name in enumerate(("8", "9", "10")):
        image, mask = frame(scene, step)
        PIL.Image.fromarray(image).save(folder / f"{name}.png")
    Dataset.open(folder).write_mask(folder / "8.png", list(frame(scene, 0))[1])
    user.start(folder)
    user.key("l")
    user.run("sequence")
    user.session.library.select(user.session.queue.rows[1])
    user.wait()
    assert user.session.photo.path.name == "9.png" and user.truth.min() == 255
    user.key(Qt.Key.Key_Return)
    for _ in range(2):
        user.wait()
        assert user.session.photo.path.name == "10.png" and (user.labels == mask).mean() > 0.97
        assert (user.labels[mask == 2] == 2).mean() > 0.9
        user.start(folder)


@pytest.mark.extra
def test_a_video_opens_as_frames(user, scene, tmp_path):
    av = pytest.importorskip("av")
    with av.open(tmp_path / "clip.mp4", "w") as video:
        stream = video.add_stream("mpeg4", 10, width=128, height=96)
        for step in range(4):
            video.mux(stream.encode(av.VideoFrame.from_ndarray(next(frame(scene, step)), "rgb24")))
        video.mux(stream.encode())
    (tmp_path / "broken.mp4").write_text("not a video")
    user.start(tmp_path / "clip.mp4")
    user.until(lambda: user.session.photo)
    assert len(user.session.library.photos) == 4 and user.session.project.sequence
    user.window.open(tmp_path / "broken.mp4")
    user.until(lambda: "broken.mp4" in user.notice)
    assert len(user.session.library.photos) == 4


def test_tags_are_suggested_filtered_and_kept(user, folder, monkeypatch):
    for seed, name in enumerate("de"):
        stripes = np.arange(120) % 12 * 20 + np.random.default_rng(seed).integers(0, 20, (80, 120))
        PIL.Image.fromarray(stripes.astype(np.uint8)).save(folder / f"{name}.png")
    user.start(folder)
    for index, tag in ((0, "field"), (3, "<b>fence")):
        monkeypatch.setattr(QInputDialog, "getItem", lambda *_, tag=tag: (tag, True))
        user.session.library.select(index)
        user.run("tag")
    user.run("suggest_tags")
    user.wait()
    panel = user.window.photos_panel
    panel.filter.textActivated.emit(panel.filter.itemText(panel.filter.findText("Tag: <b>fence")))
    assert list(user.session.queue.rows) == [3, 4]
    project = Project.open(folder)
    assert project.tags == {"a.png": "field", "d.png": "<b>fence"}
    assert project.suggested_tags == {"b.png": "field", "c.png": "field", "e.png": "<b>fence"}


def test_tags_are_undone_in_turn_with_changes_of_classes(paused, folder, monkeypatch):
    for tag in ("field", "meadow"):
        monkeypatch.setattr(QInputDialog, "getItem", lambda *_, tag=tag: (tag, True))
        paused.run("tag")
        paused.session.class_editor.add(tag)
    steps = []
    for command in ("undo", "undo", "undo", "undo", "redo"):
        paused.run(command)
        paused.wait()
        project = Project.open(folder)
        steps.append((project.tags.get("a.png"), len(project.classes)))
    assert steps == [("meadow", 4), ("field", 4), ("field", 3), (None, 3), ("field", 3)]


def test_the_search_map_follows_the_current_class(user, labelled):
    user.start(labelled)
    search, heights = user.window.search, []
    bare = user.canvas.viewport.scale
    user.run("search_map")
    for key in "12":
        user.key(key)
        user.until(lambda: not search.busy)
        strength = search.map[..., 3].sum(axis=1)
        heights.append(np.average(np.linspace(0, 1, len(strength)), weights=strength))
    assert heights[0] < 0.5 < heights[1] and user.canvas.viewport.scale < bare
    user.run("search_map")
    assert search.map is None and user.canvas.viewport.scale == bare
