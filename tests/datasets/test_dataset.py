import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from scenebrush import ScenebrushError
from scenebrush.datasets import Dataset, find_photos, mask_names


def add(root, *names, size=(3, 2)):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        PIL.Image.new("L", size).save(root / name, "PNG")


def flat(id_):
    return np.full((2, 3), id_, np.uint8)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "classes.txt").write_text("a\nb\nc\nd\n")
    return tmp_path


def test_opening_lists_only_photos_and_writes_nothing(tmp_path):
    photos = ["B.JPG", "a.jpg", "sub/masks/c.png", "药品/é 1.jpg"]
    add(tmp_path, *photos, ".DS_Store", "._a.jpg", "Thumbs.db", "masks/a.png", ".cache/d.jpg", "@eaDir/a.jpg")
    before = sorted(tmp_path.rglob("*"))
    dataset = Dataset.open(tmp_path)
    assert [dataset.name_of(photo) for photo in dataset.photos] == photos
    assert dataset.labelled() == [tmp_path / "a.jpg"]
    assert not dataset.classes
    assert sorted(tmp_path.rglob("*")) == before


def test_an_images_folder_holds_the_photos(root, monkeypatch):
    add(root, "images/sub/a.jpg", "cover.jpg")
    monkeypatch.chdir(root)
    dataset = Dataset.open(".")
    assert dataset.photos == (Path("images/sub/a.jpg"), Path("cover.jpg"))
    assert dataset.mask_path(dataset.photos[0]) == Path("masks/sub/a.png")
    assert dataset.mask_path(root / "images/sub/a.jpg") == Path("masks/sub/a.png")


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    add(tmp_path, "elsewhere/a.jpg", "photos/b.jpg")
    (tmp_path / "photos/link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "photos/loop").symlink_to(tmp_path / "photos")
    assert find_photos(tmp_path / "photos") == [tmp_path / "photos/b.jpg", tmp_path / "photos/link/a.jpg"]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(ScenebrushError, match=r"no folder .*gone"):
        Dataset.open(tmp_path / "gone")


@pytest.mark.parametrize(
    ("photos", "masks"),
    [
        (["a.jpg", "a.png", "sub/a.jpg"], ["a.jpg.png", "a.png.png", "sub/a.png"]),
        (["A.jpg", "a.tif"], ["A.jpg.png", "a.tif.png"]),
        (["a.jpg", "a.jpg.jpg", "a.tif"], ["a.jpg.png", "a.jpg.jpg.png", "a.tif.png"]),
        (["v1.2.jpg", "v1.3.jpg"], ["v1.2.png", "v1.3.png"]),
    ],
)
def test_every_photo_has_a_mask_of_its_own(root, photos, masks):
    add(root, *photos)
    for id_, name in enumerate(photos):
        Dataset.open(root).write_mask(root / name, flat(id_))
    dataset = Dataset.open(root)
    assert mask_names(map(Path, photos)) == list(map(Path, masks))
    assert [dataset.mask_path(root / name) for name in photos] == [root / "masks" / name for name in masks]
    assert [dataset.read_mask(root / name)[0, 0] for name in photos] == list(range(len(photos)))


@pytest.mark.parametrize(("first", "later"), [("a.jpg", "a.png"), ("a.png", "a.jpg")])
@pytest.mark.parametrize("clue", ["name", "size", "age"])
def test_a_photo_added_later_takes_over_no_mask(root, first, later, clue):
    add(root, first, "masks/a.png")
    if clue == "name":
        Dataset.open(root).write_mask(root / first, flat(0))
    add(root, later, size=(5, 5) if clue == "size" else (3, 2))
    older, younger = (first, later) if clue == "age" else (later, first)
    while (root / younger).stat().st_ctime_ns <= (root / older).stat().st_ctime_ns:
        os.utime(root / younger)
    dataset = Dataset.open(root)
    assert dataset.labelled() == [root / first]
    assert dataset.mask_path(root / first).name == "a.png"
    assert replace(dataset, photos=(root / later,)).mask_path(root / later).name == f"{later}.png"


def test_masks_can_live_elsewhere(root, tmp_path_factory):
    add(root, "a.jpg", "b.jpg")
    elsewhere = tmp_path_factory.mktemp("data") / "masks"
    dataset = replace(Dataset.open(root), photos=(root / "b.jpg",), masks=elsewhere)
    assert dataset.read_mask(root / "b.jpg") is None
    dataset.write_mask(root / "b.jpg", flat(2))
    assert dataset.labelled() == [root / "b.jpg"]
    assert list(elsewhere.iterdir()) == [elsewhere / "b.png"]
    assert not (root / "masks").exists()


def test_a_damaged_mask_is_named_and_kept(root):
    add(root, "a.jpg", "masks/a.png")
    (root / "masks/a.png").write_bytes(b"\x89PNG")
    with pytest.raises(ScenebrushError, match=r"masks.a\.png"):
        Dataset.open(root).read_mask(root / "a.jpg")
    assert (root / "masks/a.png").read_bytes() == b"\x89PNG"


def test_a_mask_of_another_size_is_not_written(root):
    add(root, "a.jpg", size=(4, 4))
    with pytest.raises(ScenebrushError, match="3x2 pixels, but its photo has 4x4"):
        Dataset.open(root).write_mask(root / "a.jpg", flat(1))


def test_each_folder_is_listed_a_fixed_number_of_times(root, monkeypatch):
    add(root, *(f"{number}.jpg" for number in range(20)), *(f"masks/{number}.png" for number in range(10)))
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: listed.append(folder) or scandir(folder))
    dataset = Dataset.open(root)
    assert sum(dataset.mask_path(photo).exists() for photo in dataset.photos) == len(dataset.labelled()) == 10
    assert len(listed) == 3


def test_a_brought_mask_that_fits_two_different_photos_is_refused_until_it_is_renamed(root):
    add(root, "a.jpg", "masks/a.png")
    PIL.Image.new("RGB", (3, 2), "black").save(root / "a.jpg")
    PIL.Image.new("RGB", (3, 2), "black").save(root / "a.tif")
    (same,) = Dataset.open(root).labelled()
    assert Dataset.open(root).read_mask(same) is not None
    PIL.Image.new("RGB", (3, 2), "white").save(root / "a.tif")
    dataset = Dataset.open(root)
    with pytest.raises(ScenebrushError, match=r"could be the mask of a\.jpg or a\.tif"):
        dataset.read_mask(*dataset.labelled())
    (root / "masks/a.png").rename(root / "masks/a.tif.png")
    dataset = Dataset.open(root)
    assert dataset.labelled() == [root / "a.tif"] and dataset.read_mask(root / "a.tif") is not None
