from dataclasses import replace
from unittest import mock

import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenebrush import Box, ClassList, Evidence, Model, ScenebrushError, read_image, segment
from scenebrush.arrays import blank_mask
from scenebrush.pretrained import sam
from scenebrush.scaling import resize_image, resize_mask, resize_scores
from scenebrush_labeler.locations import SAMPLES, STARTER_MODEL

NAMES = ["sky", "grass", "ball"]


def centre_of(region):
    y, x = np.argwhere(region).mean(axis=0).round().astype(int)
    return x, y


def iou(found, real):
    return np.count_nonzero(found & real) / np.count_nonzero(found | real)


def stroke(shape, box, label):
    mask = blank_mask(shape)
    mask[box.slices] = label
    return mask


def assert_all_holds(segmentation):
    evidence, labels = segmentation.evidence, segmentation.labels
    truth = evidence.truth()
    assert np.array_equal(labels[truth != 255], truth[truth != 255])
    assert all(click.allows(labels[click.y, click.x]) for click in evidence.clicks)


def test_a_model_labels_a_new_photo_at_its_own_size(scene, scene_model):
    image, mask = scene(50)
    image, mask = resize_image(image, (700, 900)), resize_mask(mask, (700, 900))
    segmentation = segment(image, scene_model)
    assert np.mean(segmentation.labels == mask) > 0.98
    assert np.allclose(segmentation.probabilities.sum(axis=2), 1, atol=1e-5)
    assert 0 <= segmentation.entropy.min() < 0.3 < segmentation.entropy.max() <= 1


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (50, 10_000), (3000, 1), (64, 64)])
@pytest.mark.parametrize("modelled", [False, True])
def test_odd_sizes_of_one_flat_colour_work(shape, modelled, scene_model):
    segmentation = segment(
        np.full((*shape, 3), 90, np.uint8), scene_model if modelled else None, classes=NAMES
    )
    segmentation.click(0, 0, "ball")
    segmentation.paint(stroke(shape, Box(shape[1] - 1, shape[0] - 1, shape[1], shape[0]), 1))
    segmentation.reject(shape[1] // 2, shape[0] // 2)
    segmentation.most_uncertain()
    assert segmentation.labels.shape == shape
    assert_all_holds(segmentation)


def test_with_no_model_a_click_labels_its_region_and_no_more(scene):
    image, mask = scene(1, (300, 400))
    segmentation = segment(image, classes=NAMES)
    assert (segmentation.labels == 255).all()
    segmentation.click(*centre_of(mask == 2), "ball")
    assert iou(segmentation.labels == 2, mask == 2) > 0.95
    assert set(np.unique(segmentation.labels)) == {2, 255}
    assert np.count_nonzero(segmentation.evidence.truth() != 255) == 1


def test_with_no_model_a_few_strokes_label_the_whole_photo(scene):
    image, mask = scene(1, (300, 400))
    segmentation = segment(image, classes=NAMES)
    x, y = centre_of(mask == 2)
    for label, box in enumerate([Box(10, 5, 60, 6), Box(10, 290, 60, 291), Box(x, y, x + 9, y + 1)]):
        segmentation.paint(stroke(mask.shape, box, label))
    assert np.mean(segmentation.labels == mask) > 0.99


def test_a_click_can_give_a_class_that_the_model_never_saw(scene, scene_model):
    image, mask = scene(51, (300, 400))
    segmentation = segment(image, scene_model, classes=["moon", "ball", "sky", "grass"])
    before = segmentation.labels.copy()
    assert np.mean(before == np.array([2, 3, 1])[mask]) > 0.97
    segmentation.click(*centre_of(mask == 2), "moon")
    assert iou(segmentation.labels == 0, mask == 2) > 0.9
    assert np.mean(segmentation.labels[mask != 2] != before[mask != 2]) < 0.01


def test_rejecting_again_moves_on_to_the_next_class(scene, scene_model):
    image, mask = scene(52, (300, 400))
    segmentation = segment(image, scene_model)
    x, y = centre_of(mask == 2)
    seen = [segmentation.labels[y, x]]
    for _ in range(4):
        segmentation.reject(x, y)
        seen.append(segmentation.labels[y, x])
        assert np.mean(segmentation.labels[mask == 2] == seen[-1]) > 0.8
    assert seen[0] == 2 and sorted(seen[1:3]) == [0, 1] and seen[3:] == [255, 255]


def test_a_thin_pole_can_be_clicked_in_a_large_photo(scene):
    image, mask = scene(2, (2000, 3000))
    image[100:220, 200:204] = 20
    segmentation = segment(image, classes=[*NAMES, "pole"], labels=mask)
    changed = segmentation.click(202, 160, "pole", view=Box(100, 80, 340, 240))
    assert iou(segmentation.labels == 3, (image == 20).all(axis=2)) > 0.8
    assert changed.shape[0] < 400


def test_a_click_spreads_through_a_base_but_a_stroke_or_a_model_does_not(scene, scene_model):
    image, mask = scene(1, (300, 400))
    base = np.where(mask == 2, 1, mask).astype(np.uint8)
    x, y = centre_of(mask == 2)
    segmentation = segment(image, scene_model, evidence=Evidence(base, blank_mask(mask.shape)))
    assert np.array_equal(segmentation.labels, base)
    segmentation.paint(stroke(mask.shape, Box(x + 5, y, x + 8, y + 1), 2))
    assert np.count_nonzero(segmentation.labels == 2) == 3
    segmentation.click(x, y, 2)
    assert iou(segmentation.evidence.truth() == 2, mask == 2) > 0.9


def test_a_correction_outlives_a_new_model_and_goes_when_erased(scene, scene_model):
    image, mask = scene(53, (300, 400))
    segmentation = segment(image, scene_model, classes=[*NAMES, "moon"])
    predicted = segmentation.labels.copy()
    x, y = centre_of(mask == 2)
    segmentation.click(x, y, "moon")
    moon = segmentation.labels == 3
    segmentation.set_model(scene_model, segmentation.classes.added("star"))
    assert iou(segmentation.labels == 3, moon) > 0.99
    segmentation.erase(np.ones((1, 1), bool), Box(x, y, x + 1, y + 1))
    assert np.array_equal(segmentation.labels, predicted) and not segmentation.evidence.clicks


def test_erasing_takes_the_flags_of_a_one_bit_picture():
    base = np.ones((4, 6), np.uint8)
    evidence = Evidence(base, np.full_like(base, 255))
    segmentation = segment(np.zeros((4, 6, 3), np.uint8), classes=["a", "b"], evidence=evidence)
    segmentation.erase(np.array(PIL.Image.new("1", (6, 4), 1)))  # its true bytes are 255
    assert (segmentation.evidence.base == 255).all()


def test_the_most_uncertain_region_is_what_the_model_has_never_seen(scene, scene_model):
    image, mask = scene(1, (300, 400))
    image[mask == 2] = np.random.default_rng(0).integers(256, size=(np.count_nonzero(mask == 2), 3))
    box = segment(image, scene_model).most_uncertain()
    assert np.mean(mask[box.slices] == 2) > 0.3
    assert (
        segment(image, scene_model, evidence=Evidence(mask, blank_mask(mask.shape))).most_uncertain() is None
    )


# Few distinct places, so that actions often meet on one pixel.
places = st.tuples(st.sampled_from([0, 1, 100, 101, 180, 279]), st.sampled_from([0, 90, 91, 209]))
actions = st.tuples(
    st.sampled_from(["click", "click", "box", "reject", "paint", "erase", "undo", "infer"]),
    places,
    st.integers(0, 3),
    st.integers(1, 60),
    st.booleans(),
)


class Blots:
    """In place of SAM: it is sure of regions that have nothing to do with the photo."""

    def __init__(self, image):
        pass

    def is_ready(self, wait):
        return True

    def propose(self, hints):
        noise = np.random.default_rng(round(1000 * hints[0].x)).normal(5, 20, (5, 5, 4)).astype(np.float32)
        logits = resize_scores(noise, (sam.GRID, sam.GRID)).transpose(2, 0, 1).copy()
        return sam.Proposals(logits, np.full(4, 0.9, np.float32))


@pytest.mark.parametrize("selector", [None, "sam"])
@mock.patch.object(sam, "Embedding", Blots)
@settings(max_examples=25)
@given(st.lists(actions, max_size=12), st.booleans(), st.booleans())
def test_after_any_actions_every_constraint_holds(scene, scene_model, selector, steps, modelled, based):
    image, mask = scene(3, (210, 280))
    base = np.where(np.indices(mask.shape)[1] < 140 * based, mask, 255).astype(np.uint8)
    model, classes = scene_model if modelled else None, ClassList.named([*NAMES, "moon"])
    segmentation = segment(image, model, classes=classes, evidence=Evidence(base, blank_mask(mask.shape)))
    segmentation.use_selector(selector)
    history, clicked = [], {}
    for action, (x, y), label, size, zoomed in steps:
        box = Box(x, y, x + size, y + 2).clipped(Box.whole(mask.shape))
        view = box.grown(30) if zoomed else None
        if action == "undo" and history:
            evidence, labels, clicked = history.pop()
            segmentation.restore(evidence, labels)
            assert np.array_equal(segmentation.labels, labels)
            continue
        before = segmentation.labels.copy()
        history.append((segmentation.evidence.copy(), before.copy(), dict(clicked)))
        changed = Box.whole(mask.shape)
        if action == "click":
            changed, clicked[x, y] = segmentation.click(x, y, label, view), label
        elif action == "box":
            changed = segmentation.select_box(box.grown(size), label, view)
        elif action == "reject":
            changed = segmentation.reject(x, y, view)
            clicked.pop((x, y), None)
            assert segmentation.labels[y, x] != before[y, x] or before[y, x] == 255
        elif action in ("paint", "erase"):
            if action == "paint":
                changed = segmentation.paint(np.full(box.shape, label), box, view)
                assert (segmentation.labels[box.slices] == label).all()
            else:
                changed = segmentation.erase(np.ones(box.shape, bool), box)
            clicked = {place: given for place, given in clicked.items() if not box.holds(*place)}
        else:
            segmentation.set_model(model)
        assert_all_holds(segmentation)
        assert all(segmentation.labels[y, x] == given for (x, y), given in clicked.items())
        before[changed.slices] = segmentation.labels[changed.slices]
        assert np.array_equal(before, segmentation.labels)
    assert_all_holds(
        segment(image, model, classes=classes, evidence=segmentation.evidence, selector=selector)
    )


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda seg: seg.click(128, 0, 0), "outside the photo"),
        (lambda seg: seg.reject(-1, 0), "outside the photo"),
        (lambda seg: seg.click(0, 0, "cow"), 'no class "cow"'),
        (lambda seg: seg.click(0, 0, 3), 'no class "3"'),
        (lambda seg: seg.paint(np.zeros((5, 5), np.uint8)), "must cover"),
        (lambda seg: seg.paint(np.full((96, 128), 3)), "id 3"),
        (lambda seg: seg.paint(np.full((96, 128), 256)), "whole numbers"),
        (lambda seg: segment(seg.image / 255, classes=NAMES), "uint8"),
        (lambda seg: seg.select_box(Box(128, 0, 200, 50), 0), "covers none of the photo"),
        (lambda seg: seg.select_box(Box(50, 0, 10, 50), 0), "left, top, right, bottom"),
        (lambda seg: seg.use_selector("SAM2"), "The selector is"),
        (lambda seg: segment(seg.image), "model or a list"),
        (lambda seg: segment(seg.image, classes="sky"), "list of class names"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(scene, mistake, message):
    segmentation = segment(scene(0)[0], classes=NAMES)
    with pytest.raises(ScenebrushError, match=message):
        mistake(segmentation)
    assert (segmentation.labels == 255).all() and (segmentation.evidence.truth() == 255).all()


@pytest.mark.parametrize("settled_by", ["base", "click"])
def test_a_click_spares_thin_things_that_the_user_settled(scene, settled_by):
    image, mask = scene(2, (2000, 3000))
    image[100:220, 200:204] = 20
    base = np.where((image == 20).all(axis=2), 3, mask).astype(np.uint8)
    classes = [*NAMES, "pole", "haze"]
    if settled_by == "base":
        segmentation = segment(image, classes=classes, evidence=Evidence(base, blank_mask(mask.shape)))
    else:
        segmentation = segment(image, classes=classes, labels=mask)
        segmentation.click(202, 160, "pole", view=Box(100, 80, 340, 240))
    before = segmentation.labels.copy()
    segmentation.click(400, 300, "haze")
    changed = segmentation.labels != before
    assert changed[100:220, 150].all() and not changed[before == 3].any()
    if settled_by == "base":
        assert (before[changed] == 0).all() and (segmentation.labels[changed] == 4).all()
        assert np.array_equal(segmentation.evidence.truth(), segmentation.labels)


def test_rejecting_on_a_base_leaves_no_hole_in_the_truth(scene, scene_model):
    image, mask = scene(1, (300, 400))
    segmentation = segment(image, scene_model, evidence=Evidence(mask, blank_mask(mask.shape)))
    segmentation.reject(*centre_of(mask == 2))
    assert np.mean(segmentation.labels[mask == 2] != 2) > 0.8
    assert np.array_equal(segmentation.evidence.truth(), segmentation.labels)


@pytest.mark.parametrize("reopened", [False, True])
def test_a_clicked_region_stays_when_the_model_learns_only_the_click(
    scene, scene_model, reopened, monkeypatch
):
    image, mask = scene(53, (300, 400))
    segmentation = segment(image, scene_model)
    x, y = centre_of(mask == 2)
    learned = segmentation.labels.copy()
    learned[y - 3 : y + 3, x - 3 : x + 3] = 0
    segmentation.click(x, y, "sky")
    corrected = segmentation.labels.copy()
    monkeypatch.setattr(type(scene_model), "label_from", lambda *_: learned)
    if reopened:
        segmentation = segment(image, scene_model, evidence=segmentation.evidence, labels=corrected)
    for _ in range(2):
        segmentation.set_model(replace(scene_model))
        assert np.array_equal(segmentation.labels, corrected)


def test_a_click_against_a_sure_model_still_takes_a_region():
    model, image = Model.load(STARTER_MODEL), read_image(SAMPLES / "images/sheep.jpg")
    for x, y in [(20, 20), (20, 400), (313, 116), (600, 300)]:
        segmentation = segment(image, model)
        segmentation.click(x, y, "water")
        assert np.count_nonzero(segmentation.labels == model.classes.id_of("water")) > 100


def test_erasing_one_click_leaves_its_neighbour_alone(scene, scene_model):
    image, mask = scene(53, (300, 400))
    segmentation = segment(image, scene_model, classes=[*NAMES, "moon", "haze"])
    segmentation.click(5, 5, "haze", view=(0, 0, 400, 300))
    earlier = segmentation.labels.copy()
    x, y = centre_of(mask == 2)
    segmentation.click(x, y, "moon")
    segmentation.erase(np.ones((1, 1), bool), [x, y, x + 1, y + 1])
    assert np.mean(segmentation.labels == earlier) > 0.995


def test_no_classes_yet(scene):
    assert segment(scene(0)[0], classes=[]).most_uncertain() is None


def test_an_81_megapixel_photo_with_alpha_is_read_labelled_and_clicked(scene_model, tmp_path):
    PIL.Image.new("RGBA", (9000, 9000), (110, 160, 230, 255)).save(tmp_path / "big.png", compress_level=1)
    segmentation = segment(read_image(tmp_path / "big.png"), scene_model)
    segmentation.click(8999, 8999, "ball")
    assert segmentation.image[4500, 4500].tolist() == [110, 160, 230]
    assert segmentation.labels.shape == (9000, 9000) and segmentation.labels[8990, 8990] == 2


def scores_for(labels, classes=3, doubt=-30.0):
    return np.where(labels[::2, ::2, None] == np.arange(classes), 0, doubt)


def test_carried_scores_alone_label_the_photo_except_where_they_are_even(scene):
    image, truth = scene(1)
    carried = scores_for(truth, doubt=-np.inf)
    carried[:, :8] = -np.inf
    labels = segment(image, classes=["sky", "grass", "ball"], carried=carried).labels
    assert (labels[:, :14] == 255).all()
    assert (labels == truth)[:, 18:].mean() > 0.98


def test_carried_scores_add_to_every_later_model_even_for_a_class_it_lacks(scene, scene_model):
    image, truth = scene(1)
    names = [*scene_model.classes.names, "toy"]
    carried = np.zeros((*truth.shape, 4), np.float32)
    carried[truth == 2, :3] = -8
    wanted = np.where(truth == 2, 3, truth)
    segmentation = segment(image, scene_model, classes=names, carried=carried)
    assert (segmentation.labels == wanted).mean() > 0.96
    segmentation.set_model(None)
    assert set(np.unique(segmentation.labels)) == {3, 255}
    segmentation.set_model(scene_model, [*names, "later"])
    assert (segmentation.labels == wanted).mean() > 0.96
    assert segmentation.probabilities.shape[2] == 5


@pytest.mark.parametrize(
    "carried",
    [np.zeros((4, 4)), np.zeros((4, 4, 3)), np.zeros((0, 4, 2)), np.full((4, 4, 2), np.nan), "scores"],
)
def test_bad_carried_scores_are_refused(scene, carried):
    with pytest.raises(ScenebrushError, match="Carried scores"):
        segment(scene(0)[0], classes=["a", "b"], carried=carried)


def test_a_box_selects_its_object_and_is_recorded_as_a_click_on_it():
    y, x = np.indices((200, 300))
    ring = np.abs(np.hypot(y - 100, x - 120) - 50) < 15
    image = np.where(ring[..., None], np.uint8([200, 50, 40]), np.uint8([60, 140, 50]))
    segmentation = segment(image, classes=NAMES)
    for _ in range(2):
        segmentation.select_box(Box.around(ring).grown(4), "ball")
    assert iou(segmentation.labels == 2, ring) > 0.97
    (click,) = segmentation.evidence.clicks
    assert ring[click.y, click.x]


@pytest.mark.parametrize("shape", [(1, 1), (1, 700), (60, 80)])
def test_a_box_over_all_of_a_flat_photo_labels_it(shape):
    segmentation = segment(np.full((*shape, 3), 90, np.uint8), classes=NAMES)
    segmentation.select_box((-5, -5, 900.5, 900), 1)
    assert (segmentation.labels == 1).all()


def test_a_click_in_a_zoomed_view_follows_an_even_area_beyond_it(scene):
    _, mask = scene(2, (600, 800))
    image = np.uint8([(110, 160, 230), (60, 140, 50), (200, 50, 40)])[mask]
    segmentation = segment(image, classes=NAMES)
    segmentation.click(400, 20, "sky", view=Box(350, 0, 450, 70))
    assert iou(segmentation.labels == 0, mask == 0) > 0.97
