"""labelme, COCO and YOLO files as other programs write them."""

import base64
import json

import numpy as np
import PIL.Image
import pytest
from pycocotools.coco import COCO

from scenebrush import ScenebrushError
from scenebrush.datasets import Dataset
from scenebrush.formats import foreign_format, import_labels

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")

SQUARE = [[0, 0], [10, 0], [10, 10], [0, 10]]


def labelme(*shapes, **fields):
    shapes = [{"label": label, "shape_type": kind, "points": points} for label, kind, points in shapes]
    return json.dumps({"shapes": shapes, "imagePath": "a.jpg", "imageData": None} | fields)


def coco(*segmentations, **image):
    annotations = [
        {"id": number, "image_id": 5, "category_id": category, "segmentation": each}
        for number, (category, each) in enumerate(segmentations)
    ]
    images = [{"id": 5, "file_name": "a.jpg", "height": 20, "width": 30} | image]
    categories = [{"id": 9, "name": "dog", "color": "#123456"}, {"id": 3, "name": "cat"}]
    return json.dumps({"images": images, "annotations": annotations, "categories": categories})


@pytest.fixture
def imported(tmp_path, put, photo, named_masks):
    """Import label files that lie with a photo `a.jpg`, and give its mask as class names."""

    def imported(files, **options):
        photo(tmp_path / "in/images/a.jpg")
        for name, contents in files.items():
            put(tmp_path / "in" / name, contents)
        assert not import_labels(tmp_path / "in", tmp_path / "out", **options).problems
        return np.array(named_masks(tmp_path / "out")["a.jpg"])

    return imported


def test_later_labelme_shapes_cover_earlier_ones(imported):
    shapes = (
        ("cat", "polygon", SQUARE),
        ("dog", "rectangle", [[5, 5], [0, 0]]),
        ("__ignore__", "circle", [[20, 9], [22, 9]]),
    )
    mask = imported({"json/b.json": "\ufeff" + labelme(*shapes, imagePath="..\\images\\a.jpg")})
    assert [(mask == name).sum() for name in ("cat", "dog")] == [121 - 36, 36]
    assert (mask[9, 20], mask[19, 29]) == ("", "background")


@pytest.mark.parametrize(
    ("files", "area"),
    [
        ({"a.json": labelme(("cat", "polygon", [[-2, -2], [3, -2], [3, 3], [-2, 3]]))}, 16),
        ({"a.json": labelme(("cat", "rectangle", [[-2, -2], [3, 3]]))}, 16),
        ({"a.json": coco((3, [[-2, -2, 4, -2, 4, 4, -2, 4]]))}, 16),
        ({"labels/a.txt": "0 -.1 -.1 .1 -.1 .1 .15 -.1 .15", "data.yaml": "names: [cat]"}, 16),
    ],
    ids=["labelme polygon", "labelme rectangle", "coco", "yolo"],
)
def test_a_shape_over_the_edge_is_clipped(imported, files, area):
    cat = imported(files) == "cat"
    assert cat.sum() == cat[:4, :4].sum() == area


def test_a_labelme_mask_over_the_edge_is_clipped(imported, put, tmp_path):
    file = json.loads(labelme(("cat", "mask", [[-2, -2], [3, 3]])))
    file["shapes"][0]["mask"] = base64.b64encode(
        put(tmp_path / "m.png", np.ones((6, 6), np.uint8)).read_bytes()
    ).decode()
    cat = imported({"a.json": json.dumps(file)}) == "cat"
    assert cat.sum() == cat[:4, :4].sum() == 16


def test_a_photo_inside_a_labelme_file_is_unpacked(tmp_path, put, photo):
    original = photo(tmp_path / "a.jpg").read_bytes()
    text = labelme(("cat", "polygon", SQUARE), imageData=base64.b64encode(original).decode())
    import_labels(put(tmp_path / "in/a.json", text), tmp_path / "out")
    assert (tmp_path / "out/images/a.jpg").read_bytes() == original


