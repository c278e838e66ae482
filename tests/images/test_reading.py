import io
import struct
import subprocess
import sys
import zlib

import imagecodecs
import numpy as np
import PIL.Image
import pillow_heif
import pytest
import tifffile
from PIL import ImageCms, ImageOps

from scenebrush import ScenebrushError
from scenebrush.images import image_size, read_image, read_photo, read_preview

ORANGE = (230, 120, 30)
RAMP = np.array([[0, 255, 1000, 4095, 65535]], np.uint16)
RAMP_IN_8_BITS = [0, 1, 4, 16, 255]


def noise(height, width):
    return np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)


def exif_with(tags):
    exif = PIL.Image.Exif()
    exif.update(tags)
    return exif


def gap(image, expected):
    return np.abs(image.astype(int) - expected)


def swapped_profile():
    """sRGB with its red and green primaries exchanged."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"temp").replace(b"gXYZ", b"rXYZ").replace(b"temp", b"gXYZ")


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_every_orientation_is_turned_upright_once(tmp_path, monkeypatch, suffix, orientation):
    monkeypatch.setattr("scenebrush.images.pixels._STRIP_PIXELS", 120)
    path = tmp_path / f"a{suffix}"
    PIL.Image.fromarray(noise(20, 40)).save(path, exif=exif_with({274: orientation}))
    with path.open("rb") as file:
        expected = np.asarray(ImageOps.exif_transpose(PIL.Image.open(file)))
    assert image_size(path) == ((40, 20) if orientation > 4 else (20, 40))
    assert np.array_equal(read_image(path), expected)
    assert np.array_equal(read_preview(path, 40), expected)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_deep_tiff_is_turned_like_a_shallow_one(tmp_path, orientation):
    tags = [(274, "H", 1, orientation)]
    tifffile.imwrite(tmp_path / "8.tif", noise(5, 7), extratags=tags)
    tifffile.imwrite(tmp_path / "16.tif", noise(5, 7) * np.uint16(257), extratags=tags)
    image = read_image(tmp_path / "16.tif")
    assert np.array_equal(image, read_image(tmp_path / "8.tif"))
    assert image.shape[:2] == image_size(tmp_path / "16.tif")


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(
    "options",
    [None, {"byteorder": "<"}, {"byteorder": ">"}, {"compression": "lzw"}, {"bigtiff": True}],
    ids=str,
)
def test_sixteen_bits_are_scaled_and_kept(tmp_path, channels, options):
    samples = np.dstack([RAMP] * 3) if channels == 3 else RAMP
    path = tmp_path / ("a.tif" if options else "a.png")
    if options:
        tifffile.imwrite(path, samples, photometric="rgb" if channels == 3 else None, **options)
    else:
        path.write_bytes(imagecodecs.png_encode(samples))
    assert read_image(path).tolist() == [[[level] * 3 for level in RAMP_IN_8_BITS]]
    assert np.array_equal(read_photo(path).pixels, samples)


@pytest.mark.parametrize(
    ("samples", "options", "expected"),
    [
        (np.array([[0, 1024, 4095]], np.uint16), {}, [0, 64, 255]),
        (np.array([[0, 0.25, 1, np.nan]], np.float32), {}, [0, 64, 255, 0]),
        (np.array([[-1000, -500, 1000]], np.int16), {}, [0, 64, 255]),
        (np.array([[0, 16384, 65535]], np.uint16), {"photometric": "miniswhite"}, [255, 191, 0]),
        (np.full((3, 1, 2), 65535, np.uint16), {"photometric": "rgb", "planarconfig": "separate"}, [255] * 2),
    ],
    ids=["12 bits in 16", "float", "signed", "inverted", "planar"],
)
def test_instruments_ranges_fill_the_scale(tmp_path, samples, options, expected):
    tifffile.imwrite(tmp_path / "a.tif", samples, **options)
    assert read_image(tmp_path / "a.tif")[0, :, 1].tolist() == expected


@pytest.mark.parametrize(
    ("name", "kind", "mode"),
    [
        ("a.png", "PNG", "P"),
        ("a.png", "PNG", "RGBA"),
        ("a.JPG", "JPEG", "RGB"),
        ("a.jpg", "JPEG", "CMYK"),
        ("a.jpg", "PNG", "RGB"),
        ("a.tif", "TIFF", "CMYK"),
        ("a.tif", "TIFF", "LAB"),
        ("a.webp", "WEBP", "RGB"),
        ("a.bmp", "BMP", "RGB"),
        ("a.gif", "GIF", "P"),
        ("a.heic", "HEIF", "RGB"),
    ],
)
def test_colours_survive_every_kind_of_file(tmp_path, name, kind, mode):
    pillow_heif.register_heif_opener()
    picture = PIL.Image.new("RGB", (64, 48), ORANGE)
    (picture.quantize() if mode == "P" else picture.convert(mode)).save(tmp_path / name, kind)
    image = read_image(tmp_path / name)
    assert (image.shape, image.dtype) == ((48, 64, 3), np.uint8)
    assert image.flags.writeable and image.flags.c_contiguous
    assert gap(image, ORANGE).max() <= 3


@pytest.mark.parametrize(("mode", "value", "expected"), [("L", 90, 90), ("1", 1, 255), ("LA", (0, 51), 204)])
def test_greys_become_rgb_over_white(tmp_path, mode, value, expected):
    PIL.Image.new(mode, (3, 2), value).save(tmp_path / "a.png")
    assert np.array_equal(read_image(tmp_path / "a.png"), np.full((2, 3, 3), expected))


def test_a_photo_keeps_its_profile_and_date_and_the_view_applies_the_profile(tmp_path):
    exif = exif_with({274: 6, 306: "2020:01:02 03:04:05"})
    PIL.Image.new("RGB", (4, 2), ORANGE).save(tmp_path / "a.png", icc_profile=swapped_profile(), exif=exif)
    photo = read_photo(tmp_path / "a.png")
    kept = PIL.Image.Exif()
    kept.load(photo.exif)
    assert dict(kept) == {306: "2020:01:02 03:04:05"}
    assert photo.profile == swapped_profile()
    assert np.array_equal(photo.pixels, np.full((4, 2, 3), ORANGE))
    assert gap(photo.image(), (120, 230, 30)).max() <= 1


@pytest.mark.parametrize("junk", [{"icc_profile": b"junk"}, {"exif": b"Exif\0\0junk"}], ids=str)
@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_damaged_metadata_does_not_hide_the_pixels(tmp_path, suffix, junk):
    PIL.Image.new("RGB", (8, 8), ORANGE).save(tmp_path / f"a{suffix}", **junk)
    assert gap(read_image(tmp_path / f"a{suffix}"), ORANGE).max() <= 3


@pytest.mark.parametrize("size", [(1, 1), (10000, 50), (3, 9000)])
def test_odd_shapes_open(tmp_path, size):
    PIL.Image.new("RGBA", size, (*ORANGE, 255)).save(tmp_path / "a.png")
    assert np.array_equal(read_image(tmp_path / "a.png"), np.full((size[1], size[0], 3), ORANGE))
    assert (read_preview(tmp_path / "a.png", 100) == ORANGE).all()


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_a_preview_is_small_but_never_below_the_size_asked(tmp_path, suffix):
    PIL.Image.new("RGB", (1001, 600), ORANGE).save(tmp_path / f"a{suffix}", exif=exif_with({274: 6}))
    for side in (30, 126, 500, 501):
        height, width, _ = read_preview(tmp_path / f"a{suffix}", side).shape
        assert side <= height <= 2 * side
        assert width < height


def png_header(width, height):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0), b"IDAT"]
    body = (struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(body)


def test_the_pixel_limit_is_applied_to_the_header(tmp_path):
    (tmp_path / "large.png").write_bytes(png_header(20000, 10000))
    (tmp_path / "huge.png").write_bytes(png_header(20000, 20000))
    assert image_size(tmp_path / "large.png") == (10000, 20000)
    with pytest.raises(ScenebrushError, match=r"huge\.png is 20000x20000.*250 megapixels"):
        read_image(tmp_path / "huge.png")


def test_the_file_size_limit_is_applied_before_reading(tmp_path, monkeypatch):
    monkeypatch.setattr("scenebrush.images.header.MAX_FILE_BYTES", 10)
    PIL.Image.new("L", (1, 1)).save(tmp_path / "a.png")
    with pytest.raises(ScenebrushError, match=r"a\.png is over the limit"):
        read_image(tmp_path / "a.png")


@pytest.mark.filterwarnings("ignore:Truncated File Read")
@pytest.mark.parametrize("share", [0, 0.01, 0.5])
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".bmp"])
def test_a_truncated_photo_is_named(tmp_path, suffix, share):
    path = tmp_path / f"cut{suffix}"
    PIL.Image.fromarray(noise(64, 64)).save(path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    for read in (read_image, lambda path: read_preview(path, 8)):
        with pytest.raises(ScenebrushError, match=f"Cannot read .*cut{suffix}"):
            read(path)


def test_a_missing_photo_is_named(tmp_path):
    with pytest.raises(ScenebrushError, match=r"gone\.jpg: No such file"):
        read_image(tmp_path / "gone.jpg")


@pytest.mark.extra
def test_camera_raw_is_developed_upright(tmp_path):
    pytest.importorskip("rawpy", reason="needs the raw extra")
    mosaic = np.full((64, 96), 2000, np.uint16)
    mosaic[:, :48] = 30000
    tags = [
        (274, "H", 1, 6),
        (33421, "H", 2, (2, 2)),  # The colour filter's size, and its pattern.
        (33422, "B", 4, (0, 1, 1, 2)),
        (50706, "B", 4, (1, 4, 0, 0)),  # The DNG version.
    ]
    tifffile.imwrite(tmp_path / "a.DNG", mosaic, photometric="cfa", extratags=tags)
    image = read_image(tmp_path / "a.DNG")
    assert image.shape[:2] == image_size(tmp_path / "a.DNG") == (96, 64)
    assert image[:40].mean() > image[56:].mean() + 100


def test_camera_raw_without_the_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rawpy", None)
    (tmp_path / "a.nef").touch()
    with pytest.raises(ScenebrushError, match=r"(?s)a\.nef.*scenebrush\[raw\]"):
        read_image(tmp_path / "a.nef")


def test_importing_the_readers_loads_no_heavy_library():
    script = "import sys, scenebrush.datasets, scenebrush.formats; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"cv2", "numba", "scipy", "sklearn", "tifffile", "pillow_heif"} & set(loaded.split())


@pytest.mark.data
def test_real_orientations_show_one_scene(data):
    upright, *others = (read_image(path) for path in sorted((data / "files/exif").glob("*.jpg")))
    assert [gap(other, upright).mean() < 5 for other in others] == [True, True]


@pytest.mark.data
def test_every_png_of_the_suite_matches_another_decoder(data):
    paths = sorted((data / "files/png").glob("*.png"))
    assert len(paths) > 20
    for path in paths:
        samples = np.atleast_3d(imagecodecs.png_decode(path.read_bytes()))
        samples = samples / np.iinfo(samples.dtype).max
        if samples.shape[2] % 2 == 0:
            samples = samples[..., :-1] * samples[..., -1:] + 1 - samples[..., -1:]
        assert gap(read_image(path), samples * 255).max() < 2, path.name


@pytest.mark.data
def test_real_cmyk_looks_like_rgb(data):
    rgb = read_image(data / "files/cmyk/pil_sample_rgb.jpg")
    for name in ("pil_sample_cmyk.jpg", "tiff_strip_cmyk_jpeg.tif"):
        assert gap(read_image(data / "files/cmyk" / name), rgb).mean() < 30


@pytest.mark.data
@pytest.mark.parametrize("name", ["icc/rgb-to-gbr-test.jpg", "heic/arrow.heic"])
def test_real_profiles_are_applied(data, name):
    image = read_image(data / "files" / name)
    with PIL.Image.open(data / "files" / name) as picture:
        expected = picture.convert("RGB")
        profile = ImageCms.ImageCmsProfile(io.BytesIO(picture.info["icc_profile"]))
    expected = ImageCms.profileToProfile(expected, profile, ImageCms.createProfile("sRGB"))
    assert image.shape[:2] == image_size(data / "files" / name)
    assert np.array_equal(image, expected)


@pytest.mark.parametrize(
    ("dtype", "top", "hot"),
    [(np.uint16, 4000, 65535), (np.int32, 4000, 10**6), (np.float32, 1, 1e4), (np.int16, 4000, -30000)],
)
@pytest.mark.parametrize(
    "faults", [np.s_[50, 50], np.s_[7:9, 7:9], np.s_[::70, ::90]], ids=["one", "four", "scattered"]
)
def test_hot_pixels_do_not_set_the_brightness(tmp_path, dtype, top, hot, faults):
    clean = np.tile(np.linspace(0, top, 300), (200, 1)).astype(dtype)
    spoilt, others = clean.copy(), np.ones(clean.shape, bool)
    spoilt[faults], others[faults] = hot, False
    for name, samples in (("clean", clean), ("spoilt", spoilt)):
        tifffile.imwrite(tmp_path / f"{name}.tif", samples)
    expected, found = (read_image(tmp_path / f"{name}.tif") for name in ("clean", "spoilt"))
    assert expected.max() > 240 and np.abs(found[others].astype(int) - expected[others]).max() <= 2
    assert (found[faults] == 255 * (hot > 0)).all()


def test_a_small_bright_object_is_no_hot_pixel(tmp_path):
    samples = np.full((300, 400), 200, np.uint16)
    samples[100:104, 100:104] = 2048
    PIL.Image.fromarray(samples).save(tmp_path / "bead.png")
    assert read_image(tmp_path / "bead.png")[101, 101, 0] == 128
