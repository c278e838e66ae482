"""What exports hold, as other programs read them, and what they leave alone."""

import base64
import io
import json
import zipfile

import cv2
import numpy as np
import PIL.Image
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from scenebrush import Cancelled, ScenebrushError
from scenebrush.datasets import ClassList, Dataset, LabelClass
from scenebrush.formats import FORMATS, export_labels
from scenebrush.formats.run_lengths import counts_of, decompressed

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")

MASK = np.array([[1, 1, 0, 1], [2, 255, 0, 1], [2, 2, 0, 1]], np.uint8)


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=40)), st.integers(0, 900))
def test_run_lengths_agree_with_pycocotools(pixels, left):
    whole = np.asfortranarray(np.pad(pixels, ((0, 0), (left, 0))), np.uint8)
    counts = counts_of(left, 0, pixels, whole.shape)
    assert decompressed(coco_mask.encode(whole)["counts"]).tolist() == counts.tolist()


@pytest.mark.parametrize(("per_class", "annotations"), [(False, 4), (True, 3)])
def test_pycocotools_decodes_our_coco(tmp_path, make_dataset, per_class, annotations):
    export_labels(make_dataset({"a.jpg": MASK}), tmp_path, "coco", per_class=per_class)
    coco = COCO(tmp_path / "annotations.json")
    decoded = np.full(MASK.shape, 255)
    for each in coco.anns.values():
        decoded[coco.annToMask(each) > 0] = each["category_id"] - 1
        assert each["iscrowd"] == 0
        assert each["area"] == coco_mask.area(each["segmentation"])
        assert each["bbox"] == coco_mask.toBbox(each["segmentation"]).tolist()
    assert np.array_equal(decoded, MASK)
    assert len(coco.anns) == annotations
    assert {id_: each["name"] for id_, each in coco.cats.items()} == {1: "background", 2: "cat", 3: "dog"}
    assert (tmp_path / "images" / coco.imgs[1]["file_name"]).is_file()


def test_voc_inserts_a_background_and_saves_jpegs(tmp_path, make_dataset):
    report = export_labels(make_dataset({"a.png": MASK}, ["x", "y", "z"]), tmp_path, "voc")
    with PIL.Image.open(tmp_path / "SegmentationClass/a.png") as mask:
        assert np.array_equal(mask, np.where(MASK == 255, 255, MASK + 1))
        assert mask.getpalette()[-3:] == [224, 224, 192]
    assert PIL.Image.open(tmp_path / "JPEGImages/a.jpg").format == "JPEG"
    assert (tmp_path / "ImageSets/Segmentation/train.txt").read_text() == "a\n"
    assert ClassList.read(tmp_path / "classes.txt").names == ["background", "x", "y", "z"]
    assert "inserted as 0" in report.summary()


def test_cvat_declares_every_colour_and_keeps_black_for_the_background(tmp_path, make_dataset):
    classes = ClassList([LabelClass("a:b", (0, 0, 0))]).added("#c").added("d")
    export_labels(make_dataset({"a.jpg": MASK}, classes), tmp_path, "cvat")
    with zipfile.ZipFile(tmp_path / "cvat.zip") as archive:
        lines = [line for line in archive.read("labelmap.txt").decode().splitlines() if line[0] != "#"]
        mask = PIL.Image.open(io.BytesIO(archive.read("SegmentationClass/a.png")))
    labels = {rgb: name for name, rgb, _, _ in (line.split(":") for line in lines)}
    by_colour = [labels[",".join(map(str, rgb))] for rgb in np.asarray(mask.convert("RGB"))[1]]
    by_index = [list(labels.values())[index] for index in np.asarray(mask)[1]]
    assert by_colour == by_index == ["d", "ignored", "a_b", "_#c"]
    assert labels["0,0,0"] == "background"