def test_namesakes_inside_labelme_files_keep_their_own_labels(tmp_path, put, photo, named_masks):
    originals = {}
    for label, shade in (("cat", 10), ("dog", 200)):
        originals[label] = photo(tmp_path / "a.jpg", shade=shade).read_bytes()
        fields = {"imageData": base64.b64encode(originals[label]).decode(), "imagePath": "scan.dcm"}
        put(tmp_path / "in" / label / "a.json", labelme((label, "polygon", SQUARE), **fields))
    assert not import_labels(tmp_path / "in", tmp_path / "out").problems
    for label, original in originals.items():
        assert (tmp_path / "out/images" / label / "a.jpg").read_bytes() == original
        assert label in np.array(named_masks(tmp_path / "out")[f"{label}/a.jpg"])


def test_importing_again_copies_no_renamed_photo_twice(tmp_path, put, photo):
    for shade in (0, 100, 200) * 2:
        photo(tmp_path / "in/a.jpg", shade=shade)
        import_labels(put(tmp_path / "in/a.json", labelme(("cat", "polygon", SQUARE))), tmp_path / "out")
    assert len(list((tmp_path / "out/images").iterdir())) == 3


def test_an_endless_outline_is_refused(imported):
    with pytest.raises(ScenebrushError, match="outline"):
        imported({"a.json": coco((3, [[-300, -300, 300, 300] * 5000]))})


@pytest.mark.parametrize(
    ("files", "default"),
    [
        ({"a.json": labelme(("cat", "polygon", SQUARE))}, "background"),
        ({"a.json": coco((3, [np.ravel(SQUARE).tolist()]))}, ""),
        ({"labels/a.txt": "0 0 0 .5 0 0 .5\r\n\r\n", "data.yaml": "names:\n  0: cat"}, "background"),
    ],
    ids=["labelme", "coco", "yolo"],
)
@pytest.mark.parametrize("unlabelled", [None, "void", "floor", "cat"])
def test_what_uncovered_pixels_become(imported, files, default, unlabelled):
    mask = imported(files, unlabelled=unlabelled)
    assert (mask[0, 0], mask[19, 29]) == ("cat", {None: default, "void": ""}.get(unlabelled, unlabelled))


def test_a_legend_fixes_the_ids(tmp_path, imported, put):
    legend = put(tmp_path / "labels.txt", "__ignore__\n_background_\ndog\ncat\n")
    mask = imported({"a.json": labelme(("cat", "polygon", SQUARE))}, classes=legend)
    assert Dataset.open(tmp_path / "out").classes.names == ["_background_", "dog", "cat"]
    assert mask[19, 29] == "_background_"


def test_coco_polygons_and_plain_run_lengths(tmp_path, imported):
    runs = {"size": [20, 30], "counts": [21, 2, 577]}
    mask = imported(
        {"annotations/all.json": "\ufeff" + coco((9, runs), (3, [np.ravel(SQUARE).tolist()]), (3, []))}
    )
    assert np.argwhere(mask == "dog").tolist() == [[1, 1], [2, 1]]
    assert (mask == "cat").sum() == 100 - 2
    assert Dataset.open(tmp_path / "out").classes.names == ["cat", "dog"]


def test_coco_that_ignored_exif_is_turned_upright(tmp_path, put, photo, named_masks):
    exif = PIL.Image.Exif()
    exif[274] = 6
    photo(tmp_path / "in/a.jpg", exif=exif)
    put(tmp_path / "in/coco.json", coco((3, {"size": [20, 30], "counts": [0, 1, 599]})))
    assert "turned upright" in import_labels(tmp_path / "in", tmp_path / "out").summary()
    assert np.argwhere(np.array(named_masks(tmp_path / "out")["a.jpg"]) == "cat").tolist() == [[0, 19]]


def test_a_file_for_each_split_beside_its_photos(tmp_path, put, photo, named_masks):
    for split, category in ("train", 3), ("valid", 9):
        photo(tmp_path / "in" / split / "a.jpg")
        put(tmp_path / "in" / split / "_annotations.coco.json", coco((category, [np.ravel(SQUARE).tolist()])))
    import_labels(tmp_path / "in", tmp_path / "out")
    corners = {name: mask[0][0] for name, mask in named_masks(tmp_path / "out").items()}
    assert corners == {"train/a.jpg": "cat", "valid/a.jpg": "dog"}


