"""Files as each release wrote them. They are never made again: every later release must open them whole."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from scenebrush import Click, Learner, Model, Project, read_image
from scenebrush.projects.work import Review
from scenebrush.scaling import resize_scores

STORED = Path(__file__).parent


@pytest.fixture
def first(tmp_path):
    return shutil.copytree(STORED / "format-1", tmp_path / "stored")


def test_a_project_of_format_1_opens_whole(first):
    project, expected = Project.open(first / "project"), np.load(first / "expected.npz")
    a, b = (project.source / "images" / name for name in ("a.png", "sub/b.png"))
    assert project.classes.names == ["sky", "grass", "red ball"]
    assert project.kinds == {project.classes[2].key: "object"} and project.flagged == {"c.png"}
    assert project.reviews() == {a: Review.DONE, b: Review.IN_PROGRESS}
    accepted, painted = project.load(a, (36, 48)), project.load(b, (36, 48))
    assert np.array_equal(accepted.evidence.base[2:], expected["a"][2:])
    assert np.argwhere(accepted.ignored == 0).tolist() == [[y, x] for y in range(2) for x in range(3)]
    assert painted.evidence.clicks == [Click(5, 3, 0), Click(7, 33, 2, rejected=True)]
    assert np.array_equal(painted.evidence.strokes[::6], expected["b"][::6])
    assert np.array_equal(painted.labels, expected["b"])


@pytest.mark.parametrize("name", ["project/.scenebrush/trained", "project/.scenebrush/current", "paper"])
def test_a_model_of_format_1_gives_the_probabilities_that_it_gave(first, name):
    """Fails if a descriptor or a plane changes its meaning."""
    scores = Model.load(first / f"{name}.model").scores(read_image(first / "project/images/c.png"))
    difference = resize_scores(np.exp(scores), (18, 24)) - np.load(first / "expected.npz")[Path(name).name]
    assert np.abs(difference).mean() < 2e-4


def test_learning_goes_on_from_a_model_of_format_1(first):
    project = Project.open(first / "project")
    model = Learner(Model.load(project.store / "current.model")).update(project.dataset)
    labels = model.label(read_image(first / "project/images/a.png"))
    assert (labels == np.load(first / "expected.npz")["a"]).mean() > 0.95


@pytest.mark.parametrize("name", ["separable", pytest.param("pretrained", marks=pytest.mark.extra)])
def test_a_model_of_format_2_gives_the_probabilities_that_it_gave(name):
    """Networks round differently on other processors, hence the wider margin."""
    model, margin = Model.load(STORED / f"format-2/{name}.model"), 2e-4
    if model.features == "pretrained":
        pytest.importorskip("transformers")
        margin = 0.01
    found = resize_scores(
        np.exp(model.scores(read_image(STORED / "format-1/project/images/c.png"))), (18, 24)
    )
    assert np.abs(found - np.load(STORED / "format-2/probabilities.npz")[name]).mean() < margin
