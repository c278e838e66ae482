import json
import os
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import PIL.Image
import pytest

from scenebrush import Box, ClassList, Click, ScenebrushError
from scenebrush.datasets import Dataset
from scenebrush.projects import Project, Review, masks_digest
from scenebrush.projects.work_file import read_work

SHAPE = (20, 40)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "药品"
    (folder / "sub").mkdir(parents=True)
    for name in ("a.jpg", "a.png", "sub/a.jpg"):
        PIL.Image.new("RGB", SHAPE[::-1]).save(folder / name)
    (folder / "classes.txt").write_text("天空\nground\n", encoding="utf-8")
    return folder


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def work_on(project, photo, label=0, review=Review.IN_PROGRESS):
    project.lock()
    work = project.load(photo, SHAPE)
    work.evidence.add_strokes(np.full((2, 3), label, np.uint8), Box(0, 0, 3, 2))
    work.evidence.add_click(Click(30, 10, 1))
    work.evidence.add_click(Click(31, 10, 0, rejected=True))
    work.labels[:] = 1
    work.labels[:8] = label
    work.review = review
    project.save(photo, work)
    project.unlock()
    return work


def test_opening_and_reading_write_nothing(folder, tmp_path):
    before = contents(tmp_path)
    project = Project.open(folder)
    assert project.load(folder / "a.jpg", SHAPE).labels.min() == 255
    assert project.reviews() == {}
    assert contents(tmp_path) == before


def test_work_comes_back_exactly_and_the_mask_holds_only_the_truth(folder):
    first = Project.open(folder)
    saved = work_on(first, folder / "a.jpg")
    project = Project.open(folder)
    work = project.load(folder / "a.jpg", SHAPE)
    assert all(np.array_equal(layer, saved.layers[name]) for name, layer in work.layers.items())
    assert (work.evidence.clicks, work.review) == (saved.evidence.clicks, Review.IN_PROGRESS)
    assert (Dataset.open(folder).read_mask(folder / "a.jpg") != 255).sum() == 7
    assert project.classes == first.classes and all(each.key for each in project.classes)


def test_photos_with_one_stem_keep_their_own_work(folder):
    project = Project.open(folder)
    work_on(project, folder / "a.jpg", 0)
    work_on(project, folder / "a.png", 1, Review.DONE)
    assert [project.load(photo, SHAPE).labels[0, 0] for photo in project.dataset.photos] == [0, 1, 255]
    assert project.reviews() == {folder / "a.jpg": Review.IN_PROGRESS, folder / "a.png": Review.DONE}
    assert project.unaccepted() == [folder / "a.jpg"]


def test_a_save_that_stops_between_its_two_files_keeps_the_new_truth(folder):
    project, photo = Project.open(folder), folder / "a.jpg"
    work_on(project, photo, 0)
    older = (project.store / "photos/a.jpg.work").read_bytes()
    newer = work_on(project, photo, 1)
    (project.store / "photos/a.jpg.work").write_bytes(older)
    work = Project.open(folder).load(photo, SHAPE)
    assert np.array_equal(work.evidence.truth(), newer.evidence.truth())
    assert work.labels[0, 0] == 1


def test_a_mask_that_another_program_changed_is_copied_before_it_is_replaced(folder):
    project, photo = Project.open(folder), folder / "a.jpg"
    work = work_on(project, photo)
    Dataset.open(folder).write_mask(photo, np.ones(SHAPE, np.uint8))
    theirs = project.dataset.mask_path(photo).read_bytes()
    work.evidence.add_click(Click(5, 5, 0))
    assert [copy.read_bytes() for copy in project.save(photo, work)] == [theirs]
    assert project.save(photo, work) == []


