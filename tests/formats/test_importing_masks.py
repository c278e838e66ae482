"""Folders of masks as they are distributed, and merging into a dataset."""

import shutil

import numpy as np
import PIL.Image
import pytest

from scenebrush import Cancelled, ScenebrushError
from scenebrush.datasets import Dataset
from scenebrush.formats import export_labels, import_labels, recognise_format

IDS = np.array([[0, 1, 255]], np.uint8)
COLOURS = np.array([[[0, 128, 255], [90, 90, 90], [0, 0, 0]]], np.uint8)
NAMES = [["blue sky", "road", ""]]


@pytest.fixture
def source(tmp_path, put):
    put(tmp_path / "in/classes.txt", "blue sky #0080ff\nroad #5a5a5a\n")
    return tmp_path / "in"


@pytest.mark.parametrize("pixels", [IDS, COLOURS], ids=["grey", "colour"])
@pytest.mark.parametrize(
    ("photo_name", "mask_name"),
    [
        ("a.jpg", "a.png"),
        ("a.bmp", "a_GT.bmp"),
        ("a.png", "a_mask.png"),
        ("Images/a.jpg", "GroundTruth/a_GT.bmp"),
        ("images/a_mask.jpg", "masks/a_mask.png"),
        ("images/A.JPG", "labels/a.jpg.png"),
        ("images/\u00e9.jpg", "labels/e\u0301.png"),
        ("train/a.png", "trainannot/a.png"),
        ("img_dir/val/a.jpg", "ann_dir/val/a.png"),
        ("leftImg8bit/val/x/a_leftImg8bit.png", "gtFine/val/x/a_gtFine_labelIds.png"),
        ("VOC2012/JPEGImages/a.jpg", "VOC2012/SegmentationClass/a.png"),
    ],
)
def test_photos_are_paired_with_masks(
    tmp_path, source, put, photo, named_masks, photo_name, mask_name, pixels
):
    photo(source / photo_name, (1, 3))
    put(source / mask_name, pixels)
    for junk in (".DS_Store", "._a.jpg", "Thumbs.db"):
        put((source / mask_name).with_name(junk), b"junk")
    assert not import_labels(source, tmp_path / "out").problems
    assert list(named_masks(tmp_path / "out").values()) == [NAMES]


def test_cityscapes_other_masks_are_passed_over(tmp_path, source, put, photo, named_masks):
    photo(source / "leftImg8bit/a_leftImg8bit.png", (1, 3))
    put(source / "gtFine/a_gtFine_polygons.json", '{"objects": []}')
    for kind in ("color", "instanceIds", "labelIds", "labelTrainIds"):
        put(source / f"gtFine/a_gtFine_{kind}.png", IDS if kind == "labelIds" else IDS * 0)
    assert not import_labels(source, tmp_path / "out").problems
    assert named_masks(tmp_path / "out") == {"a_leftImg8bit.png": NAMES}


def test_photos_and_legend_may_lie_elsewhere(tmp_path, source, put, photo, named_masks):
    put(tmp_path / "drawn/a.png", COLOURS)
    photos = photo(tmp_path / "shots/a.jpg", (1, 3)).parent
    import_labels(tmp_path / "drawn", tmp_path / "out", images=photos, classes=source / "classes.txt")
    assert named_masks(tmp_path / "out") == {"a.jpg": NAMES}


def test_a_renumbered_palette_goes_by_the_legends_colours(tmp_path, source, photo, named_masks):
    photo(source / "a.jpg", (1, 2))
    mask = PIL.Image.fromarray(np.array([[1, 0]], np.uint8))
    mask.putpalette([90, 90, 90, 0, 128, 255])
    mask.save(source / "a.png")
    import_labels(source, tmp_path / "out")
    assert named_masks(tmp_path / "out") == {"a.jpg": [["blue sky", "road"]]}


@pytest.mark.parametrize(
    ("pixels", "expected"),
    [
        (IDS * np.uint8([1, 2, 1]), ["class 0", "class 2", ""]),
        (COLOURS, ["colour 0080ff", "colour 5a5a5a", "colour 000000"]),
    ],
)
def test_without_a_legend_classes_are_named_by_value(tmp_path, put, photo, named_masks, pixels, expected):
    photo(tmp_path / "in/a.jpg", (1, 3))
    put(tmp_path / "in/a_gt.png", pixels)
    assert "No file of classes" in import_labels(tmp_path / "in", tmp_path / "out").summary()
    assert named_masks(tmp_path / "out") == {"a.jpg": [expected]}