def test_labelme_shapes_are_masks_in_inclusive_boxes(tmp_path, make_dataset):
    export_labels(make_dataset({"a.jpg": MASK}), tmp_path, "labelme")
    file = json.loads((tmp_path / "images/a.json").read_text())
    decoded = np.zeros((file["imageHeight"], file["imageWidth"]))
    for shape in file["shapes"]:
        (left, top), (right, bottom) = shape["points"]
        pixels = np.asarray(PIL.Image.open(io.BytesIO(base64.b64decode(shape["mask"]))))
        decoded[top : bottom + 1, left : right + 1][pixels == 1] = {"cat": 1, "dog": 2, "__ignore__": 255}[
            shape["label"]
        ]
    assert np.array_equal(decoded, MASK)
    assert (file["imagePath"], file["imageData"]) == ("a.jpg", None)


def test_yolo_polygons_fill_the_same_pixels_in_opencv(tmp_path, make_dataset):
    mask = np.zeros((480, 6000), np.uint8)
    mask[100:110, 5980:5990], mask[479, 5999] = 1, 2
    export_labels(make_dataset({"a.jpg": mask}), tmp_path, "yolo")
    decoded = np.zeros_like(mask)
    for row in (tmp_path / "labels/a.txt").read_text().splitlines():
        id_, *shares = row.split()
        assert len(shares) >= 6
        cv2.fillPoly(decoded, [(np.float32(shares).reshape(-1, 2) * (6000, 480)).astype(np.int32)], int(id_))
    assert np.array_equal(decoded, mask)
    assert yaml.safe_load((tmp_path / "data.yaml").read_text())["names"] == {
        0: "background",
        1: "cat",
        2: "dog",
    }


def test_plain_masks_are_grey_and_photos_are_copied_unchanged(tmp_path, make_dataset):
    dataset = make_dataset({"a.JPG": MASK})
    export_labels(dataset, tmp_path, "masks")
    assert np.array_equal(cv2.imread(str(tmp_path / "masks/a.png"), cv2.IMREAD_GRAYSCALE), MASK)
    assert (tmp_path / "images/a.jpg").read_bytes() == dataset.photos[0].read_bytes()


def test_the_split_is_seeded_and_disjoint(tmp_path, make_dataset):
    dataset = make_dataset({f"{number}.jpg": MASK for number in range(10)})

    def split(name, seed):
        export_labels(dataset, tmp_path / name, "coco", validation=0.3, seed=seed)
        cocos = [COCO(tmp_path / name / f"{part}.json") for part in ("train", "val")]
        assert all(len(coco.anns) == 4 * len(coco.imgs) for coco in cocos)
        return [{each["file_name"] for each in coco.imgs.values()} for coco in cocos]

    train, val = split("first", 0)
    assert (len(train), len(val), len(train | val)) == (7, 3, 10)
    assert split("again", 0) == [train, val] != split("other", 1)


def test_unfinished_photos_are_left_out_or_completed_on_request(tmp_path, make_dataset, named_masks):
    dataset = make_dataset(
        {"done.jpg": [[1, 255]], "begun.jpg": [[1, 255]], "new.jpg": None, "no.jpg": [[255]]}
    )

    begun = [dataset.root / "images/begun.jpg", dataset.root / "images/no.jpg"]

    def exported(name, **options):
        export_labels(dataset, tmp_path / name, "masks", unaccepted=begun, **options)
        return {photo: mask[0][:2] for photo, mask in named_masks(tmp_path / name).items()}

    def predict(photo):
        return np.full(PIL.Image.open(photo).size[::-1], 2, np.uint8)

    done = {"done.jpg": ["cat", ""]}
    assert exported("all") == done | {"begun.jpg": ["cat", ""]}
    assert exported("finished", finished_only=True) == done
    assert exported("full", predict=predict) == done | {
        "begun.jpg": ["cat", "dog"],
        "new.jpg": ["dog", "dog"],
        "no.jpg": ["dog"],
    }


