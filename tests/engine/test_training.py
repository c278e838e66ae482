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
from scenebrush.textons.scales import SCALES
from scenebrush.training.examples import choose_examples
from scenebrush.training.holdout import forest_parts, hold_out
from scenebrush.training.presets import DEFAULT, PAPER, QUICK
from scenebrush.training.sources import gather
from scenebrush.training.survey import survey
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


@pytest.mark.parametrize(
    "learn", [lambda dataset: train(dataset, "quick"), lambda dataset: Learner().update(dataset)]
)
def test_one_painted_pixel_is_enough(learn, write_scenes, tmp_path, accuracy):
    def dot(mask):
        sparse = blank_mask(mask.shape)
        sparse[3, 3] = 1
        return sparse

    assert accuracy(learn(write_scenes(tmp_path, 1, repaint=dot)), (1, 1, 1)) == 1


def test_datasets_join_by_class_name(write_scenes, scenes, tmp_path, accuracy):
    other = write_scenes(tmp_path, names=["ball", "moon", "sky", "grass"], repaint=np.uint8([2, 3, 0]).take)
    model = train([scenes, other], "quick")
    assert model.classes.names == ["sky", "grass", "ball", "moon"]
    assert accuracy(model) > 0.97


def test_a_large_dataset_is_shared_among_a_forest(write_scenes, tmp_path, accuracy):
    reports = []
    dataset = write_scenes(tmp_path, 9)
    model = train(
        dataset, replace(QUICK, textons=32, member_photos=3), progress=lambda *told: reports.append(told)
    )
    assert ("Part 3 of 3: Reading photos", 3, 3) in reports
    assert accuracy(model) > 0.97


def test_every_member_of_a_forest_sees_a_rare_class():
    areas = np.column_stack([np.ones(12, int), np.arange(12) == 4])
    assert [part.tolist() for part in forest_parts(areas, 4)] == [
        [0, 3, 4, 6, 9],
        [1, 4, 7, 10],
        [2, 4, 5, 8, 11],
    ]


def test_every_stage_reports_and_can_be_cancelled(scenes):
    preset, reports = replace(QUICK, textons=16), []
    train(scenes, preset, progress=lambda *told: reports.append(told))
    last = {stage: (done, total) for stage, done, total in reports}
    assert len(last) >= 6 and all(done == total > 0 for done, total in last.values())
    for cancelled in last:

        def cancel(stage, done, total, cancelled=cancelled):
            if stage == cancelled:
                raise Cancelled

        with pytest.raises(Cancelled):
            train(scenes, preset, progress=cancel)


def test_nothing_painted_and_unknown_presets_are_named(write_scenes, tmp_path):
    dataset = write_scenes(tmp_path, 1, repaint=lambda mask: blank_mask(mask.shape))
    for learn in (train, Learner().update):
        with pytest.raises(ScenebrushError, match="Nothing is painted"):
            learn(dataset)
    with pytest.raises(ScenebrushError, match="quick, default, paper"):
        train(dataset, "best")


def test_a_thick_stroke_does_not_drown_a_thin_one():
    mask = blank_mask((96, 128))
    mask[:50], mask[80, :64] = 0, 0
    view = View(None, mask, Variation(), np.zeros((1, 24, 32), np.uint16))
    examples = choose_examples([view], 2, 1000, np.ones(1, np.float32), np.random.default_rng(0))
    thin = examples.weights[examples.ys == 40].sum() / examples.weights.sum()
    assert thin > 3 * 64 / np.count_nonzero(mask == 0)


def test_holding_out_keeps_like_frames_together_and_every_class_in():
    rng = np.random.default_rng(0)
    shots = rng.integers(256, size=(16, 6, 8, 3))
    frames = (np.repeat(shots, 3, axis=0) + rng.integers(5, size=(48, 6, 8, 3))).clip(0, 255).astype(np.uint8)
    areas = np.column_stack([np.ones(48, int), np.zeros(48, int)])
    held = hold_out(frames, areas).reshape(16, 3)
    assert held.mean() == 0.25 and (held == held[:, :1]).all()
    areas[held.ravel().argmax(), 1] = 5
    assert not areas[hold_out(frames, areas), 1].any()


