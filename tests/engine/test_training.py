import multiprocessing
import os
import sys
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import scenebrush
from scenebrush import Cancelled, Dataset, Learner, ScenebrushError, train
from scenebrush.arrays import blank_mask
from scenebrush.parallel import each
from scenebrush.progress import silent
from scenebrush.training.examples import choose_examples
from scenebrush.training.holdout import forest_parts, hold_out
from scenebrush.training.presets import DEFAULT, PAPER, QUICK
from scenebrush.training.sources import gather
from scenebrush.training.survey import SCALES, survey
from scenebrush.training.views import Variation, View

SMALL_PAPER = replace(PAPER, textons=32, rounds=200, pools=2, pool=300)
SMALL_DEFAULT = replace(DEFAULT, textons=32, copies=2, rounds=20, pool=100)


@pytest.fixture
def accuracy(scene):
    def measure(model, ids=(0, 1, 2)):
        return np.mean(
            [model.label(image) == np.array(ids)[mask] for image, mask in map(scene, range(60, 63))]
        )

    return measure


@pytest.mark.parametrize("preset", [SMALL_PAPER, SMALL_DEFAULT], ids=["paper", "default"])
def test_the_same_seed_gives_the_same_model_on_any_number_of_threads(
    preset, write_scenes, tmp_path, accuracy
):
    dataset, files = write_scenes(tmp_path / "scenes", 16), []
    try:
        for threads, seed in [(1, 7), (3, 7), (2, 8)]:
            scenebrush.set_threads(threads)
            model = train(dataset, preset, seed=seed)
            model.save(tmp_path / "model")
            files.append((tmp_path / "model").read_bytes())
    finally:
        scenebrush.set_threads(os.cpu_count())
    assert files[0] == files[1] != files[2]
    assert accuracy(model) > 0.9
    assert np.isfinite(model.curve[0, 2]) == preset.tuned


def test_sparse_strokes_train_and_ids_do_not_shift(write_scenes, tmp_path, accuracy):
    def strokes(mask):
        sparse = blank_mask(mask.shape)
        sparse[::12] = np.uint8([1, 3, 4])[mask[::12]]
        return sparse

    dataset = write_scenes(tmp_path, names=["unused", "sky", "spare", "grass", "ball"], repaint=strokes)
    model = train(dataset, "quick")
    assert model.classes == dataset.classes
    assert model.knows(model.classes).tolist() == [False, True, False, True, True]
    assert accuracy(model, (1, 3, 4)) > 0.97


def test_a_few_strokes_teach_what_is_under_them_not_where_they_are(tmp_path):
    rng, (y, x) = np.random.default_rng(0), np.indices((240, 320))
    spots = np.any([np.hypot(y - 120, x - centre) < 12 for centre in (30, 160, 290)], axis=0)
    photo = np.where(spots[..., None], (110, 70, 40), (90, 130, 50)) + rng.normal(0, 8, (240, 320, 1))
    PIL.Image.fromarray(photo.astype(np.uint8)).save(tmp_path / "field.png")
    scenebrush.ClassList.named(["grass", "cow"]).write(tmp_path / "classes.txt")
    dataset, strokes = Dataset.open(tmp_path), blank_mask(photo.shape)
    strokes[80:86, 100:220] = strokes[170:176, 100:220] = 0
    strokes[117:123, 22:38] = strokes[117:123, 282:298] = 1
    dataset.write_mask(dataset.photos[0], strokes)
    cows = Learner().update(dataset).label(photo.astype(np.uint8)) == 1
    assert cows[120, 160] and (cows & spots).sum() / (cows | spots).sum() > 0.45
