"""Decoding photos."""

from dataclasses import replace
from math import ceil
from pathlib import Path

import numpy as np
import PIL.Image
from PIL.ImageFile import ImageFile

from scenebrush.arrays import Image
from scenebrush.images.colour import to_srgb
from scenebrush.images.deep import is_deep, read_deep
from scenebrush.images.embedded import iptc_of, profile_of, raw_exif, upright_exif, xmp_of
from scenebrush.images.header import check_size, decoding, image_size, open_picture, pending_turn
from scenebrush.images.photo import Photo
from scenebrush.images.pixels import to_array
from scenebrush.images.raw import develop, is_raw


def read_image(path: Path | str) -> Image:
    """The photo upright, in 8-bit sRGB, (H, W, 3)."""
    return read_photo(path).image()


def read_photo(path: Path | str) -> Photo:
    """The photo upright, with its own depth, alpha, profile and EXIF. CMYK becomes sRGB."""
    path = Path(path)
    if is_raw(path):
        check_size(path, *image_size(path))
        with decoding(path) as file:
            return Photo(develop(file), white=65535, exif=raw_exif(path))
    with open_picture(path) as picture:
        photo = _decode(path, picture)  # A PNG's metadata may follow its pixels.
        return replace(photo, exif=upright_exif(path, picture), xmp=xmp_of(picture), iptc=iptc_of(picture))


def read_preview(path: Path | str, long_side: int) -> Image:
    """The image shrunk by a whole factor, but not below `long_side`. A JPEG is decoded at that size."""
    path = Path(path)
    if is_raw(path):
        image = read_image(path)
    else:
        with open_picture(path) as picture:
            scale = long_side / max(picture.size)
            if scale < 1 and picture.format in ("JPEG", "MPO"):
                picture.draft(None, (ceil(picture.width * scale), ceil(picture.height * scale)))
            image = _decode(path, picture).image()
    factor = max(image.shape[:2]) // long_side
    return np.array(PIL.Image.fromarray(image).reduce(factor)) if factor > 1 else image


def _decode(path: Path, picture: ImageFile) -> Photo:
    turn, profile = pending_turn(picture), profile_of(picture)
    if is_deep(picture):
        return read_deep(path, picture, profile)
    if picture.mode == "CMYK":
        return Photo(to_array(to_srgb(picture, profile), "RGB", turn))
    mode = "L" if picture.mode in ("1", "L", "LA") else "RGB"
    if not picture.has_transparency_data:
        return Photo(to_array(picture, mode, turn), profile=profile)
    samples = to_array(picture, mode + "A", turn)
    pixels = samples[..., 0] if mode == "L" else samples[..., :3]
    return Photo(pixels, alpha=samples[..., -1], profile=profile)