@pytest.mark.parametrize(("stripe", "side", "scale"), [(400, 800, 0), (12, 800, 2), (12, 200, 0)])
def test_the_working_scale_follows_how_thin_the_classes_are(stripe, side, scale, tmp_path):
    (tmp_path / "classes.txt").write_text("a\nb\n")
    PIL.Image.new("RGB", (side, side)).save(tmp_path / "a.png")
    dataset = Dataset.open(tmp_path)
    dataset.write_mask(dataset.photos[0], np.tile(np.arange(side) // stripe % 2, (side, 1)).astype(np.uint8))
    assert survey(gather([dataset])[1], 2, SCALES[-1], silent).pixels == SCALES[scale]
    assert Learner().update(dataset).pixels == SCALES[min(scale, 1)]


@pytest.mark.parametrize(("photos", "painted"), [(1, 0.6), (5, 3), (16, 0.2)])
def test_masks_and_many_photos_keep_position_and_context(photos, painted):
    assert DEFAULT.for_data(photos, painted, SCALES[0]) == DEFAULT


def test_live_learning_follows_the_masks_from_cached_textons(
    write_scenes, scene, tmp_path, monkeypatch, accuracy
):
    dataset, learner = write_scenes(tmp_path), Learner()
    assert accuracy(learner.update(dataset)) > 0.97
    monkeypatch.setattr("scenebrush.training.learner.Sight", None)
    for seed, photo in enumerate(dataset.photos):
        dataset.write_mask(photo, np.uint8([1, 0, 2])[scene(seed)[1]])
    assert accuracy(learner.update(dataset), (1, 0, 2)) > 0.97


def test_adding_a_class_keeps_what_was_learned(write_scenes, scene, scene_model, tmp_path, accuracy):
    def paint_only_the_ball(mask):
        return np.where((mask == 2) & (np.indices(mask.shape)[0] % 6 == 0), 0, 255).astype(np.uint8)

    dataset = write_scenes(tmp_path, 2, ["moon", "ball", "grass", "sky"], paint_only_the_ball)
    model = Learner(scene_model).update(dataset)
    model.save(tmp_path / "model")
    assert accuracy(scenebrush.Model.load(tmp_path / "model"), (3, 2, 0)) > 0.96
    assert Learner(model).update(dataset).prior is scene_model


def test_the_most_useful_photo_is_the_unfamiliar_one(scenes, scene_model, tmp_path):
    strange = np.random.default_rng(0).integers(256, size=(96, 128, 3), dtype=np.uint8)
    PIL.Image.fromarray(strange).save(tmp_path / "strange.png")
    (tmp_path / "broken.jpg").write_bytes(b"no")
    photos = [scenes.photos[0], tmp_path / "broken.jpg", tmp_path / "strange.png", scenes.photos[1]]
    assert scenebrush.most_useful_photo(scene_model, photos) == tmp_path / "strange.png"


def test_live_learning_keeps_a_class_that_only_an_old_photo_has(write_scenes, scene, tmp_path, monkeypatch):
    monkeypatch.setattr("scenebrush.training.learner._MOST_PHOTOS", 2)
    dataset = write_scenes(tmp_path, 5, repaint=lambda mask: np.where(mask == 2, 255, mask).astype(np.uint8))
    dataset.write_mask(dataset.photos[0], scene(0)[1])
    os.utime(dataset.mask_path(dataset.photos[0]), (0, 0))
    assert Learner().update(dataset).knows(dataset.classes).all()


def test_a_thin_stroke_over_a_full_mask_is_learned(tmp_path, scene):
    image, mask = scene(0, (2000, 3000))
    mask[100:800, 1000:1003] = 3
    (tmp_path / "classes.txt").write_text("sky\ngrass\nball\npole\n")
    PIL.Image.fromarray(image).save(tmp_path / "a.jpg")
    dataset = Dataset.open(tmp_path)
    dataset.write_mask(dataset.photos[0], mask)
    assert Learner().update(dataset).knows(dataset.classes).all()


def test_cancelling_gives_blas_its_threads_back(scenes):
    def cancel(stage, done, total):
        if stage == "Counting textons" and done:
            raise Cancelled

    with threadpool_limits(2, "blas"):
        with pytest.raises(Cancelled):
            train(scenes, replace(QUICK, textons=16), progress=cancel)
        assert all(pool["num_threads"] == 2 for pool in threadpool_info() if "numpy" in pool["filepath"])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_can_use_the_thread_pool():
    assert each(abs, [-1, -2, -3]) == [1, 2, 3]
    with multiprocessing.get_context("fork").Pool(1) as processes:
        assert processes.apply_async(each, (abs, [-4, -5])).get(60) == [4, 5]


@pytest.mark.parametrize("preset", [SMALL_PAPER, replace(SMALL_DEFAULT, vote_examples=0, mixture=(1,))])
def test_separable_filters_find_the_classes_from_rows_and_columns(preset, scenes, scene, tmp_path, accuracy):
    train(scenes, preset, separable=True).save(tmp_path / "model")
    model = scenebrush.Model.load(tmp_path / "model")
    assert accuracy(model) > 0.85
    odds = np.diff(model.scores(scene(60)[0]), axis=2).clip(-20, 20)
    plain = np.abs(odds).max(axis=2) < 9  # clear of the floor on probabilities
    corners = plain[1:, 1:] & plain[:-1, 1:] & plain[1:, :-1] & plain[:-1, :-1]
    assert np.abs(np.diff(np.diff(odds, axis=0), axis=1)[corners]).max() < 1e-3


@pytest.mark.parametrize("learner", ["train", "live", "live on a model"])
def test_a_few_strokes_teach_what_is_under_them_not_where_they_are(learner, scene_model, tmp_path):
    rng, (y, x) = np.random.default_rng(0), np.indices((240, 320))
    spots = np.any([np.hypot(y - 120, x - centre) < 12 for centre in (30, 160, 290)], axis=0)
    photo = np.where(spots[..., None], (110, 70, 40), (90, 130, 50)) + rng.normal(0, 8, (240, 320, 1))
    PIL.Image.fromarray(photo.astype(np.uint8)).save(tmp_path / "field.png")
    scenebrush.ClassList.named(["grass", "cow"]).write(tmp_path / "classes.txt")
    dataset, strokes = Dataset.open(tmp_path), blank_mask(photo.shape)
    strokes[80:86, 100:220] = strokes[170:176, 100:220] = 0
    strokes[117:123, 22:38] = strokes[117:123, 282:298] = 1
    dataset.write_mask(dataset.photos[0], strokes)
    learn = {"train": train, "live": Learner().update, "live on a model": Learner(scene_model).update}
    cows = learn[learner](dataset).label(photo.astype(np.uint8)) == 1
    assert cows[120, 160] and (cows & spots).sum() / (cows | spots).sum() > 0.45
