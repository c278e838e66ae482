import numpy as np
import pytest

from scenebrush import Box, ScenebrushError, read_image, segment
from scenebrush.pretrained import cache, networks, sam
from scenebrush.scaling import resize_image, resize_mask
from scenebrush.textons.descriptors import blur
from scenebrush_labeler.locations import SAMPLES

NAMES = ["sky", "grass", "ball", "cow"]
SHAPE = 240, 320


def area(*box):
    flags = np.zeros(SHAPE, np.bool_)
    flags[Box(*box).slices] = True
    return flags


HEAD, COW, HERD = area(60, 60, 110, 110), area(60, 60, 200, 180), area(40, 30, 290, 200)
FLAT = np.full((*SHAPE, 3), 120, np.uint8)


def iou(found, real):
    return np.count_nonzero(found & real) / np.count_nonzero(found | real)


@pytest.fixture
def proposing(monkeypatch):
    """Makes SAM answer everything with one whole and one part, which it prefers."""

    def install(whole, part, ready=lambda: True):
        grids = [resize_mask(each.view(np.uint8), (sam.GRID, sam.GRID)) for each in (part, whole, part, part)]
        answer = sam.Proposals(
            np.array([blur(np.float32(grid) * 16 - 8, 1.5) for grid in grids]),
            np.float32([0.95, 0.6, 0.95, 0.95]),
        )
        monkeypatch.setattr(sam.Embedding, "is_ready", lambda self, wait: wait or ready())
        monkeypatch.setattr(sam.Embedding, "propose", lambda self, hints: answer)

    return install


def test_a_click_takes_the_whole_thing_rather_than_a_part(proposing):
    proposing(COW, HEAD)
    segmentation = segment(FLAT, classes=NAMES, selector="sam")
    segmentation.click(80, 80, "cow")
    assert iou(segmentation.labels == 3, COW) > 0.97
    assert set(np.unique(segmentation.labels)) == {3, 255}


def test_a_whole_that_is_most_of_the_photo_gives_way_to_a_large_part(proposing):
    proposing(HERD, COW)
    segmentation = segment(FLAT, classes=NAMES, selector="sam")
    segmentation.click(130, 120, "cow")
    assert iou(segmentation.labels == 3, COW) > 0.97


def test_rejecting_removes_a_part_alike_after_undo_and_reopening(proposing):
    proposing(COW, HEAD)
    first = segment(FLAT, classes=NAMES, selector="sam")
    first.click(160, 140, "cow")
    evidence, labels = first.evidence.copy(), first.labels.copy()
    first.reject(85, 85)
    assert iou(first.labels == 3, COW & ~HEAD) > 0.95
    rejected = first.labels.copy()
    first.restore(evidence, labels)
    for again in (first, segment(FLAT, classes=NAMES, selector="sam", evidence=evidence, labels=labels)):
        again.reject(85, 85)
        assert np.array_equal(again.labels, rejected)


def test_a_click_by_a_border_mends_it_and_does_not_take_the_thing(proposing):
    proposing(COW, COW)
    labels = np.where(COW, np.uint8(3), np.uint8(1))
    segmentation = segment(FLAT, classes=NAMES, selector="sam", labels=labels)
    segmentation.click(62, 120, "grass")
    assert 0 < np.count_nonzero(segmentation.labels != labels) < 100


def test_a_box_spares_what_was_clicked_before_reopening(proposing):
    proposing(HEAD, HEAD)
    first = segment(FLAT, classes=NAMES, selector="sam")
    first.click(85, 85, "ball")
    proposing(COW, COW)
    again = segment(FLAT, classes=NAMES, selector="sam", evidence=first.evidence, labels=first.labels)
    again.select_box(Box.around(COW), "cow")
    assert np.array_equal(again.labels == 2, first.labels == 2)
    assert iou(again.labels == 3, COW & ~HEAD) > 0.95


