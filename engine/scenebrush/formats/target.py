"""What the writer of a format is given."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import PIL.Image

from scenebrush.arrays import UNLABELLED, Image, Mask
from scenebrush.datasets import ClassList
from scenebrush.datasets.mask_file import values_in
from scenebrush.formats.report import Report
from scenebrush.images import read_image, read_preview
from scenebrush.images.header import open_picture, uprighting
from scenebrush.images.raw import is_raw

_PORTABLE = {"JPEG": (".jpg", ".jpeg"), "PNG": (".png",), "BMP": (".bmp",), "TIFF": (".tif", ".tiff")}
_LONGEST_JPEG_SIDE = 65500


@dataclass
class Sample:
    """A photo on its way out."""

    photo: Path
    name: str
    """Its path in the dataset."""
    stem: str
    """That path without the suffix, unless another photo's would be the same."""
    split: str
    """"train", "val", or "" if there is no split."""
    mask: Mask
    suffix: str
    """Of the photo as it is exported."""
    pixels: Image | None
    """The upright image, if the file cannot be copied as it is."""

    def save_photo(self, folder: Path) -> str:
        """Put the photo in `folder`, under the name that is returned."""
        name = self.stem + self.suffix
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if self.pixels is None:
            shutil.copyfile(self.photo, folder / name)
        else:
            PIL.Image.fromarray(self.pixels).save(folder / name, quality=95, subsampling=0, compress_level=3)
        return name

    def ids(self) -> list[int]:
        return [id_ for id_ in values_in(self.mask) if id_ != UNLABELLED]

    def regions(self, id_: int, connected: bool) -> Iterator[tuple[int, int, np.ndarray]]:
        """Left, top and pixels of the box round the class, or round each of its connected regions."""
        import cv2

        pixels = (self.mask == id_).view(np.uint8)
        left, top, width, height = cv2.boundingRect(pixels)
        pixels = pixels[top : top + height, left : left + width]
        if not connected:
            yield left, top, pixels.view(bool)
            return
        _, numbers, boxes, _ = cv2.connectedComponentsWithStats(pixels, connectivity=8)
        for number, (x, y, width, height, _) in enumerate(boxes.tolist()[1:], 1):
            yield left + x, top + y, numbers[y : y + height, x : x + width] == number


@dataclass
class Target:
    """An empty folder to write to, and what goes in it. The samples are read as they are asked for."""

    folder: Path
    classes: ClassList
    samples: Iterator[Sample]
    report: Report
    split: bool
    per_class: bool


def portable(photo: Path, jpeg_only: bool) -> tuple[str, Image | None]:
    """A suffix for the photo, and its pixels unless every reader would see in the file what we see.

    The photo is decoded either way, so a damaged one is refused.
    """
    kind = ""
    if not is_raw(photo):
        with open_picture(photo) as picture:
            kind = "JPEG" if picture.format == "MPO" else str(picture.format)
            plain = uprighting(picture) is None and picture.mode not in ("CMYK", "LAB")
        if plain and kind in (["JPEG"] if jpeg_only else _PORTABLE):
            read_preview(photo, 64)
            kept = photo.suffix.lower() in _PORTABLE[kind] and not jpeg_only
            return photo.suffix.lower() if kept else _PORTABLE[kind][0], None
    image = read_image(photo)
    as_jpeg = (jpeg_only or kind in ("JPEG", "HEIF", "AVIF")) and max(image.shape) <= _LONGEST_JPEG_SIDE
    return ".jpg" if as_jpeg else ".png", image
