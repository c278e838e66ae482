import numpy as np
import pytest

import scenebrush
from scenebrush.evaluation.metrics import Confusion, near_borders


def test_figures_from_a_worked_example():
    truth, labels = np.uint8([0, 0, 0, 0, 1, 1, 255]), np.uint8([0, 0, 0, 1, 1, 255, 0])
    confusion = Confusion.between(truth, labels, 3)
    assert confusion.accuracy == pytest.approx(4 / 6)
    assert confusion.class_average == pytest.approx((3 / 4 + 1 / 2) / 2)
    assert confusion.mean_iou == pytest.approx((3 / 4 + 1 / 3) / 2)
    assert np.isnan(confusion.ious[2])


def test_borders_are_four_pixels_wide_and_labelled():
    truth = np.repeat(np.uint8([0, 1, 255]), 10)[None]
    assert np.flatnonzero(near_borders(truth)).tolist() == [*range(6, 14), *range(16, 20)]


def test_classes_match_by_name(scene_model, write_scenes, tmp_path):
    dataset = write_scenes(tmp_path, names=["moon", "grass", "sky"], repaint=np.uint8([2, 1, 0]).take)
    evaluation = scenebrush.evaluate(scene_model, dataset)
    rows = evaluation.figures()["classes"]
    assert rows["sky"]["iou"] > 0.97 and rows["grass"]["iou"] > 0.97 and rows["moon"]["accuracy"] == 0
    assert evaluation.unknown == ["moon"]