def test_erasing_everything_removes_the_mask_and_changes_the_fingerprint(folder):
    project, photo = Project.open(folder), folder / "a.jpg"
    work = work_on(project, photo)
    painted = masks_digest(project.dataset)
    work.labels[15] = 0
    project.save(photo, work)
    assert masks_digest(project.dataset) == painted
    work.evidence.erase(np.ones(SHAPE, bool), Box.whole(SHAPE))
    project.save(photo, work)
    assert project.dataset.labelled() == []
    assert masks_digest(project.dataset) != painted


def test_there_is_one_writer_and_it_is_up_to_date(folder):
    first, second = Project.open(folder), Project.open(folder)
    first.lock()
    with pytest.raises(ScenebrushError, match="open in another"):
        second.lock()
    work_on(first, folder / "a.jpg")
    with pytest.raises(ScenebrushError, match="changed in another"):
        second.lock()
    Project.open(folder).lock()


def test_a_single_photo_is_kept_in_the_users_data(folder, tmp_path):
    before = contents(folder)
    project = Project.open(folder / "a.jpg")
    project.set_classes(project.classes.added("x").added("y"))
    saved = work_on(project, folder / "a.jpg")
    assert contents(folder) == before and project.home.is_relative_to(tmp_path / "user data")
    assert np.array_equal(Project.open(folder / "a.jpg").load(folder / "a.jpg", SHAPE).labels, saved.labels)


def test_a_read_only_folder_shows_its_masks_until_they_are_replaced(folder, monkeypatch):
    work_on(Project.open(folder), folder / "a.png", 1, Review.DONE)
    Dataset.open(folder).write_mask(folder / "a.jpg", np.ones(SHAPE, np.uint8))
    before = contents(folder)
    monkeypatch.setattr(os, "access", lambda *_: False)
    work_on(Project.open(folder), folder / "a.jpg", 0)
    project = Project.open(folder)
    mask = project.dataset.read_mask(folder / "a.jpg")
    assert (mask[0, 0], mask[19, 39]) == (0, 1)
    assert project.dataset.labelled() == [folder / "a.jpg", folder / "a.png"]
    assert project.reviews()[folder / "a.png"] is Review.DONE
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["project.json", "photos/a.jpg.work"])
@pytest.mark.parametrize("share", [0, 0.5, 0.9])
def test_a_damaged_file_is_named_and_kept(folder, name, share):
    work_on(Project.open(folder), folder / "a.jpg")
    path = folder / ".scenebrush" / name
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    before = contents(folder)
    with pytest.raises(ScenebrushError, match=f"{path.name} is damaged"):
        Project.open(folder).load(folder / "a.jpg", SHAPE)
    assert contents(folder) == before


@pytest.mark.parametrize(("side", "padding"), [(10**6, 0), (-4, 0), (4, 1 << 26)])
def test_a_work_file_that_claims_too_much_is_refused(tmp_path, side, padding):
    header = {"format": 2, "height": side, "width": side, "review": "done", "clicks": []}
    with ZipFile(tmp_path / "a.work", "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("work.json", json.dumps(header) + " " * padding)
    with pytest.raises(ScenebrushError, match="damaged"):
        read_work(tmp_path / "a.work", None, ClassList.named("ab"))


def test_a_newer_format_is_refused(folder):
    (folder / ".scenebrush").mkdir()
    (folder / ".scenebrush/project.json").write_text(json.dumps({"format": 4, "classes": 5}))
    with pytest.raises(ScenebrushError, match="newer Scenebrush"):
        Project.open(folder)


def test_work_that_no_longer_fits_the_photo_or_classes_is_refused(folder):
    work_on(Project.open(folder), folder / "a.jpg")
    with pytest.raises(ScenebrushError, match="40x20 pixels"):
        Project.open(folder).load(folder / "a.jpg", (40, 20))
    (folder / "classes.txt").write_text("only\n")
    with pytest.raises(ScenebrushError, match='class "ground", which is not in classes'):
        Project.open(folder).load(folder / "a.jpg", SHAPE)


def test_importing_projects_is_light():
    code = "import sys, scenebrush.projects; print({'numba', 'sklearn', 'PySide6'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
