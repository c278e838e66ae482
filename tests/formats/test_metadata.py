"""What an exported photo gives away."""

import zipfile
from io import BytesIO

import numpy as np
import PIL.Image
import pytest
import tifffile
from PIL.ExifTags import GPS, IFD
from PIL.ExifTags import Base as Tag
from PIL.PngImagePlugin import PngInfo

from scenebrush import Dataset, Edit, Recipe, edit_photos, export_labels, read_image
from scenebrush.edits import ExportOptions
from scenebrush.formats import FORMATS

XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:aux="http://ns.adobe.com/exif/1.0/aux/" xmlns:e="http://ns.adobe.com/exif/1.0/"
 xmlns:p="http://ns.adobe.com/photoshop/1.0/" aux:SerialNumber="SECRET-XMP-SERIAL"
 aux:OwnerName="SECRET-XMP-OWNER"
 e:GPSLatitude="SECRET-XMP-PLACE" p:Credit="The agency"/></rdf:RDF></x:xmpmeta>"""


@pytest.fixture
def dataset_of(tmp_path, scene):
    def make(name, orientation=1, **options):
        exif = PIL.Image.Exif()
        exif[Tag.Artist], exif[Tag.Orientation] = "The artist", orientation
        exif[IFD.GPSInfo] = {GPS.GPSMapDatum: "SECRET-PLACE"}
        exif[IFD.Exif] = {Tag.CameraOwnerName: "SECRET-OWNER", Tag.BodySerialNumber: "SECRET-SERIAL"}
        texts = PngInfo()
        texts.add_itxt("XML:com.adobe.xmp", XMP.decode())
        texts.add_text("Comment", "SECRET-COMMENT")
        (root := tmp_path / "photos").mkdir()
        (root / "classes.txt").write_text("sky\ngrass\nball")
        if name.endswith(".tif"):
            exif[Tag.XMLPacket] = XMP
        options = {
            "exif": exif.tobytes(),
            "xmp": XMP,
            "pnginfo": texts,
            "comment": "SECRET-COMMENT",
            **options,
        }
        PIL.Image.fromarray(scene(0)[0]).save(root / name, **options)
        with (root / name).open("ab") as file:
            file.write(b"SECRET-TRAILER" * name.endswith(".jpg"))  # as a phone's motion video
        dataset = Dataset.open(root)
        dataset.write_mask(root / name, scene(0)[1])
        return dataset

    return make


def exported_photo(folder):
    if (folder / "cvat.zip").exists():
        zipfile.ZipFile(folder / "cvat.zip").extractall(folder)
    (path,) = (
        path
        for path in folder.rglob("a.*")
        if "images" in path.parent.name.lower() and path.suffix != ".json"
    )
    return path


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.jpg", {}),
        ("a.jpg", {"progressive": True}),
        ("a.jpg", {"orientation": 3}),
        ("a.png", {}),
        ("a.tif", {}),
        ("a.webp", {}),
    ],
)
def test_a_label_export_keeps_the_credit_and_the_pixels_and_nothing_private(
    dataset_of, tmp_path, format, name, options
):
    dataset = dataset_of(name, **options)
    assert b"SECRET-SERIAL" in dataset.photos[0].read_bytes()
    export_labels(dataset, tmp_path / "out", format)
    photo = exported_photo(tmp_path / "out")
    assert b"SECRET" not in photo.read_bytes() and b"The agency" in photo.read_bytes()
    assert PIL.Image.open(photo).getexif()[Tag.Artist] == "The artist"
    if "orientation" not in options and (format != "voc" or name == "a.jpg"):
        assert np.array_equal(read_image(photo), read_image(dataset.photos[0]))


def test_the_command_keeps_everything_on_request(dataset_of, run, tmp_path):
    dataset = dataset_of("a.jpg")
    assert run("export", dataset.root, "-o", "out", "--format", "coco", "--keep-metadata")[0] == 0
    assert (tmp_path / "out/images/a.jpg").read_bytes() == dataset.photos[0].read_bytes()


def test_a_cameras_adobe_rgb_tag_survives(tmp_path, make_dataset):
    dataset, exif = make_dataset({"a.jpg": None}), PIL.Image.Exif()
    exif[IFD.Exif] = {Tag.BodySerialNumber: "SECRET", IFD.Interop: {1: "R03"}}
    PIL.Image.new("RGB", (30, 20), (60, 160, 60)).save(dataset.photos[0], exif=exif)
    dataset.write_mask(dataset.photos[0], np.ones((20, 30), np.uint8))
    export_labels(dataset, tmp_path / "out", "masks")
    assert read_image(tmp_path / "out/images/a.jpg")[0, 0, 0] == read_image(dataset.photos[0])[0, 0, 0] < 30


def test_a_deep_tiff_keeps_every_page_and_value(tmp_path, make_dataset):
    dataset, pages = make_dataset({"a.tif": None}), np.arange(1200, dtype=np.uint16).reshape(2, 20, 30) * 50
    tifffile.imwrite(dataset.photos[0], pages, extratags=[(Tag.CameraSerialNumber, "s", 0, "SECRET", False)])
    dataset.write_mask(dataset.photos[0], np.ones((20, 30), np.uint8))
    export_labels(dataset, tmp_path / "out", "masks")
    copy = (tmp_path / "out/images/a.tif").read_bytes()
    assert b"SECRET" not in copy and np.array_equal(tifffile.imread(BytesIO(copy)), pages)


@pytest.mark.parametrize("keep_owner", [False, True])
def test_an_edited_copy_names_the_owner_only_on_request(dataset_of, tmp_path, keep_owner):
    recipe, options = (
        Recipe(edits=[Edit(effect="exposure", target="sky")]),
        ExportOptions(keep_owner=keep_owner),
    )
    (copy,) = edit_photos(dataset_of("a.jpg").root, tmp_path / "out", recipe, options=options).written
    secrets = [b"SECRET-OWNER", b"SECRET-SERIAL", b"SECRET-XMP-OWNER", b"SECRET-XMP-SERIAL"]
    assert [each in copy.read_bytes() for each in secrets] == [keep_owner] * 4
    assert b"PLACE" not in copy.read_bytes() and b"The artist" in copy.read_bytes()
