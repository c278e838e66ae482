import cv2
import numpy as np
import pytest
from scipy import ndimage

from scenebrush import Box, Photo
from scenebrush.edits import EFFECTS, Edit, Recipe, Stroke, Target
from scenebrush.edits.fields import weighted_means
from scenebrush.edits.light import averaged, srgb

WITH_SLIDERS = [
    name for name, effect in EFFECTS.items() if any(s.neutral is not None for s in effect.sliders)
]
SMOOTH = [name for name in EFFECTS if name not in ("red_eye", "cut_out")]


def target_for(effect):
    return "ball" if effect in ("erase", "pixelate", "cut_out", "blur_background", "colour_pop") else "grass"


def difference(first, second):
    return np.abs(first.astype(int) - second)


@pytest.mark.parametrize("deep", [False, True])
@pytest.mark.parametrize("effect", [name for name in EFFECTS if name != "red_eye"])
def test_an_edit_changes_its_matte_and_no_bit_beyond(effect, deep, scene, renderer_of, recipe_of):
    image, labels = scene(1)
    noise = np.random.default_rng(0).integers(0, 256, image.shape)
    photo = Photo((image.astype(int) * 256 + noise).astype(np.uint16), 65535) if deep else Photo(image)
    renderer, recipe = renderer_of(photo, labels), recipe_of(effect, target_for(effect))
    changed = (renderer.render(recipe).pixels != photo.pixels).any(axis=2)
    matte = renderer.matte(recipe, 0)
    assert changed[matte == 255].mean() > 0.5
    assert not changed[matte == 0].any()
    meant = (
        (labels == 2)
        if effect in ("erase", "pixelate")
        else (labels != 2)
        if target_for(effect) == "ball"
        else labels == 1
    )
    assert not matte[ndimage.distance_transform_edt(~meant) > 4].any()
    assert (matte[ndimage.distance_transform_edt(meant) > 4] == 255).all()


@pytest.mark.parametrize("effect", WITH_SLIDERS)
def test_neutral_settings_change_nothing_and_nearly_neutral_ones_little(
    effect, scene, renderer_of, recipe_of
):
    image, labels = scene(2)
    renderer, sliders = (
        renderer_of(image, labels),
        [s for s in EFFECTS[effect].sliders if s.neutral is not None],
    )
    neutral = recipe_of(effect, target_for(effect), **{s.name: s.neutral for s in sliders})
    assert np.array_equal(renderer.render(neutral).pixels, image)
    assert np.array_equal(renderer.preview(neutral, labels.shape), image)
    if effect != "pixelate":
        slight = recipe_of(effect, target_for(effect), **{s.name: s.high / 10_000 for s in sliders})
        assert difference(renderer.render(slight).pixels, image).max() <= 1


@pytest.mark.parametrize("effect", SMOOTH)
def test_the_preview_matches_the_export(effect, scene, renderer_of, recipe_of):
    renderer, recipe = renderer_of(*scene(3, (240, 320))), recipe_of(effect, target_for(effect))
    result = renderer.render(recipe).pixels
    assert np.array_equal(renderer.preview(recipe, (240, 320)), result)
    shrunk = srgb().encoded(averaged(srgb().decoded(result), (100, 133)))
    assert difference(renderer.preview(recipe, (100, 133)), shrunk).mean() < 1
    box = Box(101, 57, 230, 190)
    assert difference(renderer.preview(recipe, box.shape, box), result[box.slices]).mean() < 0.2


def test_cached_previews_equal_fresh_ones(scene, renderer_of):
    image, labels = scene(1)
    darken, grey, blur = (
        Edit(effect="exposure", target="sky"),
        Edit(effect="colour_pop", target="ball"),
        Edit(effect="blur_background", target="ball"),
    )
    darker, renderer = darken.with_setting("stops", -2), renderer_of(image, labels)
    history = [[darken, grey, blur], [darker, grey, blur], [darker, grey.changed(enabled=False), blur]]
    history += [[blur, darker], [], [blur, darker.changed(feather=60)], [darken, grey, blur]]
    for step, edits in enumerate(history * 2):
        if step == len(history):
            labels = scene(2)[1]
            renderer.set_labels(labels, renderer_of(image, labels)._scene.classes)
        fresh = renderer_of(image, labels).preview(Recipe(edits=edits), (48, 64))
        assert np.array_equal(renderer.preview(Recipe(edits=edits), (48, 64)), fresh)


def test_exposure_is_in_stops_of_linear_light(renderer_of, recipe_of):
    image = np.full((8, 8, 3), 188, np.uint8)  # half of white's light
    result = renderer_of(image, np.zeros((8, 8), np.uint8)).render(recipe_of("exposure", "sky", stops=-1))
    assert (result.pixels == 137).all()


def test_blur_is_a_disc_in_linear_light(renderer_of, recipe_of):
    image = np.zeros((201, 201, 3), np.uint8)
    image[100, 100] = 255
    recipe = recipe_of("blur", "sky", amount=100, highlights=0)
    light = srgb().decoded(renderer_of(image, np.zeros((201, 201), np.uint8)).render(recipe).pixels)[..., 0]
    distance = np.hypot(*(np.indices(light.shape) - 100))
    assert light.sum() == pytest.approx(1, abs=0.05)
    assert light[distance < 5].min() == light.max()
    assert not light[distance > 7.5].any()


