"""A project of format 2, with edits, tags and a merged class. It is never made again."""

import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from scenebrush import Click, Project
from scenebrush.projects import Review, with_present_classes

STORED = Path(__file__).parent
SHAPE = (24, 32)


def copy_of(name, tmp_path):
    return shutil.copytree(STORED / name / "project", tmp_path / "project")


@pytest.mark.parametrize("saved_again", [False, True])
def test_a_project_of_format_2_opens_whole(tmp_path, saved_again):
    project = Project.open(copy_of("format-2", tmp_path))
    photo = project.source / "a.png"
    if saved_again:
        project.lock()
        project.save(photo, project.load(photo, SHAPE))
        project.unlock()
        project = Project.open(project.source)
    assert project.classes.names == ["sky", "lawn"] and project.kinds == {
        project.classes[1].key: "vegetation"
    }
    assert project.tags == {"a.png": "garden", "b.png": "海辺"} and project.suggested_tags == {
        "c.png": "garden"
    }
    assert project.sequence and project.reviews() == {photo: Review.IN_PROGRESS}
    work = project.load(photo, SHAPE)
    assert np.array_equal(work.labels, np.indices(SHAPE)[0] >= 12) and work.evidence.clicks == [
        Click(28, 20, 1)
    ]
    assert [edit.target.classes for edit in work.recipe.edits] == [("sky",), ("bush",), ("sky",)]
    darker, erased, blurred = with_present_classes(work.recipe, project).edits
    assert (darker.effect, darker.values, darker.feather) == ("exposure", {"stops": -1.5}, 10)
    assert (erased.effect, erased.enabled, erased.target.classes) == ("erase", False, ("lawn",))
    assert erased.target.point == (28, 20) and erased.target.strokes[0].points == ((24, 12), (24, 23))
    assert (erased.target.strokes[0].kind, erased.target.strokes[0].radius) == ("split", 1.5)
    assert blurred.effect == "blur" and blurred.target.inverted


def test_what_is_saved_is_refused_by_a_reader_of_format_1(tmp_path):
    """That reader would drop a recipe when it saved the photo again."""
    project = Project.open(copy_of("format-1", tmp_path))
    photo = project.source / "images/a.png"
    project.lock()
    project.save(photo, project.load(photo, (36, 48)))
    project.unlock()
    with ZipFile(project.store / "photos/a.png.work") as archive:
        records = (archive.read("work.json"), (project.store / "project.json").read_bytes())
    assert all(json.loads(record)["format"] > 1 for record in records)
    assert Project.open(project.source).flagged == {"c.png"}
