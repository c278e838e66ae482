"""Encoding photos with their depth, alpha, profile and metadata."""

import zlib
from io import BytesIO
from typing import BinaryIO

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL.ExifTags import Base as Tag
from PIL.PngImagePlugin import putchunk

from scenebrush.errors import ScenebrushError
from scenebrush.images.metadata import exif_bytes
from scenebrush.images.photo import Photo, eight_bits

FORMATS = {
    "jpeg": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "png": (".png",),
    "tiff": (".tif", ".tiff"),
    "webp": (".webp",),
    "heic": (".heic", ".heif", ".hif"),
}

_LONGEST_SIDES = {"jpeg": 65500, "webp": 16383, "heic": 16384}
_EXIF_MARK = b"Exif\0\0"
_PNG_HEADER_BYTES = 33


def format_of(suffix: str) -> str | None:
    return next((name for name, suffixes in FORMATS.items() if suffix.lower() in suffixes), None)


def write_photo(file: BinaryIO, photo: Photo, format_: str, quality: int = 95) -> None:
    """PNG and TIFF keep 16 bits. JPEG has no alpha, so transparent parts go over white."""
    if max(photo.pixels.shape[:2]) > _LONGEST_SIDES.get(format_, np.inf):
        raise ScenebrushError(f"{format_} holds at most {_LONGEST_SIDES[format_]} pixels a side. Choose png.")
    if format_ == "png":
        _write_png(file, photo)
    elif format_ == "tiff":
        _write_tiff(file, photo)
    else:
        _write_eight_bits(file, photo, format_, quality)


def _samples(photo: Photo) -> NDArray:
    return np.ascontiguousarray(
        photo.pixels if photo.alpha is None else np.dstack([photo.pixels, photo.alpha])
    )


def _write_png(file: BinaryIO, photo: Photo) -> None:
    """Pillow writes no 16-bit colour, and imagecodecs no metadata."""
    import imagecodecs

    encoded = imagecodecs.png_encode(
        _samples(photo), level=1, strategy=zlib.Z_RLE, filter=imagecodecs.PNG.FILTER.PAETH
    )
    file.write(encoded[:_PNG_HEADER_BYTES])
    if photo.profile:
        putchunk(file, b"iCCP", b"ICC profile\0\0", zlib.compress(photo.profile))
    if photo.exif:
        putchunk(file, b"eXIf", photo.exif.removeprefix(_EXIF_MARK))
    if photo.xmp:
        putchunk(file, b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0", photo.xmp)
    file.write(memoryview(encoded)[_PNG_HEADER_BYTES:])


def _write_tiff(file: BinaryIO, photo: Photo) -> None:
    """Pillow writes no 16-bit colour, and tifffile no EXIF. EXIF is a TIFF header, so pixels can follow."""
    if photo.pixels.ndim == 2 and photo.pixels.dtype == np.uint16 and photo.alpha is not None:
        raise ScenebrushError("Few programs read 16-bit grey with transparency from a tiff. Choose png.")
    samples, tags = np.atleast_3d(_samples(photo)), PIL.Image.Exif()
    tags.load(photo.exif or b"")
    tags.endian = "<"
    height, width, channels = samples.shape
    tags.update(
        {
            Tag.ImageWidth: width,
            Tag.ImageLength: height,
            Tag.BitsPerSample: (8 * samples.itemsize,) * channels,
            Tag.Compression: 1,
            Tag.PhotometricInterpretation: 1 if photo.pixels.ndim == 2 else 2,
            Tag.StripOffsets: 0,  # Pillow adds the length of the header.
            Tag.SamplesPerPixel: channels,
            Tag.RowsPerStrip: height,
            Tag.StripByteCounts: samples.nbytes,
        }
    )
    straight_alpha = None if photo.alpha is None else 2
    optional = {
        Tag.ExtraSamples: straight_alpha,
        Tag.InterColorProfile: photo.profile,
        Tag.XMLPacket: photo.xmp,
    }
    tags.update({tag: value for tag, value in optional.items() if value})
    file.write(exif_bytes(tags).removeprefix(_EXIF_MARK))
    file.write(samples.astype(samples.dtype.newbyteorder("<"), copy=False).data)


def _write_eight_bits(file: BinaryIO, photo: Photo, format_: str, quality: int) -> None:
    if format_ == "webp" and photo.pixels.ndim == 2:  # It has no grey, so a grey profile would not fit.
        photo = photo.in_srgb()
    picture = eight_bits(photo.pixels, photo.white)
    if photo.alpha is not None:
        alpha = eight_bits(photo.alpha, np.iinfo(photo.alpha.dtype).max)
        if format_ == "jpeg":
            picture = PIL.Image.composite(picture, PIL.Image.new(picture.mode, picture.size, "white"), alpha)
        else:
            picture.putalpha(alpha)
    metadata = {"icc_profile": photo.profile, "exif": photo.exif, "xmp": photo.xmp}
    by_format: dict[str, dict[str, object]] = {
        "jpeg": {"subsampling": "4:4:4" if quality >= 90 else "4:2:0"},
        "webp": {"lossless": quality == 100},
        "heic": {},
    }
    settings = by_format[format_] | {name: value for name, value in metadata.items() if value}
    if format_ == "heic":
        import pillow_heif

        pillow_heif.register_heif_opener()
    encoded = BytesIO()  # Pillow holds the GIL, and misses a full disk, when it writes to a real file.
    picture.save(encoded, "HEIF" if format_ == "heic" else format_, quality=quality, **settings)
    file.write(encoded.getbuffer())