@pytest.mark.parametrize("format", FORMATS)
def test_existing_files_are_replaced_only_on_request(tmp_path, make_dataset, put, format):
    put(tmp_path / "notes.txt", "mine")
    export_labels(make_dataset({"a.jpg": MASK}), tmp_path, format)
    before, newer = files_in(tmp_path), make_dataset({"a.jpg": MASK[::-1]})
    assert {name.split("/")[0] for name in before} <= {*FORMATS[format].writes, "classes.txt", "notes.txt"}
    with pytest.raises(ScenebrushError, match="overwrite"):
        export_labels(newer, tmp_path, format)
    assert files_in(tmp_path) == before
    export_labels(newer, tmp_path, format, overwrite=True)
    assert files_in(tmp_path).keys() == before.keys()
    assert files_in(tmp_path) != before


def test_overwriting_names_what_is_left_from_before(tmp_path, make_dataset):
    export_labels(make_dataset({"old.jpg": MASK}), tmp_path, "yolo")
    assert (
        "old.jpg" in export_labels(make_dataset({"a.jpg": MASK}), tmp_path, "yolo", overwrite=True).summary()
    )


@pytest.mark.parametrize("place", [".", "images", "masks/out"])
def test_an_export_never_lands_in_the_dataset(make_dataset, place):
    dataset = make_dataset({"a.jpg": MASK})
    before = files_in(dataset.root)
    for format in FORMATS:
        with pytest.raises(ScenebrushError, match="outside"):
            export_labels(dataset, dataset.root / place, format, overwrite=True)
    assert files_in(dataset.root) == before


@pytest.mark.parametrize("format", FORMATS)
def test_bad_files_are_named_and_the_rest_is_done(tmp_path, make_dataset, put, format):
    dataset = make_dataset({"a.jpg": MASK, "cut.png": np.ones((64, 64)), "spoilt.jpg": MASK})
    put(dataset.photos[1], dataset.photos[1].read_bytes()[:-60])
    put(dataset.root / "masks/spoilt.png", b"junk")
    report = export_labels(dataset, tmp_path, format)
    assert report.photos == 1
    assert ["cut.png" in report.problems[0], "spoilt.png" in report.problems[1]] == [True, True]
    assert not any("cut" in name or "spoilt" in name for name in files_in(tmp_path))


@pytest.mark.parametrize("format", FORMATS)
def test_a_cancelled_or_empty_export_leaves_nothing(tmp_path, make_dataset, format):
    def cancel(stage, done, total):
        if done == 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        export_labels(make_dataset({"a.jpg": MASK, "b.jpg": MASK}), tmp_path / "out", format, progress=cancel)
    with pytest.raises(ScenebrushError, match="no labelled photo"):
        export_labels(make_dataset({"a.jpg": None}), tmp_path / "out", format)
    assert not list(tmp_path.iterdir())


def test_no_room_for_a_background_is_refused(tmp_path, make_dataset):
    with pytest.raises(ScenebrushError, match="needs a background"):
        export_labels(make_dataset({"a.jpg": MASK}, list(map(str, range(255)))), tmp_path, "voc")


@pytest.mark.data
def test_pycocotools_decodes_real_masks(data, tmp_path):
    whole = Dataset.open(data / "camvid/val")
    dataset = Dataset(whole.root, whole.classes, whole.photos[:3])
    export_labels(dataset, tmp_path, "coco")
    coco = COCO(tmp_path / "annotations.json")
    for photo, id_ in zip(dataset.photos, coco.imgs, strict=True):
        decoded = np.full((360, 480), 255)
        for each in coco.imgToAnns[id_]:
            decoded[coco.annToMask(each) > 0] = each["category_id"] - 1
        assert np.array_equal(decoded, dataset.read_mask(photo))


def test_specks_among_coco_annotations_are_counted(make_dataset, tmp_path):
    mask = np.zeros((20, 30), np.uint8)
    mask[1, 1], mask[1, 5], mask[10:, 10:] = 1, 2, 1
    assert "2 specks" in export_labels(make_dataset({"a.png": mask}), tmp_path, "coco").summary()