@pytest.mark.parametrize("feather", [0, 50])
def test_the_subject_does_not_bleed_into_a_blurred_background(feather, renderer_of, recipe_of):
    labels = np.ones((300, 400), np.uint8)
    cv2.circle(labels, (200, 150), 70, 2, -1)
    image = np.where(labels[..., None] == 2, (255, 40, 30), (20, 60, 30)).astype(np.uint8)
    result = (
        renderer_of(image, labels).render(recipe_of("blur_background", "ball", feather, amount=100)).pixels
    )
    assert difference(result, image)[labels == 1].max() <= 2


def test_nothing_of_an_erased_object_shows_in_later_edits(renderer_of):
    labels = np.zeros((120, 160), np.uint8)
    labels[90:] = 1
    cv2.circle(labels, (80, 40), 14, 2, -1)
    image = np.array([(120, 160, 230), (60, 140, 50), (200, 50, 40)], np.uint8)[labels]
    erase, tint = (
        Edit(effect="erase", target="ball"),
        Edit(effect="tint", target="sky", settings={"amount": 80}),
    )
    for edits in ([erase, tint], [tint, erase]):
        renderer = renderer_of(image, labels)
        sky = renderer.render(Recipe(edits=edits)).pixels[:80]
        assert difference(sky, sky[0, 0]).max() <= 2
        assert sky[0, 0, 0] < 90
        assert not renderer.labels_after(Recipe(edits=edits))[:80].any()


def test_the_area_to_erase_can_be_touched_up(scene, renderer_of, recipe_of):
    image, labels = scene(1)
    y, x = np.argwhere(labels == 2).mean(axis=0).astype(int)
    strokes = [
        Stroke(kind="add", points=[(3, 3), (20, 3)], radius=2),
        Stroke(kind="remove", points=[(x, y)], radius=4),
    ]
    renderer, recipe = renderer_of(image, labels), recipe_of("erase", Target(classes="ball", strokes=strokes))
    matte = renderer.matte(recipe, 0)
    assert (matte[3, 3:21] == 255).all()
    assert (matte[y, x + 2], matte[y, x + 8]) == (0, 255)
    assert np.array_equal(renderer.render(recipe).pixels[y, x], image[y, x])


def test_pixelating_leaves_few_colours_whatever_the_size(renderer_of, recipe_of):
    for side in (60, 600):
        image = np.random.default_rng(0).integers(0, 256, (side, side, 3), np.uint8)
        labels = np.pad(np.full((side // 2, side // 2), 2, np.uint8), side // 4, constant_values=1)
        result = renderer_of(image, labels).render(recipe_of("pixelate", "ball")).pixels
        assert len(np.unique(result[labels == 2], axis=0)) <= 100


def test_a_new_sky_takes_none_of_the_other_photos_land(scene, renderer_of, recipe_of):
    image, labels = scene(1)
    result = renderer_of(image, labels).render(recipe_of("replace_sky", "sky")).pixels
    assert difference(result[ndimage.binary_erosion(labels == 0, iterations=2)], (240, 150, 120)).max() <= 1


def test_autumn_turns_green_and_spares_grey(renderer_of, recipe_of):
    image = np.array([[(60, 140, 50), (120, 120, 120)]], np.uint8)
    result = renderer_of(image, np.ones((1, 2), np.uint8)).render(recipe_of("season", "grass")).pixels[0]
    assert result[0, 0] > result[0, 1] > result[0, 2]
    assert result[1].tolist() == [120] * 3


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (50, 10000), (3000, 1)])
def test_every_effect_works_on_odd_shapes(shape, renderer_of, recipe_of):
    labels = (np.arange(shape[0] * shape[1]).reshape(shape[::-1]).T * 3 // (shape[0] * shape[1])).astype(
        np.uint8
    )
    renderer = renderer_of(np.full((*shape, 3), 90, np.uint8), labels)
    edits = [
        recipe_of(name, "sky", feather=10).edits[0] for name in EFFECTS if name not in ("erase", "cut_out")
    ]
    result = renderer.render(Recipe(edits=edits)).pixels
    assert result.shape == (*shape, 3)
    assert (result[0, 0] != 90).any()
    assert renderer.preview(Recipe(edits=edits), (1, 1)).shape == (1, 1, 3)


def test_weighted_means_agree_with_a_plain_loop():
    rng = np.random.default_rng(0)
    light, matte = rng.random((10, 11, 3), np.float32), rng.integers(0, 256, (10, 11), np.uint8)
    weights = rng.random(256, np.float32)
    sums = np.dstack([light, np.ones((10, 11))]) * weights[matte][..., None]
    expected = [[sums[y : y + 4 : 2, x : x + 4].mean((0, 1)) for x in (0, 4, 8)] for y in (0, 4, 8)]
    assert np.allclose(weighted_means(light, matte, weights, 4, 2), expected, atol=1e-6)
