"""Photos of more than 8 bits a channel, which Pillow would clip or truncate."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL.ExifTags import Base as Tag
from PIL.ImageFile import ImageFile

from scenebrush.images.header import header_exif, uprighting
from scenebrush.images.photo import Photo
from scenebrush.images.pixels import turned

_FULL = 65535
_SENSOR_WHITES = (255, 1023, 4095, 16383, _FULL)


def is_deep(picture: ImageFile) -> bool:
    if picture.format == "PNG":
        return ";16" in str(picture.tile[0].args)
    if picture.format == "TIFF" and picture.mode != "CMYK":
        return np.max(header_exif(picture).get(Tag.BitsPerSample, 1)) > 8
    return picture.mode[0] in "IF"


def read_deep(path: Path, picture: ImageFile, profile: bytes | None) -> Photo:
    samples = decode_deep(path, picture)
    colours = 3 if samples.shape[2] >= 3 else 1
    pixels = samples[..., :3] if colours == 3 else samples[..., 0]
    has_alpha = samples.shape[2] > colours and picture.has_transparency_data
    alpha = _sixteen_bits(samples[..., colours]) if has_alpha else None
    pixels = _sixteen_bits(pixels)
    # Instruments store 10 to 14 bits in 16 without saying so. A photo with a profile has been developed.
    brightest = _FULL if profile else pixels.max()
    white = next(white for white in _SENSOR_WHITES if brightest <= white)
    return Photo(pixels, white, alpha, profile)


def decode_deep(path: Path, picture: ImageFile) -> NDArray:
    """The stored values, upright, (H, W, channels)."""
    turn = uprighting(picture)
    return turned(np.atleast_3d(_decode(path, picture)), turn)


def _decode(path: Path, picture: ImageFile) -> NDArray:
    if picture.format == "PNG":
        import imagecodecs

        return imagecodecs.png_decode(path.read_bytes())
    if picture.format == "TIFF":
        import tifffile

        with tifffile.TiffFile(path) as tiff:
            page = tiff.pages.first
            samples = np.moveaxis(page.asarray(), 0, -1) if page.axes == "SYX" else page.asarray()
            if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE and samples.dtype.kind == "u":
                return (1 << page.bitspersample) - 1 - samples
            return samples
    return np.array(picture)


def _sixteen_bits(samples: NDArray) -> NDArray[np.uint16]:
    """Integers that fit stay as they are, floats in 0..1 are scaled, and any other range is stretched."""
    if samples.dtype.kind == "f":
        finite = samples[np.isfinite(samples)]
        low, high = float(finite.min(initial=0)), float(finite.max(initial=1))
    else:
        low, high = int(samples.min(initial=0)), int(samples.max())
        if low == 0 and high <= _FULL:
            return np.ascontiguousarray(samples, np.uint16)
    scaled = (np.nan_to_num(samples, nan=low, posinf=high, neginf=low) - np.float32(low)) / (high - low)
    return np.rint(scaled * _FULL).astype(np.uint16)
