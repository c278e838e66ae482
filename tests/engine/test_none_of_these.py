"""Models learn and answer "none of these"."""

from dataclasses import replace

import numpy as np
import PIL.Image
import pytest

import scenebrush
from scenebrush import Dataset, Learner, Model, evaluate, segment, train
from scenebrush.boosting.losses import resolved
from scenebrush.datasets import Truth
from scenebrush.models.starter import is_texton_starter
from scenebrush.training.presets import PAPER
from scenebrush.video import label_frames
from scenebrush_labeler.locations import PRETRAINED_STARTER, STARTER_MODEL


def balls(mask):
    return np.where(mask == 2, np.uint8(0), np.uint8(255))


@pytest.fixture(scope="module")
def finished(tmp_path_factory, scene):
    """Only the balls are labelled, and the rest is none of these."""
    root = tmp_path_factory.mktemp("balls")
    (root / "classes.txt").write_text("ball")
    for seed in range(4):
        PIL.Image.fromarray(scene(seed)[0]).save(root / f"{seed}.png")
        Dataset.open(root).write_truth(
            root / f"{seed}.png", Truth(balls(scene(seed)[1]), absent=frozenset({0}))
        )
    return Dataset.open(root)


@pytest.mark.parametrize("how", ["quick", "paper", "live"])
def test_a_model_of_one_class_leaves_the_rest_unlabelled(finished, scene, tmp_path, how):
    preset = replace(PAPER, rounds=300, pools=2) if how == "paper" else how
    (Learner().update(finished) if how == "live" else train(finished, preset)).save(tmp_path / "balls.model")
    model, (image, mask) = Model.load(tmp_path / "balls.model"), scene(20)
    assert model.classes.names == ["ball"]
    for labels in (model.label(image), segment(image, model).labels, *label_frames(model, [image] * 6)):
        assert np.mean(labels == balls(mask)) > 0.96 and np.mean(labels[mask == 2] == 0) > 0.7


def test_evaluation_counts_a_class_that_is_given_to_none_of_these(finished, scene_model, tmp_path):
    assert evaluate(scene_model, finished).figures()["classes"]["(none of these)"]["accuracy"] > 0.98
    everywhere = Dataset(finished.root, finished.classes, finished.photos, tmp_path / "masks")
    for photo in finished.photos:
        everywhere.write_mask(photo, finished.read_mask(photo))
    result = evaluate(model := train(everywhere, "quick"), finished)
    assert result.figures()["classes"]["ball"]["iou"] < 0.1 and list(
        evaluate(model, everywhere).figures()["classes"]
    ) == ["ball"]
    scenebrush.write_report(train(finished, "quick"), finished, result, tmp_path / "report.html")
    assert "none of these" in (tmp_path / "report.html").read_text()


def test_classes_that_the_user_does_not_have_are_none_of_these(scene, scene_model):
    image, mask = scene(21)
    segmentation = segment(image, scene_model, classes=["ball"])
    assert np.mean(segmentation.labels == balls(mask)) > 0.98 and segmentation.probabilities.shape[2] == 1
    y, x = np.argwhere(mask == 2).mean(axis=0)
    segmentation.reject(x, y)
    segmentation.set_model(scene_model)
    assert np.mean(segmentation.labels == 255) > 0.99


def test_a_class_that_is_added_later_is_not_ruled_out_by_earlier_photos(finished, scene, tmp_path):
    classes = finished.classes.added("sky")
    dataset = Dataset(finished.root, classes, finished.photos, tmp_path / "masks")
    for photo in finished.photos:
        dataset.write_truth(photo, finished.read_truth(photo))
    stroke = np.full((96, 128), 255, np.uint8)
    stroke[4:10, 10:118] = 1
    dataset.write_truth(finished.photos[0], Truth(stroke, finished=False))
    image, mask = scene(22)
    labels = Learner().update(dataset).label(image)
    assert np.mean(labels[mask == 0] == 1) > 0.5 and np.mean(labels[mask == 1] == 255) > 0.9


def test_partial_targets_are_shared_by_probability_and_others_stay():
    targets = np.float32([[0, 0.5, 1], [0.2, 0.3, 0.5], [0, 1, 0]])
    found = resolved(targets, np.float32([[0.5, 0.4, 0.1]] * 3))
    assert np.allclose(found, [[0, 2 / 3, 1 / 3], [0.2, 0.3, 0.5], [0, 1, 0]])


def test_the_texton_starter_is_recognised_and_no_other_model():
    """After training the starter again, add its checksum."""
    assert is_texton_starter(Model.load(STARTER_MODEL)) and not is_texton_starter(
        Model.load(PRETRAINED_STARTER)
    )
