"""A folder of photos with their masks and classes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from scenebrush.arrays import Mask
from scenebrush.datasets.classes import ClassList
from scenebrush.datasets.folders import find_files, find_photos, photos_folder, relative_name, stem_of
from scenebrush.datasets.masks import Coding, check_shape, read_mask, shared_coding, write_mask
from scenebrush.datasets.namesakes import Namesakes, owner_of
from scenebrush.datasets.text import folded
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
        return relative_name(photo, self.photos_folder)

    def mask_path(self, photo: Path) -> Path:
        """Where the photo's mask is, or will be written: `a.png`, or `a.jpg.png` if that is not free."""
        full = self.masks_folder / f"{self.name_of(photo)}.png"
        if full.exists():
            return full
        short = full.with_name(f"{photo.stem}.png")
        rivals = self._namesakes.of(photo)
        return short if not rivals or owner_of(short, [photo, *rivals]) == photo else full

    def labelled(self) -> list[Path]:
        """The photos that have a mask."""
        stems = {stem_of(relative_name(path, self.masks_folder)) for path in self._mask_files()}
        return [
            photo
            for photo in self.photos
            if (name := self.name_of(photo)) in stems
            or (stem_of(name) in stems and (not self._namesakes.of(photo) or self.mask_path(photo).exists()))
        ]

    def stray_masks(self) -> list[Path]:
        """Masks that are named after no photo, so that nothing reads them."""
        names = {folded(form) for name in map(self.name_of, self.photos) for form in (name, stem_of(name))}
        files = self._mask_files()
        return [
            path for path in files if folded(stem_of(relative_name(path, self.masks_folder))) not in names
        ]

    def read_mask(self, photo: Path) -> Mask | None:
        """The photo's mask, checked against its size and the classes, or None if it has none."""
        path = self.mask_path(photo)
        return (
            read_mask(path, self.classes, image_size(photo), lambda: self._coding) if path.exists() else None
        )

    def write_mask(self, photo: Path, mask: Mask) -> None:
        path = self.mask_path(photo)
        check_shape(f"The mask for {path}", mask.shape, image_size(photo))
        write_mask(path, mask, self.classes, photo_name=photo.name)

    def _mask_files(self) -> list[Path]:
        return find_files(self.masks_folder, [".png"]) if self.masks_folder.is_dir() else []

    @cached_property
    def _coding(self) -> Coding | None:
        return shared_coding(self._mask_files(), self.classes)

    @cached_property
    def _namesakes(self) -> Namesakes:
        return Namesakes()
