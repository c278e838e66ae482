import weakref
from itertools import pairwise

import cv2
import numpy as np
import pytest
from scipy import ndimage

import scenebrush
from scenebrush.video import carried_scores, carrying, label_frames, labelling
from scenebrush.video.motion import Motion, flow_view

CLASSES = ["sky", "grass", "ball"]


def test_motion_moves_labels_and_scores_of_any_size_alike(pan):
    (before, old), (now, new) = pan(2, step=6)
    motion = Motion(flow_view(before), flow_view(now))
    scores = motion.moved_scores((old[::2, ::2, None] == np.arange(200) - 197).astype(np.float32))
    assert np.mean(motion.moved_labels(old) != new) < 0.1 * np.mean(old != new)
    assert np.mean(scores.argmax(axis=2) - 197 != new[::2, ::2]) < 0.1 * np.mean(old != new)
    assert not motion.is_cut and motion.trust[:, -3:].max() == 0 and motion.trust[:, :200].mean() > 0.95


def test_labels_flicker_less_and_keep_up(pan, scene_model):
    images, truths = map(np.array, zip(*pan(15, noise=8), strict=True))
    alone = np.array([scene_model.label(image) for image in images])
    together = np.array(list(label_frames(scene_model, images)))
    still = truths[1:] == truths[:-1]
    assert np.sum((together[1:] != together[:-1]) & still) < 0.7 * np.sum((alone[1:] != alone[:-1]) & still)
    assert np.mean(together == truths) > np.mean(alone == truths) - 0.003


@pytest.mark.parametrize("before", [1, 2, 4])
def test_nothing_crosses_a_cut(pan, scene_model, before):
    first, second = ([image for image, _ in pan(4, seed)] for seed in (0, 5))
    joined = list(label_frames(scene_model, first[:before] + second))[before:]
    assert np.array_equal(joined, list(label_frames(scene_model, second)))
    assert np.array_equal(joined[0], scene_model.label(second[0]))


def test_no_frame_is_held_for_long(pan, scene_model):
    image, held = pan(1)[0][0], []

    def frames():
        for _ in range(60):
            held.append(weakref.ref(frame := image.copy()))
            yield frame

    assert max(sum(each() is not None for each in held) for _ in label_frames(scene_model, frames())) < 20


def test_frames_of_any_shape_follow_each_other(scene_model):
    shapes = [(1, 1), (1, 1), (2, 3000), (2, 3000), (40, 40), (80, 80), (900, 3), (900, 3)]
    images = [np.full((*shape, 3), 90, np.uint8) for shape in shapes]
    assert [mask.shape for mask in label_frames(scene_model, images)] == shapes
    for before, now in pairwise(images):
        assert carried_scores(before, np.ones(before.shape[:2], np.uint8), now, CLASSES).argmax(axis=2).all()


@pytest.mark.parametrize("with_model", [False, True])
def test_carried_labels_follow_the_scene_and_overrule_the_model(pan, scene_model, with_model):
    (before, old), (now, new) = pan(2, step=6)
    old, new = (np.array([0, 1, 3], np.uint8)[mask] for mask in (old, new))
    classes = [*CLASSES, "apple"]
    carried = carried_scores(before, old, now, classes)
    labels = scenebrush.segment(
        now, scene_model if with_model else None, classes=classes, carried=carried
    ).labels
    assert np.mean(labels != new) < 0.3 * np.mean(old != new)


def test_unlabelled_parts_and_other_scenes_carry_nothing(pan):
    (before, old), (now, _) = pan(2)
    assert carried_scores(before, old, pan(1, seed=5)[0][0], CLASSES) is None
    old[:20] = 255
    scores = carried_scores(before, old, now, CLASSES)
    assert not scores[: len(scores) // 6].any() and scores[len(scores) // 4 :].min(axis=2).max() < 0
    assert carried_scores(before, np.full_like(old, 255), now, CLASSES) is None


@pytest.mark.parametrize("labels", [np.zeros((5, 5), np.uint8), np.full((96, 128), 3, np.uint8), None])
def test_labels_that_do_not_fit_are_refused(pan, labels):
    image = pan(1)[0][0]
    with pytest.raises(scenebrush.ScenebrushError, match="previous frame"):
        carried_scores(image, labels, image, CLASSES)


def test_steadying_agrees_with_a_naive_one():
    rng = np.random.default_rng(0)
    mask, old_mask = rng.integers(9, size=(2, 12, 15), dtype=np.uint8)
    image, old_image = rng.integers(40, size=(2, 12, 15, 3), dtype=np.uint8)
    near = np.array([ndimage.maximum_filter(mask == label, 3) for label in range(9)])
    alike = np.abs(image.astype(int) - old_image).sum(axis=2) <= labelling._SAME_LOOK
    expected = np.where(alike & np.take_along_axis(near, old_mask[None], 0)[0], old_mask, mask)
    assert np.array_equal(labelling._steadied(mask, image, old_mask, old_image), expected)


def test_the_vote_agrees_with_a_naive_one():
    rng = np.random.default_rng(0)
    labels = rng.choice(np.uint8([0, 1, 2, 255]), (3, 3)).repeat(6, 0).repeat(7, 1)
    before, now = rng.integers(12, size=(2, 18, 21, 15), dtype=np.uint8)
    sources, scores = rng.uniform(-3, 23, (18, 21, 2)).astype(np.float32), np.zeros((18, 21, 3), np.float32)
    carrying._vote(labels, before, now, sources, scores, 0, 18)
    rows, columns = np.indices(labels.shape)
    for at in np.ndindex(labels.shape):
        x, y = sources[at].clip(0, (20, 17))
        weights = np.exp(-((rows - y) ** 2 + (columns - x) ** 2) / (2 * carrying._SPREAD**2))
        weights /= (
            1 + (np.abs(before.astype(int) - now[at]).mean(axis=2) / carrying._ALIKE_LEVELS) ** 2
        ) ** 2
        weights *= np.maximum(np.abs(rows - round(y)), np.abs(columns - round(x))) <= carrying._REACH
        shares = np.bincount(labels.ravel(), weights.ravel(), 256) / weights.sum()
        assert np.allclose(scores[at], (shares[:3] - shares.max()) * (shares.argmax() != 255), atol=1e-4)


def test_the_number_of_threads_changes_nothing(pan, scene_model, monkeypatch):
    images, results, usual = [image for image, _ in pan(7, noise=8)], [], cv2.getNumThreads()
    for threads in (1, 3):
        monkeypatch.setattr("scenebrush.parallel._threads", threads)
        cv2.setNumThreads(threads)
        results.append(list(label_frames(scene_model, images)))
    cv2.setNumThreads(usual)
    assert np.array_equal(*results)