def test_shapes_can_be_imported_in_place(tmp_path, put, photo):
    photo(tmp_path / "a.jpg")
    assert foreign_format(tmp_path) is None
    put(tmp_path / "a.json", labelme(("cat", "polygon", SQUARE)))
    assert foreign_format(tmp_path) == "labelme"
    import_labels(tmp_path, tmp_path)
    assert foreign_format(tmp_path) is None
    assert Dataset.open(tmp_path).labelled() == list(Dataset.open(tmp_path).photos) == [tmp_path / "a.jpg"]


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("a.json", labelme()[:-9], "not valid JSON"),
        ("a.json", labelme().encode("utf-16"), "not UTF-8"),
        ("a.json", labelme(("cat", "cuboid", SQUARE)), "shape_type"),
        ("a.json", labelme(("cat", "circle", SQUARE)), 'shape 1, "cat", is damaged'),
        ("a.json", labelme(("cat", "mask", SQUARE[:2])), 'shape 1, "cat", is damaged'),
        ("a.json", labelme(("cat", "polygon", [[0, 1e99]])), "points"),
        (
            "a.json",
            labelme(imageHeight=10**6, imageWidth=10**6),
            "1000000x1000000 pixels, but its photo has 30x20",
        ),
        ("a.json", labelme(*((f"c{id_}", "point", [[0, 0]]) for id_ in range(300))), "over the limit of 255"),
        ("a.json", coco((3, [[0] * 6]))[:-9], "as JSON"),
        ("a.json", coco().encode("utf-16"), "not UTF-8"),
        ("a.json", coco((3, [])), "no polygons"),
        ("a.json", coco((4, [[0] * 6])), "category 4"),
        ("a.json", coco((3, [[0] * 5 + [1e12]])), "far-off"),
        ("a.json", coco((3, {"size": [20, 30], "counts": "zz9"})), "do not cover"),
        ("a.json", coco((3, {"size": [20, 30], "counts": [1, 2]})), "do not cover"),
        ("a.json", coco((3, [[0] * 6]), file_name="b.jpg"), "b.jpg in .* has no photo"),
        ("labels/a.txt", "0 .5 .5 .1 .1", "line 1: .* a detection box"),
        ("labels/a.txt", "\n1 0 0 1 0 1 1", "line 2: no class has the id 1"),
        ("labels/a.txt", "0 0 0 12 0 12 15", "from 0 to 1"),
        ("labels/a.txt", "0 0,5 0 1 0 1 1", "0,5"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_bad_file_gets_a_message_and_nothing_is_written(tmp_path, imported, name, contents, message):
    with pytest.raises(ScenebrushError, match=message):
        imported({name: contents, "data.yaml": "names: [cat]"})
    assert not (tmp_path / "out").exists()


@pytest.mark.data
def test_real_labelme_files_match_labelmes_own_masks(data, tmp_path, named_masks):
    assert import_labels(data / "files/labelme", tmp_path).photos == 4
    ours, expected = named_masks(tmp_path), data / "files/labelme/expected"
    names = ["background", *(expected / "class_names.txt").read_text().splitlines()[1:]]
    names = np.array(names + [""] * (256 - len(names)))
    agreement = [
        np.mean(names[np.asarray(PIL.Image.open(path))] == np.array(ours[f"{path.stem}.jpg"]))
        for path in expected.glob("*.png")
    ]
    assert len(agreement) == 3 and min(agreement) >= 0.995
    shapes = {"rectangle", "circle", "polygon", "line", "point", "line_strip", "octagon", "background"}
    assert set(np.unique(ours["primitives.jpg"])) == shapes


@pytest.mark.data
def test_real_coco_matches_pycocotools(data, tmp_path, named_masks):
    assert import_labels(data / "files/coco", tmp_path).photos == 2
    ours, theirs = named_masks(tmp_path), COCO(data / "files/coco/panoptic_coco_detection_format.json")
    for id_, image in theirs.imgs.items():
        expected = np.full((image["height"], image["width"]), "", object)
        for each in theirs.imgToAnns[id_]:
            expected[theirs.annToMask(each) > 0] = theirs.cats[each["category_id"]]["name"]
        assert ours[image["file_name"]] == expected.tolist()