def test_black_and_white_needs_a_choice(tmp_path, put, photo, named_masks):
    photo(tmp_path / "in/a.jpg", (1, 2))
    put(tmp_path / "in/a_mask.png", np.array([[0, 255]], np.uint8))
    with pytest.raises(ScenebrushError, match=r"only 0 and 255.*void"):
        import_labels(tmp_path / "in", tmp_path / "none")
    import_labels(tmp_path / "in", tmp_path / "void", unlabelled="void")
    import_labels(tmp_path / "in", tmp_path / "cell", classes=put(tmp_path / "two.txt", "background\ncell"))
    assert named_masks(tmp_path / "void") == {"a.jpg": [["class 0", ""]]}
    assert named_masks(tmp_path / "cell") == {"a.jpg": [["background", "cell"]]}


def test_a_jpeg_of_black_and_white_is_snapped_and_one_of_ids_refused(tmp_path, source, put, photo):
    disc = (np.hypot(*np.ogrid[-32:32, -32:32]) < 20).view(np.uint8)
    put(source / "classes.txt", "background\ncell")
    for name, value in ("white", 255), ("ids", 1):
        photo(source / f"images/{name}.jpg", disc.shape)
        put(source / f"masks/{name}.jpg", disc * np.uint8(value))
    report = import_labels(source, tmp_path / "out")
    assert np.array_equal(PIL.Image.open(tmp_path / "out/masks/white.png"), disc)
    assert "rounded to black and white: white.jpg" in report.summary()
    assert ["ids.jpg is a JPEG" in problem for problem in report.problems] == [True]
    assert len(Dataset.open(tmp_path / "out").classes) == 2


def test_what_cannot_be_placed_is_named_and_the_rest_is_done(tmp_path, source, put, photo, named_masks):
    for name in ("good", "bare", "cut", "small", "twin", "sub/other"):
        photo(source / f"images/{name}.jpg", (1, 3))
    photo(source / "images/twin.bmp", (1, 3))
    put(source / "images/cut.jpg", (source / "images/cut.jpg").read_bytes()[:-8])
    for name in ("good", "cut", "twin", "orphan", "sub/bare"):
        put(source / f"masks/{name}.png", IDS)
    put(source / "masks/small.png", IDS[:, :2])
    report = import_labels(source, tmp_path / "out")
    assert named_masks(tmp_path / "out") == {"good.jpg": NAMES}
    assert len(Dataset.open(tmp_path / "out").photos) == 1
    for words in (
        "cut.jpg:",
        "small.png is for 2x1",
        "twin.png fits several",
        "orphan.png has no",
        "bare.png has no",
    ):
        assert sum(words in problem for problem in report.problems) == 1
    assert "not copied: bare.jpg" in report.summary()


def test_a_zip_of_a_folder(tmp_path, source, put, photo, named_masks):
    photo(source / "JPEGImages/a.jpg", (1, 3))
    put(source / "SegmentationClass/a.png", IDS)
    archive = shutil.make_archive(str(tmp_path / "all"), "zip", tmp_path, "in")
    assert recognise_format(archive) == "voc"
    import_labels(archive, tmp_path / "out")
    assert named_masks(tmp_path / "out") == {"a.jpg": NAMES}
    with pytest.raises(ScenebrushError, match=r"Cannot read .*cut\.zip"):
        import_labels(put(tmp_path / "cut.zip", b"PK"), tmp_path / "out")


def test_a_folder_of_photos_has_no_labels(tmp_path, put):
    noise = np.random.default_rng(0).integers(0, 255, (30, 30, 3), np.uint8)
    for name in ("a.jpg", "a.png", "face_mask.jpg"):
        put(tmp_path / name, noise)
    put(tmp_path / "a.jpg.json", '{"title": "a.jpg"}')
    with pytest.raises(ScenebrushError, match="Found no labels"):
        import_labels(tmp_path, tmp_path / "out")


def test_masks_are_never_converted_in_place(source, put, photo):
    photo(source / "images/a.jpg", (1, 3))
    original = put(source / "masks/a.png", COLOURS).read_bytes()
    with pytest.raises(ScenebrushError, match="another folder"):
        import_labels(source, source, unlabelled="road")
    assert (source / "masks/a.png").read_bytes() == original


@pytest.mark.parametrize(("prefer_theirs", "disputed"), [(False, "cat"), (True, "dog")])
@pytest.mark.parametrize("with_photos", [False, True])
def test_a_colleagues_work_is_merged(make_dataset, named_masks, prefer_theirs, disputed, with_photos):
    ours = make_dataset({"a.jpg": [[1, 1, 1, 255]]})
    theirs = make_dataset({"a.jpg": [[1, 0, 255, 2]]}, ["dog", "cat", "bird"])
    if not with_photos:
        shutil.rmtree(theirs.root / "images")
    report = import_labels(theirs.root, ours.root, prefer_theirs=prefer_theirs)
    assert named_masks(ours.root) == {"a.jpg": [["cat", disputed, "cat", "bird"]]}
    assert Dataset.open(ours.root).classes[:3] == tuple(ours.classes)
    assert report.conflicts == {"a.jpg": 1}
    assert "Conflict in a.jpg: 1 pixel." in report.summary()


