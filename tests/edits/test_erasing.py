import numpy as np
import pytest

from scenebrush import ClassList, Edit, Photo, Recipe
from scenebrush.edits import Renderer, Stroke, Target
from scenebrush.edits.horizons import straighten

CLASSES = ClassList.named(["sky", "grass", "cow", "person"])
SKY, GRASS, COW, PERSON = range(4)
LOOKS = np.array([(130, 180, 240), (60, 150, 50), (90, 30, 20), (200, 40, 40)])
Y, X = np.indices((240, 400))


def meadow():
    return (Y > 150).astype(np.uint8)


def drawn(labels):
    noise = np.random.default_rng(0).normal(0, 1, (*labels.shape, 1))
    return (LOOKS[labels] + noise * np.where(labels == SKY, 1, 6)[..., None]).astype(np.uint8)


def erase(pixels, labels, target, **settings):
    renderer = Renderer(Photo(pixels), labels, CLASSES)
    recipe = Recipe(edits=[Edit(effect="erase", target=target, settings=settings)])
    return renderer.render(recipe).pixels.astype(int), renderer.matte(recipe, 0) > 0


def is_red(pixels):
    return pixels[..., 0] > pixels[..., 1]


@pytest.mark.parametrize("neighbour", [COW, PERSON])
def test_a_neighbour_neither_grows_into_the_hole_nor_loses_the_margin(neighbour):
    labels = meadow()
    labels[60:200, 100:200], labels[60:200, 200:280] = neighbour, COW
    split = Stroke(kind="split", points=[(200, 0), (200, 239)], radius=1)
    target = Target(classes=["cow"], point=(240, 100), strokes=[split])
    result, hole = erase(drawn(labels), labels, target, margin=100)
    assert not is_red(result)[hole].any()
    assert hole[100, 290] and not hole[70:190, :193].any()
    assert np.abs(result[70:140, 200:280] - LOOKS[SKY]).max() < 12


def test_a_thing_that_passes_behind_is_continued():
    labels = meadow()
    labels[80:130, 60:340], labels[50:200, 180:220] = COW, PERSON
    result, _ = erase(drawn(labels), labels, "person")
    assert np.abs(result[90:120, 180:220] - LOOKS[COW]).mean() < 10


def test_loose_hair_goes_and_a_wire_stays():
    labels = meadow()
    labels[60:200, 150:250] = COW
    pixels = drawn(labels)
    pixels[48:60, 200], pixels[100, 250:] = 30, 30
    result, hole = erase(pixels, labels, "cow")
    assert result[:90].min() > 100 and not hole[100, 257:].any()
    assert not erase(pixels, labels, "cow", margin=0)[1][:60].any()


@pytest.mark.parametrize("hilly", [False, True])
def test_only_a_straight_horizon_loses_its_steps(hilly):
    hole, line = (abs(X - 200) < 60) & (abs(Y - 120) < 50), 100 + 0.1 * X
    real = line + hilly * 4 * np.sin(X / 4)
    labels = np.greater(Y, np.where(abs(X - 200) < 60, (line + 2) // 5 * 5, real)).astype(np.uint8)
    pixels = (LOOKS[labels] / 255).astype(np.float32)
    before = pixels.copy()
    straighten(pixels, labels, labels == SKY, hole)
    heights = ((pixels[..., 2] * 255 - 50) / 190).sum(axis=0)
    assert np.array_equal(pixels[~hole], before[~hole]) and np.array_equal(pixels, before) == hilly
    if not hilly:
        assert np.abs(heights - line[0] - 0.5)[143:258].max() < 0.7  # The rim moves less.
        assert np.abs((labels == SKY).sum(axis=0) - heights).max() < 0.7
