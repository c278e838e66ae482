import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scenebrush
from scenebrush import parallel
from scenebrush.inpainting import Plan, inpaint, plan_fill
from scenebrush.scaling import resize_image, resize_mask

SKY, GRASS, BALL = range(3)


def landscape(shape=(120, 160), slope=0.0):
    """Smooth sky over rough grass, and a hole across the horizon."""
    y, x = np.indices(shape)
    labels = (y > shape[0] / 2 + slope * (x - shape[1] / 2)).astype(np.uint8)
    noise = np.random.default_rng(0).normal(0, 1, (*shape, 1)) * np.array([0.004, 0.05])[labels, None]
    pixels = np.array([(0.45, 0.6, 0.9), (0.25, 0.5, 0.2)])[labels] + noise
    hole = np.hypot(y - shape[0] / 2, x - shape[1] / 2) < shape[0] / 5
    return pixels.astype(np.float32), hole, labels


@pytest.mark.parametrize("slope", [0, 0.3])
@pytest.mark.parametrize("labelled", [True, False])
def test_the_horizon_carries_through(slope, labelled):
    pixels, hole, labels = landscape(slope=slope)
    filled, relabelled = inpaint(pixels, hole, labels if labelled else None)
    assert ((filled[..., 2] < 0.55) == labels)[hole].mean() > 0.96
    if labelled:
        assert (relabelled == (filled[..., 2] < 0.55))[hole].mean() > 0.995
    else:
        assert relabelled is None


@pytest.mark.parametrize("shape", [(120, 160), (900, 1200)])
def test_the_fill_is_as_sharp_as_its_surroundings(shape):
    pixels, hole, labels = landscape(shape)
    filled, _ = inpaint(pixels, hole, labels)
    grass = hole & np.roll(labels == GRASS, shape[0] // 20, 0)
    ours, real = (np.diff(each[..., 1], prepend=0)[grass].std() for each in (filled, pixels))
    assert ours == pytest.approx(real, rel=0.08)


def test_labels_decide_between_sources_that_look_alike():
    pixels = np.random.default_rng(0).normal(0.5, 0.03, (90, 160, 3)).astype(np.float32)
    labels = np.full((90, 160), BALL, np.uint8)
    labels[20:70, 50:110], labels[:, :30] = GRASS, GRASS
    hole = np.zeros((90, 160), bool)
    hole[25:65, 55:105] = True
    assert (inpaint(pixels, hole, labels)[1][hole] == GRASS).mean() > 0.97
    assert (plan_fill(pixels, hole).fill(pixels, hole, labels)[1][hole] == BALL).mean() > 0.2


def test_a_gradient_is_continued_without_a_step():
    y, x = np.indices((100, 140))
    pixels = (0.2 + 0.003 * y + 0.002 * x).astype(np.float32)[..., None]
    hole = np.hypot(y - 50, x - 70) < 25
    assert np.abs(inpaint(pixels, hole)[0] - pixels).max() < 1 / 255


@pytest.mark.parametrize("shape", [(120, 160), (641, 903)])
def test_what_was_erased_leaves_no_trace(shape):
    pixels, hole, labels = landscape(shape)
    other = inpaint(np.where(hole[..., None], np.float32(1), pixels), hole, np.where(hole, BALL, labels))
    for ours, theirs in zip(inpaint(pixels, hole, labels), other, strict=True):
        assert np.array_equal(ours, theirs)


def test_the_number_of_threads_makes_no_difference(monkeypatch):
    results = []
    for threads in (1, 3):
        monkeypatch.setattr(parallel, "_threads", threads)
        results.append(inpaint(*landscape())[0])
    assert np.array_equal(*results)


@given(st.integers(1, 40), st.integers(2, 40), st.integers(1, 4), st.floats(0, 1), st.integers(0, 99))
def test_any_hole_is_filled_and_nothing_else_changes(height, width, channels, share, seed):
    rng = np.random.default_rng(seed)
    hole = cv2.blur(rng.random((height, width)), (1 + seed % 7,) * 2) < share
    hole[0, 0] = False
    pixels = np.where(hole[..., None], 9, rng.uniform(0.4, 0.6, (height, width, channels))).astype(np.float32)
    labels = np.where(hole, 7, rng.choice([0, 1, 255], hole.shape)).astype(np.uint8)
    before = pixels.copy()
    filled, relabelled = inpaint(pixels, hole, labels)
    assert np.array_equal(pixels, before)
    assert np.array_equal(filled[~hole], pixels[~hole])
    assert np.array_equal(relabelled[~hole], labels[~hole])
    assert 0.1 < filled.min() <= filled.max() < 0.9
    assert 7 not in relabelled


def test_a_long_strip_and_a_thin_wire():
    pixels = np.full((60, 10000, 3), 0.5, np.float32)
    hole = np.zeros((60, 10000), bool)
    hole[30], hole[:, 5000:5400] = True, True
    pixels[hole] = 0
    assert np.allclose(inpaint(pixels, hole)[0], 0.5, atol=1e-4)


def test_one_plan_gives_the_same_fill_at_any_size():
    pixels, hole, labels = landscape()
    plan = plan_fill(pixels, hole, labels)
    large = pixels.repeat(3, 0).repeat(3, 1), hole.repeat(3, 0).repeat(3, 1), resize_mask(labels, (360, 480))
    difference = resize_image(plan.fill(*large)[0], hole.shape) - plan.fill(pixels, hole, labels)[0]
    assert np.abs(difference[hole]).mean() < 0.003


def test_a_slanting_seam_is_no_staircase_at_full_size():
    pixels, hole = np.zeros((400, 1200, 1), np.float32), np.zeros((400, 1200), bool)
    pixels[:, 800:], hole[:, :400] = 1, True
    labels, (y, x) = pixels[..., 0].astype(np.uint8), np.indices((40, 120))
    plan = Plan(np.dstack([0 * y, np.where(x > y, 80, 40) * (x < 40)]).astype(np.int32))
    seam = (plan.fill(pixels, hole, labels)[1][50:350, :400] == 0).sum(axis=1)
    assert np.abs(np.diff(seam)).max() <= 4  # A cell is 10 pixels.


def test_what_is_not_continued_fades_out_within_the_rim():
    pixels, hole = np.zeros((400, 800, 1), np.float32), np.zeros((400, 800), bool)
    pixels[180:220, :100], hole[100:300, 100:300] = 1, True
    offsets = np.zeros((40, 80, 2), np.int32)
    offsets[10:30, 10:30, 1] = 40
    filled, _ = Plan(offsets).fill(pixels, hole)
    assert np.array_equal(filled[~hole], pixels[~hole])
    assert np.abs(np.diff(filled[200, :, 0])).max() < 0.1 and filled[200, 140:].max() < 0.05


def test_bad_input_is_refused():
    pixels, hole, labels = landscape()
    with pytest.raises(scenebrush.ScenebrushError, match="too little of the photo"):
        inpaint(pixels, np.ones_like(hole))
    with pytest.raises(scenebrush.ScenebrushError, match=r"\(119, 160\)"):
        inpaint(pixels, hole, labels[1:])


def test_it_can_be_cancelled():
    def cancel(stage, done, total):
        if done:
            raise scenebrush.Cancelled

    with pytest.raises(scenebrush.Cancelled):
        inpaint(*landscape(), cancel)
