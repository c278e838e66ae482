"""A folder of photos with their masks and classes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from scenebrush.arrays import UNLABELLED, Mask, blank_mask
from scenebrush.atomic import atomic_copy
from scenebrush.datasets.classes import ClassList
from scenebrush.datasets.folders import content_digest, files_in, find_photos, relative_name, stem_of
from scenebrush.datasets.layout import Layout
from scenebrush.datasets.mask_record import Style, read_header
from scenebrush.datasets.mask_writing import write_truth
from scenebrush.datasets.masks import Coding, check_shape, looked_up, read_truth, shared_coding, shared_style
from scenebrush.datasets.matching import Matches
from scenebrush.datasets.sidecars import DETACHED, SidecarKind, Sidecars
from scenebrush.datasets.stored_classes import STORE, OlderIds, with_stored_keys
from scenebrush.datasets.truth import Truth
from scenebrush.errors import ScenebrushError
from scenebrush.images import image_size
from scenebrush.images.fingerprint import Fingerprint, fingerprint_of
from scenebrush.stamps import stamp


def _claim_of(mask: Path) -> tuple[Fingerprint | None, str]:
    header = read_header(mask)
    return header.record.photo, header.owner or ""


_MASKS = SidecarKind(".png", True, _claim_of)


@dataclass(frozen=True)
class Dataset:
    """`photos` may be any choice of photos; `masks` is the folder of their masks, if not `root/masks`."""

    root: Path
    classes: ClassList
    photos: tuple[Path, ...]
    masks: Path | None = None
    older_ids: OlderIds = field(default_factory=OlderIds)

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
        classes, older_ids = with_stored_keys(classes, root / STORE / "project.json")
        return cls(root, classes, tuple(find_photos(root)), None, older_ids)

    @property
    def photos_folder(self) -> Path:
        return self.layout.photos_folder

    @property
    def masks_folder(self) -> Path:
        return self.masks or self.root / "masks"

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.root)

    @cached_property
    def mask_files(self) -> Sidecars:
        return Sidecars(_MASKS, self.masks_folder, self._store / DETACHED, self.layout, self.photos)

    def name_of(self, photo: Path) -> str:
        """The photo's path within the dataset, with forward slashes: `sub/a.jpg`."""
        return self.layout.name_of(photo)

    def find_mask(self, photo: Path) -> Path | None:
        """The file of the photo's mask, if it has one."""
        return self.mask_files.find(photo)

    def mask_path(self, photo: Path) -> Path:
        """Where the photo's mask is or, if it has none, a free name: `a.png`, or else `a.jpg.png`."""
        return self.find_mask(photo) or self.mask_files.free_name(photo)

    def matches(self) -> Matches[Path]:
        """Each photo's mask, the photos that have changed since they were labelled, and the stray masks."""
        return self.mask_files.survey()

    def labelled(self) -> list[Path]:
        """The photos that have a mask."""
        masks = self.matches().files
        return [photo for photo in self.photos if photo in masks]

    def changed(self) -> list[Path]:
        """The photos that were turned or replaced after they were labelled. Their masks are not used."""
        changed = self.matches().changed
        return [photo for photo in self.photos if photo in changed]

    def stray_masks(self) -> list[Path]:
        """The files in `masks/` that belong to no photo, so that nothing reads them."""
        return sorted(path for path in self.matches().strays if path.parent.parts[-2:] != (STORE, DETACHED))

    def read_mask(self, photo: Path) -> Mask | None:
        """The photo's mask, checked against its size and the classes, or None if it has none."""
        truth = self.read_truth(photo)
        return truth.mask if truth else None

    def read_truth(self, photo: Path) -> Truth | None:
        """The same, with what its gaps mean."""
        path = self.find_mask(photo)
        return self.truth_in(path, image_size(photo)) if path else None

    def truth_in(self, path: Path, shape: tuple[int, int] | None = None) -> Truth:
        """What one of the dataset's mask files holds."""
        if read_header(path).owner is None and path.is_relative_to(self.masks_folder):
            self._refuse_disputed(path)
        for strays in self.older_ids.strays:
            if content_digest(path) in strays.digests:
                mask = read_truth(path, ClassList(strays.classes), shape, lambda: self._coding).mask
                ids = {each.key: id_ for id_, each in enumerate(self.classes)}
                table = blank_mask((1, 256))[0]
                table[: len(strays.classes)] = [ids.get(each.key, UNLABELLED) for each in strays.classes]
                return Truth(looked_up(mask, table))
        return read_truth(path, self.classes, shape, lambda: self._coding, self.older_ids.classes)

    def write_mask(self, photo: Path, mask: Mask) -> None:
        """Its gaps are ignored in training. `write_truth` can say more of them."""
        self.write_truth(photo, Truth(mask))

    def write_truth(self, photo: Path, truth: Truth) -> None:
        own = self.mask_files.find(photo)
        check_shape(f"The mask for {own or photo}", truth.mask.shape, image_size(photo))
        self.write_to(own or self.mask_files.make_room(photo), photo, fingerprint_of(photo), truth)

    def write_to(self, path: Path, photo: Path, fingerprint: Fingerprint, truth: Truth) -> None:
        """Write a mask as the dataset's others are written. If it replaces a brought one, that is kept."""
        style = self.style
        self.keep_original(path)
        write_truth(path, truth, self.classes, photo_name=photo.name, photo=fingerprint, style=style)
        self.mask_files.written(path, photo)

    def keep_original(self, path: Path) -> None:
        """Copy a mask that another program wrote into the store, unless an earlier version is there."""
        copy = self._store / "originals" / relative_name(path, self.masks_folder)
        if stamp(path) and read_header(path).owner is None and not copy.exists():
            atomic_copy(path, copy)

    @cached_property
    def style(self) -> Style:
        """How the masks are written."""
        return shared_style(self._named_masks(), self.older_ids.classes or self.classes, lambda: self._coding)

    def absolute(self) -> Self:
        """For another process, whose working folder is not ours."""
        photos = tuple(photo.absolute() for photo in self.photos)
        return replace(self, root=self.root.absolute(), photos=photos, masks=self.masks_folder.absolute())

    @property
    def _store(self) -> Path:
        return self.masks_folder.parent / STORE

    @cached_property
    def _coding(self) -> Coding | None:
        return shared_coding(self._named_masks(), self.older_ids.classes or self.classes)

    def _refuse_disputed(self, mask: Path) -> None:
        """Another program's `a.png` says nothing of whether it is for `a.jpg` or for a different `a.tif`."""
        photos = self.layout.named(stem_of(relative_name(mask, self.masks_folder)))
        if len(photos) > 1:
            free = [
                photo
                for photo in photos
                if photo.parent == photos[0].parent and self.find_mask(photo) in (None, mask)
            ]
            rivals = sorted(photo for photo in free if fingerprint_of(photo).shape == image_size(mask))
            if not all(fingerprint_of(photo).resembles(fingerprint_of(rivals[0])) for photo in rivals):
                raise ScenebrushError(
                    f"{mask} could be the mask of {' or '.join(photo.name for photo in rivals)}. "
                    f"Name it after the right one, such as {rivals[0].name}.png."
                )

    def _named_masks(self) -> Iterator[Path]:
        files = files_in(self.masks_folder, ".png")
        return (path for path in files if self.layout.named(stem_of(relative_name(path, self.masks_folder))))
