"""Choosing photos, and reading them at the small size that scene context needs."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from scenebrush.arrays import Image
from scenebrush.datasets import find_photos
from scenebrush.datasets.folders import in_natural_order, photos_folder
from scenebrush.errors import ScenebrushError
from scenebrush.images import read_preview

Item = TypeVar("Item")

PHOTOS_FOR_TEXTONS = 100


def read_small(path: Path | str) -> Image:
    """The photo, no larger than describing it needs. A JPEG is decoded at that size."""
    return read_preview(path, 448)


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """At most `most` of the items, evenly spaced."""
    count = min(most, len(items))
    return [items[(2 * step + 1) * len(items) // (2 * count)] for step in range(count)]


def files_in(path: Path) -> list[Path]:
    """A file itself, or the photos of a folder or dataset in natural order."""
    if not path.exists():
        raise ScenebrushError(f"There is no file or folder {path}.")
    files = in_natural_order(find_photos(photos_folder(path))) if path.is_dir() else [path]
    if not files:
        raise ScenebrushError(f"There are no photos in {path}.")
    return files