@pytest.mark.parametrize("name", ["a.jpg", "photos/a.jpg", "train/a.jpg"])
@pytest.mark.parametrize("part", [".", "masks"])
def test_a_colleagues_copy_or_bare_masks_land_on_the_same_photos(make_dataset, named_masks, name, part):
    ours = make_dataset({name: [[1, 255]]})
    import_labels(make_dataset({name: [[255, 2]]}).root / part, ours.root)
    assert named_masks(ours.root) == {name: [["cat", "dog"]]}
    assert Dataset.open(ours.root) == ours


def test_a_datasets_masks_bring_its_classes_and_find_the_photos_of_another(
    make_dataset, named_masks, tmp_path
):
    theirs, ours = make_dataset({"a.jpg": [[255, 2]]}), make_dataset({"a.jpg": [[1, 255]]})
    import_labels(theirs.root / "masks", tmp_path / "out", images=ours.root)
    assert named_masks(tmp_path / "out") == {"a.jpg": [["", "dog"]]}


def test_a_legend_is_found_beside_nested_labels(tmp_path, source, put, photo, named_masks):
    photo(source / "JPEGImages/a.jpg", (1, 3))
    put(source / "SegmentationClass/a.png", IDS)
    import_labels(tmp_path, tmp_path / "out")
    assert named_masks(tmp_path / "out") == {"in/a.jpg": NAMES}


def test_another_photo_of_the_same_name_is_kept_apart(make_dataset, named_masks):
    ours, theirs = make_dataset({"a.jpg": [[1]]}), make_dataset({"first.jpg": None, "a.jpg": [[2]]})
    for _ in range(2):
        assert not import_labels(theirs.root, ours.root).conflicts
        assert named_masks(ours.root) == {"a.jpg": [["cat"]], "a (2).jpg": [["dog"]]}


def test_a_damaged_mask_in_the_dataset_is_not_replaced(make_dataset, put):
    ours, theirs = make_dataset({"a.jpg": [[1]]}), make_dataset({"a.jpg": [[2]]})
    put(ours.root / "masks/a.png", b"junk")
    with pytest.raises(ScenebrushError, match=r"masks.a\.png"):
        import_labels(theirs.root, ours.root)
    assert (ours.root / "masks/a.png").read_bytes() == b"junk"


def test_a_cancelled_import_can_be_run_again(tmp_path, make_dataset, named_masks):
    dataset, steps = make_dataset({"a.jpg": [[1]], "b.jpg": [[2]]}), []
    export_labels(dataset, tmp_path / "in", "coco")

    def cancel(*step):
        if step == ("Importing", 1, 2):
            raise Cancelled

    with pytest.raises(Cancelled):
        import_labels(tmp_path / "in", tmp_path / "out", progress=cancel)
    assert named_masks(tmp_path / "out") == {"a.jpg": [["cat"]]}
    import_labels(tmp_path / "in", tmp_path / "out", progress=lambda *step: steps.append(step))
    assert named_masks(tmp_path / "out") == named_masks(dataset.root)
    assert steps[-1] == ("Importing", 2, 2)


@pytest.mark.data
def test_real_msrc_colour_masks(data, tmp_path, named_masks):
    import_labels(data / "files/msrc", tmp_path, classes=data / "msrc21/train/classes.txt")
    found = {name: set(np.unique(mask)) for name, mask in named_masks(tmp_path).items()}
    assert found == {"1_1_s.bmp": {"grass"}, "5_1_s.bmp": {"", "grass", "tree", "cow"}}


@pytest.mark.data
def test_real_voc_masks_keep_their_ids(data, tmp_path):
    assert import_labels(data / "files/voc", tmp_path).photos == 2
    for path in (data / "files/voc").glob("*.png"):
        assert np.array_equal(PIL.Image.open(tmp_path / "masks" / path.name), PIL.Image.open(path))


@pytest.mark.parametrize("name", ["a.png", "a_mask.png", "a.jpg.png"])
def test_a_folder_of_only_masks_labels_the_photos_of_the_dataset(name, tmp_path, put, photo, named_masks):
    photo(tmp_path / "photos/a.jpg", (1, 2))
    put(tmp_path / "theirs" / name, np.array([[0, 1]], np.uint8))
    assert not import_labels(tmp_path / "theirs", tmp_path / "photos").problems
    assert named_masks(tmp_path / "photos") == {"a.jpg": [["class 0", "class 1"]]}


@pytest.mark.parametrize("shape", [(20, 30), (20, 30, 3)])
def test_copies_of_the_photos_are_not_taken_for_their_masks(shape, tmp_path, put):
    for folder in ("photos", "copies"):
        put(tmp_path / folder / "a.png", np.random.default_rng(0).integers(0, 250, shape, np.uint8))
    with pytest.raises(ScenebrushError, match="Found no labels"):
        import_labels(tmp_path / "copies", tmp_path / "photos")