def test_a_model_keeps_a_loose_region_off_what_it_is_sure_of(proposing):
    proposing(COW, COW)
    carried = np.full((*SHAPE, 4), -12, np.float32)
    carried[..., 1], carried[HEAD, 3], carried[:9, :9, 3] = 0, -1, 1
    segmentation = segment(FLAT, classes=NAMES, selector="sam", carried=carried)
    segmentation.click(85, 85, "cow")
    assert iou(segmentation.labels == 3, HEAD) > 0.9


def test_borders_follow_the_pixels_of_a_large_photo(proposing):
    y, x = np.ogrid[:1800, :2400]
    disc = np.hypot(y - 900, x - 1100) < 500
    rough = resize_mask(np.roll(disc, 4, axis=1).view(np.uint8), SHAPE).view(np.bool_)
    proposing(rough, rough)
    image = np.where(disc[..., None], np.uint8([200, 50, 40]), np.uint8([60, 140, 50]))
    segmentation = segment(image, classes=NAMES, selector="sam")
    segmentation.click(1100, 900, "ball")
    assert np.count_nonzero((segmentation.labels == 2) != disc) < 0.5 * 2 * np.pi * 500


def test_without_waiting_clicks_are_ordinary_until_the_embedding_is_there(proposing):
    arrived = []
    proposing(COW, HEAD, ready=lambda: bool(arrived))
    early, late = (segment(FLAT, classes=NAMES, selector="sam", wait=False) for _ in range(2))
    ordinary = segment(FLAT, classes=NAMES)
    for segmentation in (early, ordinary):
        segmentation.click(80, 80, "cow")
    assert not late.selector_ready and np.array_equal(early.labels, ordinary.labels)
    arrived.append(True)
    late.click(80, 80, "cow")
    assert late.selector_ready and iou(late.labels == 3, COW) > 0.97


def test_a_missing_extra_is_reported_only_to_those_who_wait(monkeypatch):
    monkeypatch.setattr(networks, "is_installed", lambda: False)
    monkeypatch.setattr(sam, "_loading", None)
    assert not segment(FLAT, classes=NAMES, selector="sam", wait=False).selector_ready
    with pytest.raises(ScenebrushError, match="pip install"):
        segment(FLAT, classes=NAMES, selector="sam")


@pytest.fixture(scope="module")
def dog():
    pytest.importorskip("transformers")
    return read_image(SAMPLES / "images" / "dog.jpg")


@pytest.mark.extra
def test_real_sam_is_prepared_ahead_and_finds_one_dog_by_click_and_by_box(dog):
    cache.shrink_to(0)
    clicked = segment(dog, classes=["dog"], selector="sam", wait=False)
    assert not sam.is_prepared(dog) and not clicked.selector_ready
    sam.prepare(dog)
    assert sam.is_prepared(dog) and clicked.selector_ready
    height, width, _ = dog.shape
    clicked.click(0.45 * width, 0.4 * height, "dog")
    region = clicked.labels == 0
    assert region.mean() == pytest.approx(0.3, abs=0.03)
    boxed = segment(dog, classes=["dog"], selector="sam")
    boxed.select_box(Box.around(region), "dog")
    assert iou(boxed.labels == 0, region) > 0.93


@pytest.mark.extra
def test_our_decoder_agrees_with_the_librarys(dog):
    import torch

    embedding = sam.Embedding(dog)
    embedding.is_ready(wait=True)
    ours = embedding.propose([sam.Hint(0.45, 0.4, sam.INSIDE)])
    with networks.running():
        pixels = networks.as_input(resize_image(dog, (1024, 1024))).float()
        place = torch.tensor([[[[0.45, 0.4]]]], device=networks.device()) * 1024 - 0.5
        theirs = networks.SAM.read()(pixel_values=pixels, input_points=place)
    assert np.abs(ours.logits[1:] - theirs.pred_masks[0, 0].cpu().numpy()).mean() < 0.2
    assert ours.qualities[1:] == pytest.approx(theirs.iou_scores[0, 0].cpu().numpy(), abs=0.05)
