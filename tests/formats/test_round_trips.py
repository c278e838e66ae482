"""Export, then import."""

import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from scenebrush.datasets import ClassList, Dataset, LabelClass, find_photos
from scenebrush.formats import FORMATS, export_labels, import_labels, recognise_format
from scenebrush.images import read_image

LOSSLESS = [name for name in FORMATS if name != "yolo"]

masks = arrays(
    np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.sampled_from([0, 1, 2, 255])
).filter(lambda mask: mask.min() < 255)


def there_and_back(dataset, folder, format, **options):
    report = export_labels(dataset, folder / "out", format, **options)
    assert not report.problems
    assert not import_labels(folder / "out", folder / "back").problems
    return report


def ring_and_speck():
    mask = np.zeros((20, 30), np.uint8)
    mask[2:15, 2:15], mask[5:12, 5:12], mask[8, 8] = 1, 0, 1
    mask[4:10, 20:30], mask[19, 0] = 2, 2
    return mask


@pytest.mark.parametrize("format", LOSSLESS)
@settings(max_examples=20)
@given(
    mask=masks,
    per_class=st.booleans(),
    classes=st.sampled_from([("background", "a", "b"), ("a", "b", "c"), ("a", "bg", "background")]),
)
def test_lossless_formats_keep_every_pixel(
    tmp_path_factory, make_dataset, named_masks, format, mask, per_class, classes
):
    dataset, folder = make_dataset({"a.jpg": mask}, classes), tmp_path_factory.mktemp("trip")
    there_and_back(dataset, folder, format, per_class=per_class)
    assert named_masks(folder / "back") == named_masks(dataset.root)
    if format not in ("voc", "cvat"):
        assert Dataset.open(folder / "back").classes == dataset.classes


@given(mask=masks)
def test_yolo_keeps_every_class_pixel_or_says_so(tmp_path_factory, make_dataset, mask):
    folder = tmp_path_factory.mktemp("trip")
    report = there_and_back(make_dataset({"a.jpg": mask}), folder, "yolo")
    back = np.asarray(PIL.Image.open(folder / "back/masks/a.png"))
    assert np.array_equal(back, np.where(mask == 255, 0, mask)) == ("no holes" not in report.summary())
    assert ("no void" in report.summary()) == (255 in mask)
    assert np.array_equal(back[np.isin(mask, [1, 2])], mask[np.isin(mask, [1, 2])])


@pytest.mark.parametrize("format", FORMATS)
def test_a_ring_and_a_stray_pixel(tmp_path, make_dataset, format):
    expected = ring_and_speck()
    report = there_and_back(make_dataset({"a.jpg": expected}), tmp_path, format)
    if format == "yolo":
        expected[5:12, 5:12] = 1
        assert "were dropped: a.jpg" in report.summary()
    assert recognise_format(tmp_path / "out") == format
    assert np.array_equal(PIL.Image.open(tmp_path / "back/masks/a.png"), expected)


@pytest.mark.parametrize("format", FORMATS)
def test_awkward_names_stay_text(tmp_path, make_dataset, named_masks, format):
    classes = [
        "background",
        "天空",
        "<b>x</b>",
        "=1+1",
        "a:b",
        "../x",
        "no",
        "007",
        "# x",
        "ignored",
        "Sky",
        "sky",
    ]
    dataset = make_dataset({"药品/é 1.jpg": [range(len(classes))]}, classes)
    there_and_back(dataset, tmp_path, format)
    assert named_masks(tmp_path / "back") == {"药品/é 1.jpg": [classes]}
    assert {path.name for path in tmp_path.iterdir()} == {"out", "back"}


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("validation", [0, 0.4])
def test_photos_of_one_stem_keep_their_own_masks(tmp_path, make_dataset, format, validation):
    dataset = make_dataset({"a.jpg": [[0]], "a.png": [[1]], "sub/a.jpg": [[2]]})
    there_and_back(dataset, tmp_path, format, validation=validation)
    back = Dataset.open(tmp_path / "back")
    pairs = [(round(read_image(each).mean() / 40), back.read_mask(each)[0, 0]) for each in back.photos]
    assert sorted(pairs) == [(0, 0), (1, 1), (2, 2)]

    report = import_labels(tmp_path / "out", dataset.root)
    assert (report.photos, report.conflicts) == (3, {})
    assert Dataset.open(dataset.root) == dataset


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("orientation", range(1, 9))
def test_photo_and_mask_line_up_for_a_reader_that_ignores_exif(tmp_path, put, format, orientation):
    stored, exif = np.zeros((20, 40, 3), np.uint8), PIL.Image.Exif()
    stored[:8, :16], exif[274] = 255, orientation
    path = put(tmp_path / "in/a.jpg", stored, exif=exif)
    put(tmp_path / "in/classes.txt", "background\ncorner")
    dataset = Dataset.open(tmp_path / "in")
    dataset.write_mask(path, (read_image(path)[..., 0] > 127).view(np.uint8))
    there_and_back(dataset, tmp_path, format)
    with PIL.Image.open(find_photos(tmp_path / "back")[0]) as exported:
        assert exported.getexif().get(274, 1) == 1
        assert np.array_equal(np.asarray(exported)[..., 0] > 127, dataset.read_mask(path))
    assert np.array_equal(PIL.Image.open(tmp_path / "back/masks/a.png"), dataset.read_mask(path))


@pytest.mark.parametrize("format", LOSSLESS)
def test_classes_that_share_a_colour_stay_apart(tmp_path, make_dataset, named_masks, format):
    colours = [(0, 0, 0), (0, 0, 0), (224, 224, 192), (255, 255, 255)]
    classes = ClassList(LabelClass(f"c{id_}", colour) for id_, colour in enumerate(colours))
    there_and_back(make_dataset({"a.jpg": [[0, 1, 2, 3, 255]]}, classes), tmp_path, format)
    assert named_masks(tmp_path / "back") == {"a.jpg": [["c0", "c1", "c2", "c3", ""]]}


@pytest.mark.parametrize("format", LOSSLESS)
def test_the_most_classes_do_not_wrap_round(tmp_path, make_dataset, format):
    mask = np.arange(256, dtype=np.uint8).reshape(16, 16)
    there_and_back(make_dataset({"a.jpg": mask}, ["background", *map(str, range(254))]), tmp_path, format)
    assert np.array_equal(PIL.Image.open(tmp_path / "back/masks/a.png"), mask)
