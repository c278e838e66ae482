"""A project as the window of 0.3.0 left it, with what that release read from it. It is never made again.

Photo a is accepted, b has strokes and a click, c and d came with masks, d has strokes too, and e has an edit.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

from scenebrush import Click, Dataset, Learner, Model, Project, export_labels, read_image
from scenebrush.projects import Review
from scenebrush.projects.catching_up import bind, catch_up, unbound

STORED = Path(__file__).with_name("release-0.3.0")
EXPECTED = dict(np.load(STORED / "expected.npz"))
SHAPE, NAMES = (48, 64), ["sky", "grass", "ball"]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED / "project", tmp_path / "project")


def in_stored_ids(mask, classes):
    return np.array([NAMES.index(name) for name in classes.names] + [255] * 253)[mask]


@pytest.mark.parametrize("upgraded", [False, True])
@pytest.mark.parametrize("sorted_classes", [False, True])
def test_the_project_opens_whole(folder, tmp_path, upgraded, sorted_classes):
    if sorted_classes:
        legend = folder / "classes.txt"
        legend.write_text("\n".join(sorted(legend.read_text().splitlines())))
    if upgraded:
        (project := Project.open(folder)).lock()
        catch_up(project)
        for photo in unbound(project):
            bind(project, photo)
        project.unlock()
        assert not unbound(Project.open(folder))
    project = Project.open(folder)
    works = {photo.stem: project.load(photo, SHAPE) for photo in project.dataset.photos}
    for name, work in works.items():
        assert np.array_equal(in_stored_ids(work.truth().mask, project.classes), EXPECTED[f"{name} truth"])
        assert np.array_equal(in_stored_ids(work.labels, project.classes), EXPECTED[f"{name} shown"])
    assert [works[name].review for name in "abd"] == [Review.DONE, Review.IN_PROGRESS, Review.IN_PROGRESS]
    assert [name for name, work in works.items() if work.evidence.finished] == ["a", "c", "d"]
    assert works["b"].evidence.clicks == [Click(20, 22, project.classes.id_of("ball"))]
    assert np.count_nonzero(works["a"].ignored == 0) == 5
    assert [(edit.effect, edit.target.classes) for edit in works["e"].recipe.edits] == [("tint", ("sky",))]
    assert project.flagged == {"b.png"} and project.tags == {"e.png": "park"}
    assert list(project.merged.values()) == [project.classes[project.classes.id_of("grass")].key]
    export_labels(project.dataset, tmp_path / "out", "masks")
    exported = Dataset.open(tmp_path / "out")
    assert [photo.stem for photo in exported.labelled()] == list("abcd")
    for photo in exported.labelled():
        mask = in_stored_ids(exported.read_mask(photo), exported.classes)
        assert np.array_equal(mask, EXPECTED[f"{photo.stem} truth"])


@pytest.mark.parametrize("name", ["current", "trained"])
def test_a_model_labels_as_it_did_and_learning_goes_on_from_it(folder, name):
    model, image = Model.load(folder / f".scenebrush/{name}.model"), read_image(folder / "f.png")
    assert np.mean(model.label(image) == EXPECTED[name]) > 0.999
    assert np.mean(Learner(model).update(Dataset.open(folder)).label(image) == EXPECTED[name]) > 0.9
