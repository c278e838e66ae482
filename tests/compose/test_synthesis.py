import cv2
import numpy as np
import PIL.Image
import pytest

import scenebrush
from scenebrush import Box, ScenebrushError
from scenebrush.compose import Library, Pin, library, read_sketch, retrieval
from scenebrush.compose.sketches import taken_apart
from scenebrush.compose.things import Outlines

LOOKS = np.array([(130, 180, 240), (60, 150, 50), (20, 50, 120), (230, 30, 30), (240, 230, 30)])
SKY, GRASS, WATER, RED_DOG, YELLOW_DOG = range(5)
DOG, CAR = 3, 4


def seen(result):
    return np.abs(result.image[:, :, None] - LOOKS).sum(axis=3).argmin(axis=2)


@pytest.fixture
def shore(layout):
    """Sky, water and grass with a dog: no photo has them all."""
    sketch = layout(0.35, WATER, (110, 98, 16))
    sketch[75:][sketch[75:] == WATER] = GRASS
    return sketch


def test_a_new_scene_is_stitched_from_several_photos(album, shore):
    results = scenebrush.synthesize(shore, album, count=2)
    assert len(results) == 2
    assert not np.array_equal(results[0].image, results[1].image)
    assert (np.minimum(seen(results[0]), DOG) == shore).mean() > 0.92
    assert {"sea", "meadow"} < {photo.stem for photo in results[0].photos}


def test_rough_strokes_are_enough(album):
    sketch = np.full((120, 160), 255, np.uint8)
    sketch[20:26, 30:130], sketch[90:96, 30:130] = SKY, WATER
    labels = seen(scenebrush.synthesize(sketch, album, count=1)[0])
    assert (labels[:30] == SKY).all()
    assert (labels[85:] == WATER).all()


def test_objects_that_nobody_sketched_are_erased(write_photos, layout, tmp_path):
    dataset = write_photos(tmp_path / "dogs", a=(layout(0.4, GRASS, (80, 85, 18)), LOOKS[RED_DOG]))
    assert seen(scenebrush.synthesize(layout(0.4), dataset, count=1)[0]).max() == GRASS


@pytest.mark.parametrize(
    ("name", "point", "dog"), [("red", (35, 60), RED_DOG), ("yellow", (120, 85), YELLOW_DOG)]
)
@pytest.mark.parametrize("box", [None, Box(10, 70, 50, 110)])
def test_a_pinned_object_is_in_every_result(album, shore, layout, name, point, dog, box):
    pin = Pin(album.photos_folder / ".." / "images" / f"{name}.png", point, box)
    for result in scenebrush.synthesize(layout(0.4) if box else shore, album, pins=[pin], count=2):
        assert np.allclose(Box.around(seen(result) == dog), box or Box.around(shore == DOG), atol=2)
        assert RED_DOG + YELLOW_DOG - dog not in seen(result)


@pytest.mark.parametrize(("height", "name"), [(25, "flying"), (65, "swimming"), (103, "standing")])
def test_an_object_comes_from_its_own_element_whatever_its_outline(
    write_photos, layout, tmp_path, height, name
):
    photos = {}
    for own, scenery in (("flying", SKY), ("swimming", WATER), ("standing", GRASS)):
        mask = layout(0, scenery, (80, 60, 12))
        if own == name:  # The worst outline, and an unlabelled rim.
            mask[45:75, 30:130], mask[56:64, 40:120] = 255, DOG
        photos[own] = mask, LOOKS[RED_DOG]
    sketch = layout(0.4, WATER, (80, height, 12))
    sketch[88:][sketch[88:] == WATER] = GRASS
    indexed = Library(write_photos(tmp_path / "dogs", **photos))
    parts = taken_apart(sketch, indexed.classes, None)
    thing = Outlines(indexed, DOG).best(parts.things[0].area, parts, sketch.shape, retrieval.Chooser(indexed))
    assert thing.photo.stem == name


def test_a_cutout_is_the_object(album):
    cutout = Library(album).cutout(album.photos_folder / "red.png", (35, 60))
    assert cutout.shape == (55, 55, 4)
    assert (cutout[27, 27].tolist(), cutout[0, 0, 3]) == ([230, 30, 30, 255], 0)


def test_the_one_match_is_found_among_thousands(album, layout):
    indexed = Library(album)
    many = np.array([0] * 3000 + [indexed.photos.index(album.photos_folder / "sea.png")] + [0] * 2000)
    indexed.photos, indexed.maps, indexed.sizes = (
        [indexed.photos[at] for at in many],
        indexed.maps[many],
        indexed.sizes[many],
    )
    sketch = layout(0.5, WATER)
    assert (seen(scenebrush.synthesize(sketch, indexed, count=1)[0]) == sketch).mean() > 0.95


