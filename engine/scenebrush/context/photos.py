"""Choosing photos, and reading them at the small size that scene context needs."""

from collections.abc import Container, Sequence
from pathlib import Path
from typing import TypeVar

from scenebrush.arrays import Image
from scenebrush.datasets.folders import find_files, in_natural_order, photo_groups, photos_folder
from scenebrush.errors import ScenebrushError
from scenebrush.images import PHOTO_SUFFIXES, read_preview

Item = TypeVar("Item")


def read_small(path: Path | str) -> Image:
    """The photo, no larger than describing it needs. A JPEG is decoded at that size."""
    return read_preview(path, 448)


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """At most `most` of the items, evenly spaced."""
    count = min(most, len(items))
    return [items[(2 * step + 1) * len(items) // (2 * count)] for step in range(count)]


def files_in(path: Path, suffixes: Container[str] = PHOTO_SUFFIXES) -> list[Path]:
    """A file itself, or those of a folder and its subfolders in natural order."""
    if not path.exists():
        raise ScenebrushError(f"There is no file or folder {path}.")
    if not path.is_dir():
        return [path]
    groups = photo_groups(path, suffixes) if _is_dataset(path) else [(path, find_files(path, suffixes))]
    files = [file for _, group in groups for file in group]
    if not files:
        raise ScenebrushError(f"There are no photos in {path}.")
    return in_natural_order(files)


def top_folder(folder: Path) -> Path:
    return photos_folder(folder) if _is_dataset(folder) else folder


def _is_dataset(folder: Path) -> bool:
    """In any other folder, `images` and `masks` may be tags."""
    return (folder / "classes.txt").exists()
