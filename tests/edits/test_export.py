import struct
from io import BytesIO
from xml.etree import ElementTree

import imagecodecs
import numpy as np
import PIL.Image
import pytest
import tifffile
from PIL.ExifTags import GPS, IFD
from PIL.ExifTags import Base as Tag

import scenebrush
from scenebrush import ClassList, Edit, Photo, Recipe, ScenebrushError, edit_photos, read_image, read_photo
from scenebrush.edits import ExportOptions, Labelled, Stroke, Target, export
from scenebrush.images.header import open_picture
from scenebrush_labeler.cli import main

DARKER = Recipe(edits=[Edit(effect="exposure", target="sky", settings={"stops": -1})])
WIDE = imagecodecs.cms_profile("adobergb")
DATE = "2020:02:03 04:05:06"
XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:e="http://ns.adobe.com/exif/1.0/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
 xmlns:dji="http://www.dji.com/drone-dji/1.0/" xmlns:tiff="http://ns.adobe.com/tiff/1.0/"
 xmlns:g="http://ns.google.com/photos/1.0/image/" e:GPSLatitude="48,51.37N" dji:Longitude="2.2944"
 tiff:Orientation="6" xmp:Rating="4" g:Data="UNEDITED"><e:GPSLongitude>2,17.66E</e:GPSLongitude>
 <xmp:Thumbnails>UNEDITED</xmp:Thumbnails></rdf:Description></rdf:RDF></x:xmpmeta>"""


def top_is_sky(path, photo):
    labels = np.ones(photo.pixels.shape[:2], np.uint8)
    labels[: (len(labels) + 1) // 2] = 0
    return Labelled(labels, ClassList.named(["sky", "ground"]))


def edited(path, recipe=DARKER, **options):
    report = edit_photos(
        path, path.parent / "out", recipe, labeller=top_is_sky, options=ExportOptions(**options)
    )
    assert not report.problems
    return report.written[0]


def run(*arguments):
    with pytest.raises(SystemExit) as exit_:
        main(["edit", *map(str, arguments)])
    return exit_.value.code


@pytest.fixture
def snapshot(tmp_path):
    """A wide-gamut JPEG on its side, with a date, a position, and copies of itself in its metadata."""
    upright = np.zeros((64, 32, 3), np.uint8)
    upright[:32], upright[32:], upright[48:, :16] = (120, 160, 230), (60, 50, 40), (200, 40, 40)
    exif = PIL.Image.Exif()
    exif.update({Tag.Orientation: 6, Tag.Model: "Camera"})
    exif[IFD.Exif] = {Tag.DateTimeOriginal: DATE, Tag.FNumber: 2.8, Tag.MakerNote: b"UNEDITED"}
    exif[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (48.0, 51.0, 22.0)}
    tiff = bytearray(exif.tobytes()[6:])
    struct.pack_into(">I", tiff, 10 + 12 * struct.unpack_from(">H", tiff, 8)[0], len(tiff))
    thumbnail = BytesIO()
    PIL.Image.fromarray(upright).save(thumbnail, "JPEG", comment="UNEDITED")
    start, length = len(tiff) + 30, thumbnail.tell()
    tiff += struct.pack(">HHHIIHHIII", 2, 513, 4, 1, start, 514, 4, 1, length, 0) + thumbnail.getvalue()
    picture = PIL.Image.fromarray(np.rot90(upright))
    picture.save(tmp_path / "a.jpg", quality=100, exif=b"Exif\0\0" + tiff, icc_profile=WIDE, xmp=XMP)
    with PIL.Image.open(tmp_path / "a.jpg") as saved:
        assert saved.getexif().get_ifd(IFD.IFD1)[514] == length
    return tmp_path / "a.jpg"


@pytest.mark.parametrize("format_", ["jpeg", "png", "tiff", "webp", "heic"])
def test_profile_and_date_are_kept_and_the_photo_is_upright_once(format_, snapshot):
    result = edited(snapshot, format=format_)
    with open_picture(result) as picture:
        exif = picture.getexif()
        assert picture.size == (32, 64)
        assert picture.info["icc_profile"] == WIDE
        assert exif.get(Tag.Orientation, 1) == 1
        assert (exif[Tag.Model], exif.get_ifd(IFD.Exif)[Tag.DateTimeOriginal]) == ("Camera", DATE)
        assert not exif.get_ifd(IFD.GPSInfo)
    pixels = read_photo(result).pixels.astype(int)
    assert np.abs(pixels[56, 6] - (200, 40, 40)).max() < 6
    assert np.abs(pixels[8, 8] - np.array((120, 160, 230)) * 0.5 ** (1 / 2.2)).max() < 4
    assert b"Rating>4<" in read_photo(result).xmp
    for secret in (b"UNEDITED", b"48,51", b"2,17", b"2.2944", b"Orientation"):
        assert secret not in result.read_bytes()


def test_the_position_is_kept_on_request_and_survives_a_tiff(snapshot):
    result = edited(edited(snapshot, format="tiff", keep_location=True), format="jpeg", keep_location=True)
    with PIL.Image.open(result) as picture:
        assert picture.getexif().get_ifd(IFD.GPSInfo)[GPS.GPSLatitude] == (48, 51, 22)
        assert picture.getexif().get_ifd(IFD.Exif)[Tag.DateTimeOriginal] == DATE
        assert b"48,51.37N" in picture.info["xmp"]
    assert b"UNEDITED" not in result.read_bytes()


def iptc_segment(fields):
    records = b"".join(struct.pack(">BBBH", 0x1C, *key, len(text)) + text for key, text in fields)
    block = b"Photoshop 3.0\08BIM\4\4\0\0" + struct.pack(">I", len(records)) + records
    return b"\xff\xed" + struct.pack(">H", len(block) + 2) + block


@pytest.mark.parametrize("format_", ["jpeg", "png", "tiff", "webp", "heic"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_captions_and_credits_are_kept_letter_for_letter(format_, encoding, tmp_path):
    texts = [(116, "© José"), (120, "A <b> & c"), (25, "one"), (25, "two"), (90, "Paris"), (202, "UNEDITED")]
    fields = [((1, 90), b"\x1b%G")] * (encoding == "utf-8")
    fields += [((2, number), text.encode(encoding)) for number, text in texts]
    exif = PIL.Image.Exif()
    exif[Tag.Copyright] = "© Zoë".encode()
    PIL.Image.new("RGB", (64, 64)).save(tmp_path / "a.jpg", exif=exif, xmp=XMP, extra=iptc_segment(fields))
    result = read_photo(edited(tmp_path / "a.jpg", format=format_))
    assert "© Zoë".encode() in result.exif
    assert sorted(ElementTree.fromstring(result.xmp).itertext()) == ["4", "A <b> & c", "one", "two", "© José"]
    assert b"City>Paris<" in read_photo(edited(tmp_path / "a.jpg", format=format_, keep_location=True)).xmp


def test_a_cameras_adobe_rgb_without_a_profile_keeps_its_colours(tmp_path):
    exif, picture = PIL.Image.Exif(), PIL.Image.new("RGB", (16, 16), (60, 200, 80))
    exif[IFD.Exif] = {Tag.ColorSpace: 0xFFFF, IFD.Interop: {1: "R03"}}
    picture.save(tmp_path / "camera.jpg", exif=exif)
    picture.save(tmp_path / "profiled.jpg", icc_profile=WIDE)
    result = edited(tmp_path / "camera.jpg", Recipe(), format="png")
    assert np.array_equal(read_image(result), read_image(tmp_path / "profiled.jpg"))


@pytest.mark.extra
@pytest.mark.parametrize(("name", "magic"), [("a.dng", b"II*\0"), ("a.orf", b"IIRO")])
@pytest.mark.parametrize("location", [False, True])
def test_camera_raw_keeps_its_capture_data(name, magic, location, snapshot):
    """The second kind is no TIFF to Pillow, so its preview is asked."""
    pytest.importorskip("rawpy", reason="needs the raw extra")
    tags, mosaic = PIL.Image.Exif(), np.full((64, 96), 20000, "<u2").tobytes()
    tags.load(read_photo(snapshot).exif)
    tags.endian, preview = "<", snapshot.read_bytes()
    tags.update({256: 96, 257: 64, 258: 16, 259: 1, 262: 32803, 273: 0, 274: 6, 277: 1, 279: len(mosaic)})
    tags.update({Tag.Make: "Maker", 33421: (2, 2), 33422: b"\0\1\1\2", 50706: b"\1\4\0\0"})
    data = bytearray(magic + tags.tobytes()[10:] + mosaic)
    struct.pack_into("<I", data, 10 + 12 * struct.unpack_from("<H", data, 8)[0], len(data))
    data += struct.pack("<HHHIIHHIII", 2, 513, 4, 1, len(data) + 30, 514, 4, 1, len(preview), 0) + preview
    snapshot.with_name(name).write_bytes(data)
    result = edited(snapshot.with_name(name), keep_location=location)
    with PIL.Image.open(result) as picture:
        exif = picture.getexif()
        assert (result.suffix, picture.size, exif.get(Tag.Orientation, 1)) == (".tif", (64, 96), 1)
        assert (exif[Tag.Model], exif.get_ifd(IFD.Exif)[Tag.DateTimeOriginal]) == ("Camera", DATE)
        assert bool(exif.get_ifd(IFD.GPSInfo)) == location
    assert b"UNEDITED" not in result.read_bytes()


def test_the_preview_of_a_wide_gamut_photo_has_its_true_colours(snapshot, renderer_of):
    photo = read_photo(snapshot)
    shown = renderer_of(photo, top_is_sky(snapshot, photo).labels).preview(DARKER, (64, 32))
    assert np.abs(shown.astype(int) - read_image(edited(snapshot, format="png"))).max() <= 3


@pytest.mark.parametrize(("suffix", "byteorder"), [(".png", None), (".tif", "<"), (".tif", ">")])
@pytest.mark.parametrize(("channels", "white"), [(1, 65535), (3, 65535), (4, 65535), (1, 4095), (1, 255)])
def test_sixteen_bits_are_saved(suffix, byteorder, channels, white, tmp_path):
    values = np.random.default_rng(0).integers(0, white // 8, (40, 30, channels)).astype(np.uint16)
    values[:20] += white * 3 // 4
    values, path = values.squeeze(), tmp_path / f"a{suffix}"
    if byteorder:
        tifffile.imwrite(path, values, byteorder=byteorder)
    else:
        path.write_bytes(imagecodecs.png_encode(values))
    result = edited(path)
    saved = tifffile.imread(result) if byteorder else imagecodecs.png_decode(result.read_bytes())
    assert (saved.dtype, saved.shape) == (np.uint16, values.shape)
    assert np.array_equal(saved[25:], values[25:])
    ratio = np.atleast_3d(saved[:15] / values[:15])
    assert np.abs(ratio[..., :3] - 0.73).max() < 0.01
    assert (ratio[..., 3:] == 1).all()


def test_size_quality_and_matte(snapshot):
    small = edited(snapshot, long_side=16, matte=True, quality=20)
    assert read_image(small).shape == (16, 8, 3)
    assert read_photo(small.with_name("a.matte.png")).pixels[[2, 13], 4].tolist() == [255, 0]
    assert edited(snapshot, quality=20).stat().st_size < edited(snapshot, quality=99).stat().st_size


def test_a_cut_out_of_a_jpeg_is_a_png(snapshot):
    recipe = Recipe(edits=[Edit(effect="cut_out", target="ground")])
    with PIL.Image.open(edited(snapshot, recipe, long_side=32)) as picture:
        assert (picture.format, picture.getpixel((4, 4)), picture.getpixel((12, 20))[3]) == (
            "PNG",
            (0,) * 4,
            255,
        )
    report = edit_photos(
        snapshot, snapshot.parent / "o", recipe, labeller=top_is_sky, options=ExportOptions(format="jpg")
    )
    assert "no transparency" in report.problems[0]


def test_only_an_export_of_the_same_photo_is_replaced(scene, renderer_of, tmp_path):
    first, second = (renderer_of(*scene(seed)) for seed in (1, 2))
    original, link, other, result = (tmp_path / f"{name}.png" for name in ("a", "link", "other", "result"))
    for path in (original, other):
        PIL.Image.fromarray(first.photo.pixels).save(path)
    link.symlink_to(original)
    export(first, Recipe(), result, original)
    export(first, DARKER, result, original)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for renderer, path, replace in [
        (first, original, True),
        (first, link, True),
        (first, other, False),
        (second, result, False),
    ]:
        with pytest.raises(ScenebrushError, match="replaced"):
            export(renderer, DARKER, path, original, replace=replace)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_folder_is_edited_by_its_own_labels_and_failures_are_named(write_scenes, tmp_path, capsys):
    dataset = write_scenes(tmp_path / "药品")
    dataset.write_mask(dataset.photos[1], np.zeros((96, 128), np.uint8))
    dataset.photos[2].write_bytes(dataset.photos[2].read_bytes()[:300])
    assert run(dataset.root, "-o", tmp_path / "out", "--pixelate", "ball") == 1
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["00.png", "03.png"]
    errors = capsys.readouterr().err.splitlines()
    assert [line for line in errors if "01.png" in line and "not found" in line and "ball" in line]
    assert [line for line in errors if "Cannot read" in line and "02.png" in line]
    assert run(dataset.root, "-o", dataset.photos_folder, "--blur-except", "ball") == 1
    assert "never replaced" in capsys.readouterr().err


def test_the_command_and_python_agree(scenes, scene_model, tmp_path):
    photo, recipe = scenes.photos[0], tmp_path / "recipe.json"
    DARKER.save(recipe)
    scene_model.save(tmp_path / "m.model")
    expected = read_image(edit_photos(photo, tmp_path / "python", DARKER, scene_model).written[0])
    assert expected[2].mean() < 0.8 * read_image(photo)[2].mean()
    for edits in (["--recipe", recipe], ["--apply", "exposure:0:stops=-1"]):
        assert run(photo, "-o", tmp_path / "command", "--model", tmp_path / "m.model", *edits) == 0
        assert np.array_equal(read_image(tmp_path / "command" / photo.name), expected)


@pytest.mark.parametrize(("value", "name"), [(255, "object"), (255, "1"), (7, "7")])
def test_a_mask_needs_no_list_of_classes(value, name, scene, tmp_path):
    image, labels = scene(1)
    PIL.Image.fromarray(image).save(tmp_path / "a.png")
    PIL.Image.fromarray(np.uint8(labels == 2) * np.uint8(value)).save(tmp_path / "mask.png")
    assert (
        run(tmp_path / "a.png", "-o", tmp_path / "out", "--mask", tmp_path / "mask.png", "--erase", name) == 0
    )
    assert read_image(tmp_path / "out/a.png")[labels == 2, 0].max() < 170


def test_a_photo_without_labels_is_labelled_by_the_starter(tmp_path, request):
    photo = tmp_path / "wall.jpg"
    photo.write_bytes((request.config.rootpath / "sample_data/images/great-wall.jpg").read_bytes())
    assert run(photo, "-o", tmp_path / "out", "--apply", "exposure:sky:stops=-2") == 0
    assert read_image(tmp_path / "out/wall.jpg")[:40].mean() < 0.6 * read_image(photo)[:40].mean()


@pytest.mark.parametrize("opened", ["trip", "trip/day/a.png"])
@pytest.mark.parametrize("has_model", [False, True])
def test_work_that_is_kept_away_from_the_photo_is_found(
    opened, has_model, scene, scene_model, tmp_path, monkeypatch
):
    """As it is for a read-only folder and for a single photo."""
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")
    monkeypatch.setattr("os.access", lambda *_, **__: False)
    (image, labels), photo = scene(1), tmp_path / "trip/day/a.png"
    photo.parent.mkdir(parents=True)
    PIL.Image.fromarray(image).save(photo)
    project = scenebrush.Project.open(tmp_path / opened)
    project.set_classes(scene_model.classes)
    project.lock()
    project.save_settings()
    if has_model:
        scene_model.save(project.store / "current.model")
    else:
        work = project.load(photo, labels.shape)
        work.labels[:] = labels
        project.save(photo, work)
    project.unlock()
    assert [path for path in (tmp_path / "trip").rglob("*") if path.is_file()] == [photo]
    recipe = Recipe(edits=[Edit(effect="exposure", target="ball", settings={"stops": -4})])
    for given in (photo, tmp_path / "trip"):
        report = edit_photos(given, tmp_path / "out", recipe)
        assert not report.problems
        assert np.median(read_image(report.written[0])[labels == 2, 0]) < 80


def test_namesakes_get_a_copy_each_and_results_are_not_edited_again(scene, tmp_path):
    (tmp_path / "sub").mkdir()
    for seed, name in enumerate(["a.jpg", "a.png", "sub/a.jpg"]):
        PIL.Image.fromarray(scene(seed)[0]).save(tmp_path / name)
    for _ in range(2):
        report = edit_photos(
            tmp_path, tmp_path / "out", DARKER, labeller=top_is_sky, options=ExportOptions(format="png")
        )
        names = [path.relative_to(tmp_path / "out").as_posix() for path in report.written]
        assert (names, report.problems) == (["a.jpg.png", "a.png", "sub/a.png"], [])


def test_a_copy_that_is_left_out_is_not_replaced(scene, tmp_path):
    PIL.Image.fromarray(scene(0)[0]).save(tmp_path / "a.jpg")
    options = ExportOptions(format="png")
    edit_photos(tmp_path / "a.jpg", tmp_path, DARKER, labeller=top_is_sky, options=options)
    before = (tmp_path / "a.png").stat().st_ino
    report = edit_photos(tmp_path, tmp_path, DARKER, labeller=top_is_sky, options=options)
    assert "never replaced" in report.problems[0] and (tmp_path / "a.png").stat().st_ino == before


def test_a_folders_copies_of_its_own_photos_are_left_out(scene, tmp_path, capsys):
    folder = tmp_path / "phone"
    (folder / "old").mkdir(parents=True)
    for seed, name in enumerate(["a.jpg", "b-edited.jpg", "gone.jpg"]):
        PIL.Image.fromarray(scene(seed)[0]).save(folder / name)
    copies = {"a-edited.jpg": "a.jpg", "old/renamed.jpg": "a-edited.jpg", "only.jpg": "gone.jpg"}
    for copy, original in copies.items():
        edited(folder / original).rename(folder / copy)
    (folder / "gone.jpg").unlink()
    del copies["only.jpg"]

    def written(*inputs):
        left = {}
        report = edit_photos(inputs, tmp_path / "out", DARKER, labeller=top_is_sky, left_out=left.__setitem__)
        assert not report.problems
        return sorted(path.name for path in report.written), left

    left_out = {folder / copy: folder / original for copy, original in copies.items()}
    assert written(folder) == (["a.jpg", "b-edited.jpg", "only.jpg"], left_out)
    del left_out[folder / "a-edited.jpg"]
    names = ["a-edited.jpg", "a.jpg", "b-edited.jpg", "only.jpg"]
    assert written(folder, folder / "a-edited.jpg") == (names, left_out)
    assert run(folder, "-o", tmp_path / "out", "--apply", "exposure:sky") == 0
    assert "a-edited.jpg: it is an edited copy of a.jpg" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Say what to do"),
        (["--erase", "ball", "--erase", "bal"], 'no class "bal"'),
        (["--apply", "exposure"], "EFFECT:CLASS"),
        (["--apply", "exposure:sky:stops=much"], "stops"),
        (["--apply", "replace_sky:sky:photo=gone.jpg"], "gone.jpg"),
        (["--erase", "ball", "--format", "gif"], "format"),
    ],
)
def test_bad_commands_get_a_message_and_write_nothing(arguments, cause, scenes, tmp_path, capsys):
    assert run(scenes.photos[0], "-o", tmp_path / "out", *arguments) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_recipe_for_one_object_is_refused_for_many_photos(scenes, tmp_path):
    recipe = Recipe(edits=[Edit(effect="erase", target=Target(classes="ball", point=(5, 5)))])
    with pytest.raises(ScenebrushError, match=r"Edit 1 \(Erase: this ball\).*only its own photo"):
        scenebrush.edit_photos(scenes.root, tmp_path, recipe)


def test_an_edit_from_a_larger_photo_is_named_as_not_found(scenes, tmp_path):
    stroke = Stroke(kind="add", points=[(4000, 2000)])
    target = Target(classes="ball", point=(4000, 2000), strokes=[stroke])
    report = edit_photos(scenes.photos[0], tmp_path, Recipe(edits=[Edit(effect="erase", target=target)]))
    assert (report.written, list(report.not_found.values())) == ([], [["Erase: this ball"]])


def test_a_grey_photo_with_a_profile_stays_grey(renderer_of, tmp_path):
    photo = Photo(np.full((4, 4), 200, np.uint8), profile=imagecodecs.cms_profile("gray", gamma=1.0))
    export(renderer_of(photo, np.zeros((4, 4), np.uint8)), DARKER, tmp_path / "a.png")
    assert read_photo(tmp_path / "a.png").pixels.tolist() == [[100] * 4] * 4


@pytest.mark.data
@pytest.mark.parametrize("folder", ["exif", "png", "cmyk", "icc"])
def test_real_files_keep_their_colours(folder, data, tmp_path):
    photos = [
        path for path in scenebrush.datasets.find_photos(data / "files" / folder) if path.name[0] != "x"
    ]
    slight = Recipe(edits=[DARKER.edits[0].with_setting("stops", -0.001)])
    report = edit_photos(photos, tmp_path, slight, labeller=top_is_sky, options=ExportOptions(format="png"))
    assert len(report.written) == len(photos) > 0
    for photo, result in zip(photos, report.written, strict=True):
        assert np.abs(read_image(result).astype(int) - read_image(photo)).max() <= 2, photo.name
