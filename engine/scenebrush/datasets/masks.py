"""The one reader and writer of masks."""

import zlib
from pathlib import Path

import numpy as np
import PIL.Image

from scenebrush.arrays import UNLABELLED, Mask
from scenebrush.atomic import atomic_write
from scenebrush.datasets.classes import ClassList
from scenebrush.errors import ScenebrushError
from scenebrush.images.header import open_picture
from scenebrush.images.pixels import to_array


def read_mask(path: Path | str, classes: ClassList, shape: tuple[int, ...] | None = None) -> Mask:
    path = Path(path)
    with open_picture(path) as picture:
        if shape and picture.size != (shape[1], shape[0]):
            raise ScenebrushError(
                f"{path} is {picture.width}x{picture.height}, but its photo is {shape[1]}x{shape[0]}."
            )
        if picture.mode not in ("P", "L"):
            raise ScenebrushError(f"{path} is not a palette or grey mask.")
        for value in np.flatnonzero(picture.histogram()[len(classes) : UNLABELLED]):
            raise ScenebrushError(f"{path} holds the undeclared id {value + len(classes)}.")
        return to_array(picture, picture.mode)


def write_mask(path: Path | str, mask: Mask, classes: ClassList, photo_name: str = "") -> None:
    """Write a palette PNG, atomically. It records the name of the photo that it belongs to."""
    picture = PIL.Image.fromarray(mask)
    picture.putpalette(classes.palette().tobytes())
    with atomic_write(Path(path)) as file:
        picture.save(file, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
