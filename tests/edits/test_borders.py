"""Scenes are drawn in linear light from known layers, so the right result of an edit is known too."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

from scenebrush import Dataset, Photo, read_photo
from scenebrush.edits import Renderer
from scenebrush.edits.light import averaged, srgb

SKY, ROOF, BARK = (0.3, 0.5, 0.9), (0.12, 0.05, 0.03), (0.03, 0.03, 0.015)
NAMES = ["sky", "tree", "house"]


def drawn(shape, draw):
    """The share of each pixel that `draw` covers. It draws four times as large."""
    large = np.zeros((4 * shape[0], 4 * shape[1]), np.float32)
    draw(large)
    return averaged(large, shape)


def over(cover, colour, behind):
    return srgb().encoded(np.float32(cover[..., None] * colour + (1 - cover[..., None]) * np.array(behind)))


def roof(shape):
    corners = np.array([(0.1, 1), (0.1, 0.6), (0.5, 0.2), (0.9, 0.6), (0.9, 1)]) * shape[::-1] * 4
    return drawn(shape, lambda canvas: cv2.fillPoly(canvas, [corners.astype(np.int32)], 1))


def worst(result, expected):
    return np.abs(result.astype(int) - expected).max()


def haloed(result, expected):
    """The number of pixels that are visibly off."""
    return np.count_nonzero(np.abs(result.astype(int) - expected).max(axis=2) > 15)


def faded(image, matte):
    """Two stops darker by a plain fade, which leaves a halo even with the true matte."""
    return srgb().encoded(srgb().decoded(image) * np.float32(1 - 0.75 * matte[..., None]))


@pytest.mark.parametrize(("shape", "error"), [((300, 400), 2), ((300, 400), -2), ((900, 1300), 6)])
def test_a_darkened_sky_leaves_no_halo_round_a_roof_whose_label_is_off(shape, error, renderer_of, recipe_of):
    cover = roof(shape)
    labels = np.roll(cover > 0.5, error, axis=1).astype(np.uint8) * 2
    result = renderer_of(over(cover, ROOF, SKY), labels, NAMES).render(recipe_of("exposure", "sky", stops=-2))
    expected = over(cover, ROOF, np.array(SKY) / 4)
    assert haloed(result.pixels, expected) < haloed(faded(over(cover, ROOF, SKY), 1 - cover), expected) / 10


@pytest.mark.parametrize("label", [1, 255])
def test_the_sky_between_branches_is_darkened_too(label, renderer_of, recipe_of):
    def branches(canvas):
        for step, x in enumerate(range(400, 1200, 70)):
            cv2.line(canvas, (800, 1200), (x, 400), 1, 3 + 2 * (step % 5))

    cover, labels = drawn((300, 400), branches), np.zeros((300, 400), np.uint8)
    labels[90:, 90:310] = label
    result = renderer_of(over(cover, BARK, SKY), labels, NAMES).render(recipe_of("exposure", "sky", stops=-2))
    expected = over(cover, BARK, np.array(SKY) / 4)
    assert haloed(result.pixels, expected) < haloed(faded(over(cover, BARK, SKY), 1 - cover), expected) / 5


def test_twigs_with_the_skys_label_stay_when_it_is_replaced(renderer_of, recipe_of):
    cover, labels = roof((300, 400)), np.zeros((300, 400), np.uint8)
    labels[cover > 0.5] = 2
    cover[10:70, 199:201] = 1
    image = over(cover, BARK, SKY)
    result = renderer_of(image, labels, NAMES).render(recipe_of("replace_sky", "sky")).pixels
    assert worst(result[12:55, 199:201], image[12:55, 199:201]) < 30
    assert worst(result[12:55, 202:230], np.array([240, 150, 120])) < 3


def test_an_unlabelled_white_tower_is_not_sky(renderer_of, recipe_of):
    cover, labels = np.zeros((300, 400), np.float32), np.zeros((300, 400), np.uint8)
    cover[100:, 196:204], labels[70:, 160:240] = 1, 255
    matte = renderer_of(over(cover, (0.85, 0.85, 0.85), SKY), labels, NAMES).matte(
        recipe_of("exposure", "sky"), 0
    )
    assert matte[cover > 0].max() < 10
    assert matte[110:, 165:190].min() > 245


def test_pixelating_hides_what_is_drawn_in_alpha(renderer_of, recipe_of):
    alpha, labels = np.zeros((200, 200), np.uint8), np.zeros((200, 200), np.uint8)
    alpha[:, ::2], labels[50:150, 50:150] = 255, 2
    renderer = renderer_of(Photo(np.zeros((200, 200, 3), np.uint8), alpha=alpha), labels, NAMES)
    recipe = recipe_of("pixelate", "house")
    for result in (renderer.render(recipe).alpha, renderer.preview(recipe, (200, 200))[..., 3]):
        assert worst(result[65:135, 65:135], 128) < 15
        assert np.array_equal(result[:40], alpha[:40])


def test_a_hazy_wood_is_not_taken_for_sky(renderer_of, recipe_of):
    labels = np.repeat(np.uint8([0, 1]), 100)[:, None].repeat(300, axis=1)
    image = over(labels.astype(np.float32), (0.2, 0.3, 0.4), SKY)
    assert not renderer_of(image, labels, NAMES).matte(recipe_of("exposure", "sky"), 0)[104:].any()


def test_a_cut_out_has_no_fringe_and_hides_nothing(renderer_of, recipe_of):
    cover = roof((300, 400))
    labels = (cover > 0.5).astype(np.uint8) * 2
    result = renderer_of(over(cover, ROOF, SKY), labels, NAMES).render(recipe_of("cut_out", "house"))
    assert np.abs(result.alpha / 255 - cover).max() < 0.08
    assert worst(result.pixels[result.alpha > 100], over(np.ones((1, 1)), ROOF, SKY)[0]) <= 25
    assert not result.pixels[result.alpha == 0].any()


def test_feather_widens_the_border(renderer_of, recipe_of):
    cover = roof((300, 400))
    renderer = renderer_of(over(cover, ROOF, SKY), (cover > 0.5).astype(np.uint8) * 2, NAMES)
    mattes = [renderer.matte(recipe_of("exposure", "house", feather), 0) for feather in (0, 30, 100)]
    sharp, soft, softer = (np.count_nonzero((matte > 10) & (matte < 245)) for matte in mattes)
    assert 4 * sharp < 2 * soft < softer


def face(eyes=(200, 30, 35)):
    image = np.full((300, 240, 3), (70, 110, 90), np.uint8)
    cv2.rectangle(image, (30, 220), (210, 300), (205, 25, 30), -1)
    cv2.ellipse(image, (120, 120), (80, 105), 0, 0, 360, (225, 170, 145), -1)
    cv2.ellipse(image, (120, 178), (24, 9), 0, 0, 360, (200, 30, 35), -1)
    cv2.rectangle(image, (90, 235), (150, 300), (240, 240, 240), -1)
    for x in (88, 152):
        cv2.circle(image, (x // 2 + 60, 265), 4, (200, 30, 35), -1)  # buttons
        cv2.ellipse(image, (x, 100), (17, 9), 0, 0, 360, (235, 230, 225), -1)
        cv2.circle(image, (x, 100), 8, (60, 70, 80), -1)
        cv2.circle(image, (x, 100), 5, eyes, -1)
        image[98, x + 1] = 255
    return image, (image != image[0, 0]).any(axis=2).astype(np.uint8)


def test_red_eye_spares_red_lips_and_clothes(renderer_of, recipe_of):
    image, labels = face()
    result = renderer_of(image, labels, ["wall", "person"]).render(recipe_of("red_eye", "person")).pixels
    assert worst(result, face(eyes=(30, 30, 30))[0]) <= 3
    assert np.array_equal(result[115:], image[115:])


@pytest.mark.data
def test_red_eye_leaves_real_people_alone(data, recipe_of):
    people = Dataset.open(data / "msrc21/train")
    photos = [photo for photo in people.photos if photo.name.startswith(("6_", "19_"))]
    assert len(photos) > 20
    for photo in photos:
        renderer = Renderer(read_photo(photo), people.read_mask(photo), people.classes)
        assert not renderer.matte(recipe_of("red_eye", "person"), 0).any(), photo.name


@pytest.mark.data
def test_mattes_repair_labels_that_are_off(data, recipe_of):
    objects, before, after = Dataset.open(data / "grabcut"), 0, 0
    for photo in objects.photos[1::4]:
        truth = objects.read_mask(photo)
        labels = ndimage.shift(truth == 1, (2, -3), order=0, mode="nearest").astype(np.uint8)
        matte = Renderer(read_photo(photo), labels, objects.classes).matte(recipe_of("exposure", 1), 0)
        before += np.count_nonzero((labels != truth) & (truth != 255))
        after += np.count_nonzero(((matte > 127) != truth) & (truth != 255))
    assert after < before / 2
