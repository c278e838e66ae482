import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from scenebrush import ScenebrushError
from scenebrush.datasets import ClassList, Dataset, LabelClass, read_mask, write_mask

CLASSES = ClassList.named(f"class {id_}" for id_ in range(21))
IDS = np.array([[0, 1], [15, 255]], np.uint8)
BINARY = np.array([[0, 255]], np.uint8)


def saved(tmp_path, pixels, name="mask.png", **options):
    PIL.Image.fromarray(pixels).save(tmp_path / name, **options)
    return tmp_path / name


@given(mask=arrays(np.uint8, array_shapes(min_dims=2, max_dims=2)), grey=st.booleans())
def test_any_mask_survives_writing(tmp_path_factory, mask, grey):
    path, classes = tmp_path_factory.mktemp("drawn") / "any.png", ClassList.named(map(str, range(255)))
    write_mask(path, mask[::-1], classes, grey=grey)
    assert np.array_equal(read_mask(path, classes, mask.shape), mask[::-1])
    assert np.array_equal(PIL.Image.open(path), mask[::-1])


def test_a_palette_gives_ids_whatever_its_colours(tmp_path):
    picture = PIL.Image.fromarray(IDS)
    picture.putpalette(CLASSES.palette()[::-1].tobytes())
    picture.save(tmp_path / "mask.png", transparency=0)
    assert np.array_equal(read_mask(tmp_path / "mask.png", CLASSES), IDS)


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "I;16"])
def test_grey_ids_read_the_same_in_any_mode(tmp_path, mode):
    PIL.Image.fromarray(IDS).convert(mode).save(tmp_path / "mask.png")
    assert np.array_equal(read_mask(tmp_path / "mask.png", CLASSES), IDS)


@pytest.mark.parametrize("void", [(0, 0, 0, 255), (224, 224, 192, 255), (9, 9, 9, 0)])
def test_colours_are_looked_up_in_the_legend(tmp_path, void):
    rgba = np.dstack([CLASSES.palette()[IDS], np.full((2, 2), 255, np.uint8)])
    rgba[1, 1] = void
    assert np.array_equal(read_mask(saved(tmp_path, rgba), CLASSES), IDS)


def test_a_grey_class_colour_is_not_taken_for_an_id(tmp_path):
    classes = ClassList([LabelClass("grass", (0, 128, 0)), LabelClass("sky", (128, 128, 128))])
    path = saved(tmp_path, np.array([[[128] * 3, [0] * 3]], np.uint8))
    assert read_mask(path, classes).tolist() == [[1, 255]]


@pytest.mark.parametrize("pixels", [BINARY, BINARY > 0, np.dstack([BINARY] * 3)], ids=["grey", "bit", "rgb"])
def test_black_and_white_is_an_object_only_where_the_classes_say_so(tmp_path, pixels):
    path = saved(tmp_path, pixels)
    assert read_mask(path, ClassList.named(["background", "cell"])).tolist() == [[0, 1]]
    assert read_mask(path, ClassList.named(["cell", "Background"])).tolist() == [[1, 0]]
    for classes in (CLASSES, ClassList.named(["cat", "dog"])):
        with pytest.raises(ScenebrushError, match=r"mask\.png holds only 0 and 255.*object or unlabelled"):
            read_mask(path, classes)


@pytest.mark.parametrize("grey", [False, True])
def test_our_own_strokes_of_background_are_not_black_and_white(tmp_path, grey):
    classes = ClassList([LabelClass("background", (0, 0, 0)), LabelClass("cell", (255, 255, 255))])
    write_mask(tmp_path / "mask.png", BINARY, classes, grey=grey)
    assert np.array_equal(read_mask(tmp_path / "mask.png", classes), BINARY)


@pytest.mark.parametrize(("neighbour", "expected"), [([[0, 1]], [[0, 255]]), ([[255, 0]], [[0, 1]])])
def test_a_datasets_other_masks_tell_what_white_means(tmp_path, neighbour, expected):
    (tmp_path / "masks").mkdir()
    (tmp_path / "classes.txt").write_text("background\ncell")
    for name, mask in ("a", BINARY), ("b", np.array(neighbour, np.uint8)), ("c", BINARY):
        saved(tmp_path, BINARY, f"{name}.jpg")
        saved(tmp_path, mask, f"masks/{name}.png")
    Dataset.open(tmp_path).write_mask(tmp_path / "c.jpg", np.array([[1, 255]], np.uint8))
    assert Dataset.open(tmp_path).read_mask(tmp_path / "a.jpg").tolist() == expected


@pytest.mark.parametrize("value", [1, 2, 128, 255])
def test_a_jpeg_is_refused(tmp_path, value):
    disc = (np.hypot(*np.ogrid[-32:32, -32:32]) < 20) * np.uint8(value)
    with pytest.raises(ScenebrushError, match=r"mask\.png is a JPEG"):
        read_mask(saved(tmp_path, disc, format="JPEG"), CLASSES)


@pytest.mark.parametrize(
    ("pixels", "message"),
    [
        (np.zeros((3, 2), np.uint8), "is for 2x3 pixels, but its photo has 2x2"),
        (np.array([[0, 21]] * 2, np.uint8), "holds the id 21"),
        (np.array([[0, 257]] * 2, np.uint16), "holds the value 257"),
        (np.full((2, 2, 3), (1, 2, 3), np.uint8), r"holds the colour #010203 \(1, 2, 3\)"),
        (np.random.default_rng(0).integers(0, 255, (30, 30, 3), np.uint8), "has over 256 colours"),
    ],
)
def test_a_wrong_mask_is_named_with_the_value(tmp_path, pixels, message):
    with pytest.raises(ScenebrushError, match=rf"mask\.png {message}"):
        read_mask(saved(tmp_path, pixels), CLASSES, (2, 2))


def test_a_colour_that_two_classes_share_is_refused(tmp_path):
    classes = ClassList([LabelClass("a", (1, 2, 3)), LabelClass("b", (1, 2, 3))])
    with pytest.raises(ScenebrushError, match='"a" and "b" share'):
        read_mask(saved(tmp_path, np.full((1, 1, 3), (1, 2, 3), np.uint8)), classes)


@pytest.mark.parametrize("mask", [IDS + np.uint8(30), IDS.astype(int)])
def test_a_mask_that_could_not_be_read_back_replaces_nothing(tmp_path, mask):
    write_mask(tmp_path / "mask.png", IDS, CLASSES)
    with pytest.raises(ScenebrushError):
        write_mask(tmp_path / "mask.png", mask, CLASSES)
    assert np.array_equal(read_mask(tmp_path / "mask.png", CLASSES), IDS)


@pytest.mark.data
@pytest.mark.parametrize(
    ("name", "ids"), [("2007_000063", [0, 9, 12, 255]), ("2007_000129", [0, 2, 15, 255])]
)
def test_real_voc_masks(data, name, ids):
    assert np.unique(read_mask(data / f"files/voc/{name}.png", CLASSES)).tolist() == ids
