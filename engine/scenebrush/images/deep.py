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
_PIXELS_A_FAULT = 1000  # A sensor has far more good pixels for each hot or dead one.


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
    brightest = _FULL if profile else _brightest(pixels)
    white = next(white for white in _SENSOR_WHITES if brightest <= white)
    return Photo(np.minimum(pixels, white) if pixels.max() > white else pixels, white, alpha, profile)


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
    if samples.dtype.kind == "u" and samples.itemsize <= 2:
        return np.ascontiguousarray(samples, np.uint16)
    finite = np.nan_to_num(samples.astype(np.float32), posinf=0, neginf=0)
    low, high = -_range_end(-finite, 0), _range_end(finite, 1)
    if samples.dtype.kind != "f" and low == 0 and high <= _FULL:
        return samples.clip(0, min(_FULL, np.iinfo(samples.dtype).max)).astype(np.uint16)
    scaled = (np.nan_to_num(samples, nan=low, posinf=high, neginf=low) - np.float32(low)) / (high - low)
    return np.rint(scaled.clip(0, 1) * _FULL).astype(np.uint16)


def _range_end(samples: NDArray, least: float) -> float:
    """The largest value, unless it is a fault that lies far beyond the rest."""
    largest, good = float(samples.max()), max(_brightest(samples), least)
    return max(largest, least) if largest <= 2 * good else good


def _brightest(samples: NDArray) -> float:
    """The largest value that is no hot pixel. Those are few, and fill no square of three pixels a side."""
    values = samples.max(axis=2) if samples.ndim == 3 else samples
    faults = values.size // _PIXELS_A_FAULT
    if not faults or min(values.shape) < 3:
        return float(values.max())
    rows = np.minimum(np.minimum(values[:-2], values[1:-1]), values[2:])
    solid = np.minimum(np.minimum(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:]).max()
    above = values[values > solid]
    return float(solid if len(above) <= faults else np.partition(above, -faults - 1)[-faults - 1])
