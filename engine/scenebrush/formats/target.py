"""What the writer of a format is given."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scenebrush.arrays import UNLABELLED, Flags, Image, Mask
from scenebrush.datasets import ClassList, Truth
from scenebrush.datasets.mask_file import values_in
from scenebrush.formats.report import Report
from scenebrush.images import Photo, read_image, read_preview
from scenebrush.images.header import open_picture, uprighting
from scenebrush.images.raw import is_raw
from scenebrush.images.stripping import copy_shareable, read_metadata
from scenebrush.images.writing import format_of, write_photo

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
    truth: Truth
    suffix: str
    """Of the photo as it is exported."""
    pixels: Image | None
    """The upright image, if the file cannot be copied as it is."""
    keep_metadata: bool
    """Whether the photo keeps its position, its camera's owner and serial numbers."""

    @property
    def mask(self) -> Mask:
        return self.truth.mask

    def void(self) -> Flags:
        """The gaps that are not "none of these", which a format with a background calls that."""
        none, gaps = self.truth.none_of_these(), self.mask == UNLABELLED
        return gaps if none is None else gaps & ~none

    def save_photo(self, folder: Path) -> str:
        """Put the photo in `folder`, under the name that is returned."""
        name = self.stem + self.suffix
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if self.pixels is None:
            (shutil.copyfile if self.keep_metadata else copy_shareable)(self.photo, folder / name)
        else:
            exif, xmp = read_metadata(self.photo, private=self.keep_metadata)
            with (folder / name).open("wb") as file:
                write_photo(file, Photo(self.pixels, exif=exif, xmp=xmp), format_of(self.suffix) or "png")
        return name

    def ids(self) -> list[int]:
        return [id_ for id_ in values_in(self.mask) if id_ != UNLABELLED]

    def regions(self, id_: int, connected: bool) -> Iterator[tuple[int, int, np.ndarray]]:
        """Left, top and pixels of the box round the class, or round each of its connected regions."""
        import cv2

        pixels = (self.void() if id_ == UNLABELLED else self.mask == id_).view(np.uint8)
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
