"""A folder of photos with their masks and classes."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from scenebrush.arrays import Mask
from scenebrush.datasets.classes import ClassList
from scenebrush.datasets.folders import distinct_stems, find_photos, photos_folder
from scenebrush.datasets.masks import read_mask, write_mask
from scenebrush.errors import ScenebrushError
from scenebrush.images import image_size


@dataclass(frozen=True)
class Dataset:
    """`photos` may be any choice of photos; `masks` is the folder of their masks, if not `root/masks`."""

    root: Path
    classes: ClassList
    photos: tuple[Path, ...]
    masks: Path | None = None

    @classmethod
    def open(cls, path: Path | str) -> Self:
        """List the photos and read the classes, if there are any yet. Nothing is written."""
        root = Path(path)
        if not root.is_dir():
            raise ScenebrushError(
                f"{root} is not a folder." if root.exists() else f"There is no folder {root}."
            )
        legend = root / "classes.txt"
        classes = ClassList.read(legend) if legend.exists() else ClassList()
        return cls(root, classes, tuple(find_photos(photos_folder(root))))

    @cached_property
    def photos_folder(self) -> Path:
        return photos_folder(self.root)

    @property
    def masks_folder(self) -> Path:
        return self.masks or self.root / "masks"

    def name_of(self, photo: Path) -> str:
        """The photo's path within the dataset, with forward slashes: `sub/a.jpg`."""
        return _relative(photo, self.photos_folder)

    def mask_path(self, photo: Path) -> Path:
        """Where the photo's mask is, or will be written."""
        name = self.name_of(photo)
        if (self.masks_folder / f"{name}.png").exists():
            return self.masks_folder / f"{name}.png"
        return self.masks_folder / f"{self._stems[name]}.png"

    def labelled(self) -> list[Path]:
        """The photos that have a mask."""
        return [photo for photo in self.photos if self.mask_path(photo).exists()]

    def read_mask(self, photo: Path) -> Mask | None:
        """The photo's mask, checked against its size and the classes, or None if it has none."""
        path = self.mask_path(photo)
        return read_mask(path, self.classes, image_size(photo)) if path.exists() else None

    def write_mask(self, photo: Path, mask: Mask) -> None:
        write_mask(self.mask_path(photo), mask, self.classes, photo.name)

    @cached_property
    def _stems(self) -> dict[str, str]:
        names = [self.name_of(photo) for photo in self.photos]
        return dict(zip(names, distinct_stems(names), strict=True))


def _relative(path: Path, folder: Path) -> str:
    """Like `relative_to`, but quick. A path outside the folder goes by its last part."""
    text, prefix = str(path), os.path.join(folder, "") if folder.parts else ""  # noqa: PTH118
    inside = text.startswith(prefix) and (prefix or not path.is_absolute())
    return text.removeprefix(prefix).replace(os.sep, "/") if inside else path.name
