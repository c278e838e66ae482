"""Clicks and strokes on a photo whose colours say nothing, so that only the features can guide them."""

import numpy as np
import pytest

from scenebrush import Box, Model, segment
from scenebrush.arrays import blank_mask
from scenebrush.pretrained import dino

FLAT = np.full((240, 320, 3), 120, np.uint8)
THING = Box(80, 64, 208, 176)


@pytest.fixture
def runs(monkeypatch):
    """Makes every model count as pretrained, with features that tell `THING` from the rest."""
    features, runs = np.full((15, 20, 2), (0, 1), np.float32), []
    features[THING.scaled(FLAT.shape, features.shape).slices] = 1, 0
    monkeypatch.setattr(Model, "features", "pretrained")
    monkeypatch.setattr(dino, "patch_features", lambda image, pixels: runs.append(1) or features)
    monkeypatch.setattr(dino, "is_prepared", lambda image, pixels: False)
    return runs


def assert_is_the_thing(region):
    assert region[THING.grown(-10).slices].all()
    assert region.sum() == region[THING.grown(10).slices].sum()


def test_a_click_spreads_over_what_is_alike(runs, scene_model):
    segmentation = segment(FLAT, scene_model, classes=["thing"])
    segmentation.click(110, 100, "thing")
    assert_is_the_thing(segmentation.labels == 0)


def test_strokes_share_out_the_photo_by_what_is_alike(runs, scene_model):
    strokes = blank_mask(FLAT.shape)
    strokes[100, 100:130], strokes[100, 20:50] = 0, 1
    segmentation = segment(FLAT, scene_model, classes=["thing", "rest"])
    segmentation.paint(strokes)
    assert_is_the_thing(segmentation.labels == 0)


def test_without_waiting_no_correction_runs_the_network(runs, scene_model, monkeypatch):
    monkeypatch.setattr(Model, "scores", lambda *_: runs.append(1))
    segmentation = segment(FLAT, scene_model, labels=np.zeros(FLAT.shape[:2], np.uint8), wait=False)
    segmentation.click(110, 100, 1)
    segmentation.reject(300, 200)
    segmentation.select_box(THING, 2)
    segmentation.paint(np.zeros((2, 9), np.uint8), Box(140, 120, 149, 122))
    assert segmentation.labels[100, 110] == 1 and not runs
