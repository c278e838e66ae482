"""What a correction takes, and the kernels that write it."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from scenebrush import Box, Evidence, read_image, segment
from scenebrush.arrays import blank_mask
from scenebrush.crf.borders import enlarge_labels
from scenebrush.evidence import FREE, HELD, OUTLINED, Click
from scenebrush.interaction.correction import JUST_TAKEN, Correction, Layers, write
from scenebrush.interaction.flood import departures
from scenebrush.interaction.site import Site
from scenebrush.pretrained import sam
from scenebrush.scaling import labelled_box, resize_image, resize_mask
from scenebrush_labeler.locations import SAMPLES

NAMES = ["sky", "grass", "ball", "moon"]
seeds = st.integers(0, 10_000)


def blots(rng, values, shape, cells=(6, 7)):
    return resize_mask(rng.choice(np.uint8(values), cells), shape)


def scores_for(labels, doubt):
    return np.where(labels[::4, ::4, None] == np.arange(len(NAMES)), 0, float(doubt))


@pytest.mark.parametrize("model", ["none", "right", "taught the mistake"])
@pytest.mark.parametrize("place", [(8, 335), (60, 280), (115, 215)])
def test_a_click_anywhere_in_an_accepted_block_of_plain_grass_removes_all_of_it(model, place):
    image = np.zeros((400, 600, 3), np.uint8)
    image[:150] = 110, 160, 230
    image[150:] = resize_image(read_image(SAMPLES / "images/sheep.jpg")[:140, :180], (250, 600))
    truth = np.repeat(np.uint8([0, 1]), [150 * 600, 250 * 600]).reshape(400, 600)
    for layer, value in ((image, (200, 50, 40)), (truth, 2)):
        cv2.circle(layer, (150, 290), 25, value, cv2.FILLED)
    base = truth.copy()
    base[200:345, :220] = 2
    carried = {"none": None, "right": scores_for(truth, -9), "taught the mistake": scores_for(base, -5)}[
        model
    ]
    segmentation = segment(
        image, classes=NAMES, evidence=Evidence(base, blank_mask(base.shape)), carried=carried
    )
    segmentation.click(*place, "grass")
    labels = segmentation.evidence.truth()
    assert np.mean(labels[base != truth] == 1) > 0.97
    assert np.mean(labels[truth == 2] == 2) > 0.9


@pytest.mark.parametrize("modelled", [False, True])
@pytest.mark.parametrize("place", [(40, 30), (450, 300)])
def test_a_click_in_a_gradient_sky_takes_it_down_to_the_hills(modelled, place):
    y, x = np.indices((600, 900))
    hills = y > 400 + 30 * np.sin(x / 90)
    image = np.dstack([70 + 0.35 * y + 0.03 * x, 120 + 0.27 * y, 225 + 0.05 * y])
    image[hills] = 60, 110, 40
    image = (image + np.random.default_rng(0).normal(0, 2, image.shape)).clip(0, 255).astype(np.uint8)
    believed = np.where(hills, 1, 3)
    believed[-20:, -20:] = 0
    segmentation = segment(image, classes=NAMES, carried=scores_for(believed, -9) if modelled else None)
    segmentation.click(*place, "sky")
    assert np.mean((segmentation.labels == 0) == ~hills) > 0.995


def test_a_touch_to_a_border_does_not_flood_the_even_area_beyond():
    labels = np.zeros((300, 400), np.uint8)
    labels[120:180, 170:230] = 2
    segmentation = segment(np.full((300, 400, 3), 120, np.uint8), classes=NAMES, labels=labels)
    segmentation.click(236, 150, "ball")
    assert np.mean(segmentation.labels == 2) < 0.15


def test_strokes_round_a_thing_find_its_hole_and_no_twin_far_off():
    truth, strokes = np.ones((300, 400), np.uint8), blank_mask((300, 400))
    cv2.circle(truth, (150, 150), 45, 2, 50)
    image = np.uint8([(0, 0, 0), (60, 140, 50), (90, 60, 40)])[truth]
    image[:30, -40:] = 100, 65, 45
    cv2.circle(strokes, (150, 150), 45, 2, 3)
    cv2.circle(strokes, (150, 150), 110, 1, 3)
    segmentation = segment(
        image + np.random.default_rng(0).integers(9, size=image.shape, dtype=np.uint8), classes=NAMES
    )
    segmentation.paint(strokes)
    assert np.mean(segmentation.labels == truth) > 0.998


def test_the_box_of_a_click_is_tight(scene):
    image, mask = scene(1, (1200, 1600))
    segmentation = segment(image, classes=NAMES, labels=mask)
    y, x = np.argwhere(mask == 2).mean(axis=0)
    assert segmentation.click(x, y, "moon") == Box.around(segmentation.labels != mask)


@given(seeds, st.booleans(), st.booleans(), st.booleans(), st.booleans(), st.sampled_from([None, 0]))
def test_writing_agrees_with_whole_array_rules(seed, clicked, through_base, through_paint, finished, only):
    rng, shape = np.random.default_rng(seed), (61, 83)
    image, labels = rng.integers(256, size=(*shape, 3), dtype=np.uint8), blots(rng, [0, 0, 1, 2, 255], shape)
    labels[30, 40] = 0
    base, strokes = (np.where(blots(rng, [0, 0, 1], shape, (9, 5)), labels, 255) for _ in range(2))
    held = blots(rng, [FREE, FREE, HELD, OUTLINED], shape, (9, 5))
    base[30, 40], strokes[30, 40], held[30, 40] = 0 if through_base else 255, 255, FREE
    site = Site(image, Box.whole(shape), 600)
    before, taking = site.labels(labels), blots(rng, [0, 1], site.size) > 0
    taking[[0, -1], [0, -1]] = taking[site.cell(40, 30)] = True

    wanted = enlarge_labels(np.where(taking, np.uint8(1), before), image)
    near = resize_mask(ndimage.maximum_filter(taking.view(np.uint8), 5), shape) > 0
    gaining, mended = wanted == 1, (wanted == 1) & (labels == 0)
    replaced = np.bincount(before[taking & (before != 1)]).argmax()
    ousted = (labels == replaced) & (wanted != 255) & (wanted != labels)
    changing = near & (ousted | (gaining if only is None else mended))
    changing &= (strokes == 255) | (mended & through_paint & (held != FREE))
    changing &= (mended | (held == FREE) | (labels == 255)) & ((base == 255) | (mended & through_base))
    changing[30, 40], wanted[30, 40] = True, 1

    evidence = Evidence(base.copy(), strokes.copy(), [], held.copy(), finished)
    layers = Layers(image, labels.copy(), evidence)
    seed_box = np.ones((1, 1), bool), Box(40, 30, 41, 31)
    box = write(
        Correction(1, *seed_box, None, clicked, through_base, through_paint, only),
        site,
        before,
        taking,
        layers,
    )
    holding = np.where(wanted == 1, JUST_TAKEN, HELD) if clicked else FREE
    assert np.array_equal(layers.labels, np.where(changing, wanted, labels))
    assert np.array_equal(evidence.strokes, np.where(changing & (strokes != 255), wanted, strokes))
    assert np.array_equal(evidence.held, np.where(changing, holding, held))
    assert box == Box.around(changing)
    evidence.base[30, 40] = base[30, 40] = wanted[30, 40] = 1
    assert np.array_equal(evidence.base, np.where(changing & (finished | (base != 255)), wanted, base))


@given(seeds, st.integers(1, 9), st.integers(1, 9))
def test_enlarging_agrees_with_a_plain_vote(seed, rows, columns):
    rng = np.random.default_rng(seed)
    box = Box(3, 2, 3 + rng.integers(columns + 1, 3 * columns), 2 + rng.integers(rows, 3 * rows))
    image = rng.integers(256, size=(40, 40, 3), dtype=np.uint8)
    labels, patch = blots(rng, [3, 7, 9, 255], (rows, columns), rng.integers(1, 5, 2)), image[box.slices]
    coarse = resize_image(patch, labels.shape).astype(float)
    for (y, x), chosen in np.ndenumerate(enlarge_labels(labels, image, box, least=0)):
        centre = (np.array([y, x]) + 0.5) * labels.shape / box.shape - 0.5
        places = np.floor(centre).astype(int) - 1 + np.argwhere(np.ones((4, 4)))
        at = tuple(places.clip(0, (rows - 1, columns - 1)).T)
        weights = np.exp(-0.5 * ((places - centre) ** 2).sum(axis=1))
        votes = np.bincount(labels[at], weights / (24 + np.abs(coarse[at] - patch[y, x]).sum(axis=1)) ** 3)
        assert votes[chosen] > 0.999 * votes.max()


@given(seeds, st.integers(1, 12), st.integers(1, 12), st.integers(0, 3))
def test_departures_agree_with_connected_components(seed, height, width, count):
    rng = np.random.default_rng(seed)
    labels, prediction = rng.choice(np.uint8([0, 1, 255]), (2, height, width))
    places, expected = rng.integers((height, width), size=(count, 2)), np.zeros(labels.shape, bool)
    for y, x in places:
        parts, _ = ndimage.label((labels == labels[y, x]) & (labels != prediction), np.ones((3, 3)))
        expected |= (parts == parts[y, x]) & (parts > 0) & (labels != prediction)
    box, flags = departures(labels, prediction, places)
    assert np.array_equal(flags, expected[box.slices]) and flags.sum() == expected.sum()
    assert labelled_box(labels) == Box.around(labels != 255)


def test_a_click_that_replaces_a_stroke_uncovers_no_other_label(scene):
    image, mask = scene(3)
    segmentation = segment(image, classes=NAMES, evidence=Evidence(mask, blank_mask(mask.shape)))
    segmentation.paint(np.full((3, 3), 3), Box(0, 0, 3, 3))
    segmentation.click(1, 1, 3)
    segmentation.evidence.add_click(Click(1, 1, 2, rejected=True))
    assert segmentation.evidence.truth()[1, 1] == segmentation.labels[1, 1] == 3


actions = st.tuples(
    st.sampled_from(["click", "reject", "box", "paint", "erase", "restore", "model", "accept"]),
    st.sampled_from([(0, 0), (60, 40), (61, 40), (127, 95)]),
    st.integers(0, 3),
    st.sampled_from([1, 2, 30]),
    st.sampled_from([None, 10, 40]),
)


@pytest.mark.parametrize("modelled", [False, True])
@settings(max_examples=25)
@given(seeds, st.lists(actions, min_size=8, max_size=20))
def test_labels_never_contradict_accepted_pixels(scene, scene_model, modelled, seed, steps):
    """The base may not even differ under a click, as the window can take a click away by itself."""
    image, _ = scene(3)
    base, photo = blots(np.random.default_rng(seed), [0, 1, 2, 3, 255], (96, 128), (3, 3)), Box(0, 0, 128, 96)
    model = scene_model if modelled else None
    segmentation = segment(image, model, classes=NAMES, evidence=Evidence(base, blank_mask(base.shape)))
    states = []
    for action, (x, y), label, size, margin in steps:
        before = segmentation.labels.copy()
        states.append((segmentation.evidence.copy(), before.copy()))
        box = Box(x, y, x + size, y + size).clipped(photo)
        view, changed = margin and box.grown(margin), photo
        match action:
            case "click":
                changed = segmentation.click(x, y, label, view)
            case "reject":
                changed = segmentation.reject(x, y, view)
            case "box":
                changed = segmentation.select_box(box.grown(5), label, view)
            case "paint":
                changed = segmentation.paint(np.full(box.shape, label), box, view)
            case "erase":
                changed = segmentation.erase(np.ones(box.shape, bool), box)
            case "restore":
                segmentation.restore(*states[label * size % len(states)])
            case "model":
                segmentation.set_model(replace(model) if model and label else None)
            case "accept":
                segmentation.restore(replace(segmentation.evidence, base=before), before)
        labels, evidence = segmentation.labels, segmentation.evidence
        truth, bare = evidence.truth(), np.where(evidence.strokes == 255, evidence.base, evidence.strokes)
        assert all(np.array_equal(labels[layer != 255], layer[layer != 255]) for layer in (truth, bare))
        assert all(click.allows(labels[click.y, click.x]) for click in evidence.clicks)
        before[changed.slices] = labels[changed.slices]
        assert np.array_equal(before, labels)


class Ball:
    """In place of SAM: it proposes a disc of 50 pixels in the middle of a 400x400 photo."""

    def __init__(self, image):
        pass

    def is_ready(self, wait):
        return True

    def propose(self, hints):
        logits = 32 - np.hypot(*np.ogrid[-127.5:128, -127.5:128], dtype=np.float32)
        return sam.Proposals(np.array([logits] * 4), np.full(4, 0.95, np.float32))


@pytest.mark.parametrize("selector", [None, "sam"])
@pytest.mark.parametrize("ground", [1, 255])
@pytest.mark.parametrize("accepted", [False, True])
def test_renaming_a_thing_leaves_no_slivers_of_its_old_class_and_spares_its_neighbour(
    monkeypatch, selector, ground, accepted
):
    monkeypatch.setattr(sam, "Embedding", Ball)
    y, x = np.mgrid[-200:200, -200:200] + 0.5
    ball, neighbour = np.hypot(y, x) < 50, np.hypot(y, x - 150) < 30
    image = np.uint8([(60, 140, 50), (200, 50, 40)])[(ball | neighbour).view(np.uint8)]
    wavy = np.hypot(y, x) < 50 + 8 * np.sin(12 * np.arctan2(y, x))
    labels = np.where(wavy | neighbour, 2, ground).astype(np.uint8)
    evidence = Evidence(labels.copy(), blank_mask(labels.shape), finished=True) if accepted else None
    segmentation = segment(image, classes=NAMES, labels=labels, evidence=evidence, selector=selector)
    segmentation.click(200, 200, "moon")
    assert np.array_equal(segmentation.labels == 2, neighbour)
    assert np.mean(segmentation.labels[wavy & ball] == 3) > 0.98
    assert not accepted or np.array_equal(segmentation.evidence.truth(), segmentation.labels)