def test_the_index_follows_a_changed_mask(album, layout, monkeypatch, tmp_path):
    monkeypatch.setattr(library, "_SLOW_MASK", 0)
    assert WATER not in Library(album).maps[0]
    assert len(list((tmp_path / "cache").rglob("*.npz"))) == 4
    album.write_mask(album.photos[0], layout(0.5, WATER))
    assert WATER in Library(album).maps[0]


def test_a_model_labels_the_photos_without_masks(scenes, scene_model, tmp_path):
    unlabelled = scenebrush.Dataset(scenes.root, scenebrush.ClassList(), scenes.photos, tmp_path / "none")
    assert (Library(unlabelled, scene_model).maps == Library(scenes).maps).mean() > 0.9
    with pytest.raises(ScenebrushError, match="no labelled photos"):
        Library(unlabelled)


def test_sliding_finds_the_cheapest_position():
    needs = np.full((12, 16), retrieval._UNWANTED, np.uint8)
    needs[7:10, 9:13] = retrieval._WANTED
    states = np.full((20, 24), retrieval._SKY, np.uint8)
    states[10:13, 13:17] = retrieval._CLASS
    assert retrieval._slide(states, needs, 1e9) == (0, -3, -4)
    assert retrieval._cost(states, needs, -3, -3, 1e9) == pytest.approx(3 * 1 + 3 * 1.2)


def test_requests_that_cannot_be_met_name_the_cause(album, shore, layout):
    red = album.photos_folder / "red.png"
    for sketch, pins, cause in [
        (np.where(shore == DOG, CAR, shore), [], 'enough "car"'),
        (np.full_like(shore, 255), [], "no scenery"),
        (np.full_like(shore, 9), [], "id 9"),
        (shore[:4], [], "cannot be 160x4"),
        (shore.astype(float), [], "uint8"),
        (shore, [Pin(red, (500, 0))], "lies outside it"),
        (shore, [Pin(red, (35, 60), Box(200, 0, 220, 9))], "outside the sketch"),
        (layout(0.5), [Pin(red, (35, 60))], 'no "dog" left'),
    ]:
        with pytest.raises(ScenebrushError, match=cause):
            scenebrush.synthesize(sketch, album, pins=pins)


@pytest.mark.parametrize(
    "form", ["mask.png", "grey.png", "soft.png", "paint.jpg", "palette.gif", "clear.png"]
)
def test_a_sketch_reads_alike_from_any_program(album, shore, form, tmp_path):
    shore[:20] = 255
    path, colours = tmp_path / form, np.where(shore[..., None] == 255, 255, album.classes.palette()[shore])
    if form in ("mask.png", "grey.png"):
        scenebrush.write_mask(path, shore, album.classes, grey=form == "grey.png")
    elif form == "clear.png":
        PIL.Image.fromarray(np.dstack([colours, np.full_like(shore, 255)]) * (shore != 255)[..., None]).save(
            path
        )
    else:
        PIL.Image.fromarray(cv2.blur(colours, (2, 2))).save(path)
    square = np.ones((9, 9), np.uint8)
    plain = cv2.dilate(shore, square) == cv2.erode(shore, square)
    assert (read_sketch(path, album.classes) == shore)[plain].all()


@pytest.mark.parametrize("mode", ["RGB", "P"])
def test_a_sketch_in_other_colours_gets_the_legend(album, tmp_path, mode):
    PIL.Image.new(mode, (64, 64), (90, 0, 90)).save(tmp_path / "s.png")
    with pytest.raises(ScenebrushError, match=r"#5a005a.*sky #"):
        read_sketch(tmp_path / "s.png", album.classes)


def test_the_command(album, shore, run, tmp_path):
    scenebrush.write_mask(tmp_path / "s.png", shore, album.classes)
    command = "synthesize", tmp_path / "s.png", "--library", album.root, "--count", 2, "-o"
    (tmp_path / "mine-2.png").write_text("mine")
    for taken in ("s.png", "mine.png"):
        assert run(*command, tmp_path / taken)[0] == 1
    assert not (tmp_path / "mine.png").exists()
    assert np.array_equal(read_sketch(tmp_path / "s.png", album.classes), shore)
    code, text, _ = run(*command, tmp_path / "new.png", "--pin", "yellow.png:120,85")
    assert (code, text.count("yellow.png")) == (0, 2)
    assert scenebrush.read_image(tmp_path / "new-2.png").shape == (120, 160, 3)


def test_a_damaged_photo_is_named_and_passed_over(album, shore):
    red = album.photos_folder / "red.png"
    red.write_bytes(red.read_bytes()[:300])
    (result,) = scenebrush.synthesize(shore, album, count=1)
    assert ["red.png" in problem for problem in result.problems] == [True]
    assert YELLOW_DOG in seen(result)
