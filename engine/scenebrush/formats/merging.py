"""Adding classes, photos and labels to a dataset that may already have some."""

import filecmp
import re
import shutil
from collections import defaultdict
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import PIL.Image

from scenebrush.arrays import UNLABELLED, Mask
from scenebrush.atomic import atomic_write
from scenebrush.datasets import ClassList, Colour, Dataset
from scenebrush.datasets.classes import is_background
from scenebrush.datasets.folders import relative_name, stem_of
from scenebrush.datasets.text import folded
from scenebrush.formats.pairing import PHOTO_FOLDER
from scenebrush.formats.report import Report
from scenebrush.images import image_size, read_preview

_SPLIT_FOLDER = re.compile(r"^(train|val|valid|test)/")
_PHOTOS_FOLDER = re.compile(rf"(?<![^/])({PHOTO_FOLDER.pattern})/", re.IGNORECASE)
_NUMBER = re.compile(r" \(\d+\)$")  # That an earlier import added to a name
_THUMBNAIL = 64
_RECOMPRESSION = 8  # Saving a photo again moves no pixel of its thumbnail by more levels than this.


class Destination:
    """The dataset that an import writes to. Nothing is written until the first photo is added."""

    def __init__(self, root: Path, report: Report, prefer_theirs: bool) -> None:
        self.root = root
        self._report = report
        self._prefer_theirs = prefer_theirs
        self._dataset = Dataset.open(root) if root.exists() else Dataset(root, ClassList(), ())
        self.classes = self._dataset.classes
        self._had_classes = bool(self.classes)
        self.photos_folder = self._dataset.photos_folder if self._dataset.photos else root / "images"
        self.photos = set(self._dataset.photos)
        self._known = defaultdict(list)
        for photo in self._dataset.photos:
            name = folded(self._dataset.name_of(photo))
            self._known[stem_of(name)].append(photo)
            self._known[name].append(photo)
            if (unnumbered := _NUMBER.sub("", stem_of(name))) != stem_of(name):
                self._known[unnumbered].append(photo)

    def declare(self, classes: ClassList) -> Mask:
        """Add the classes that are new. Returns the table from their ids to the dataset's."""
        table = np.full(256, UNLABELLED, np.uint8)
        for their_id, each in enumerate(classes):
            id_ = self._match(each.name)
            # Two of their classes, such as "Sky" and "sky", never become one of ours.
            if id_ is None or (
                self.classes[id_].name != each.name and self.classes[id_].name in classes.names
            ):
                id_ = self._add_class(each.name, each.colour)
            table[their_id] = id_
        return table

    def id_for(self, name: str) -> int:
        id_ = self._match(name)
        return self._add_class(name) if id_ is None else id_

    def add(self, photo: Path, photo_root: Path, mask: Mask) -> None:
        """Merge `mask` into the labels of the same photo in the dataset, copying the photo if it is new."""
        given = relative_name(photo, photo_root)
        name = _PHOTOS_FOLDER.sub("", given, count=1)
        ours = photo if photo in self.photos else self._same_photo(photo, [name, given])
        existing = self._dataset.read_mask(ours) if ours else None
        if ours is None:
            read_preview(photo, _THUMBNAIL)  # Refuses a damaged photo.
            ours = self._copy(photo, name)
        if self.classes != self._dataset.classes:
            self.classes.write(self.root / "classes.txt")
            self._dataset = replace(self._dataset, classes=self.classes)
        if existing is not None:
            self._merge(self._dataset.name_of(ours), existing, mask)
        if existing is None or not np.array_equal(existing, mask):
            self._dataset.write_mask(ours, mask)

    def _match(self, name: str) -> int | None:
        id_ = self.classes.find(name)
        return self.classes.background if id_ is None and is_background(name) else id_

    def _add_class(self, name: str, colour: Colour | None = None) -> int:
        taken = any(each.colour == colour for each in self.classes)
        self.classes = self.classes.added(name, None if taken else colour)
        if self._had_classes:
            self._report.note("New classes", name)
        return len(self.classes) - 1

    def _same_photo(self, photo: Path, names: list[str]) -> Path | None:
        """An export may have moved a photo into a split's folder, turned it or saved it as another type."""
        stems = [stem_of(folded(name)) for name in names]
        stems.append(_SPLIT_FOLDER.sub("", stems[0]))
        candidates = [ours for each in dict.fromkeys(stems) for ours in self._known.get(each, ())]
        candidates.sort(key=lambda ours: ours.name != photo.name)
        return next((ours for ours in candidates if _look_alike(ours, photo)), None)

    def _copy(self, photo: Path, name: str) -> Path:
        path = self.photos_folder / name
        numbered = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
        while (self.photos_folder / name).exists():
            name = relative_name(next(numbered), self.photos_folder)
        if self.photos_folder / name != path:
            self._report.note("Photos were renamed, as the dataset has others of their names", name)
        with photo.open("rb") as original, atomic_write(self.photos_folder / name) as copy:
            shutil.copyfileobj(original, copy)
        return self.photos_folder / name

    def _merge(self, name: str, ours: Mask, theirs: Mask) -> None:
        """Change `theirs` into the mask to keep."""
        if conflicts := np.count_nonzero((ours != theirs) & (ours != UNLABELLED) & (theirs != UNLABELLED)):
            self._report.conflicts[name] = int(conflicts)
            kept = (
                "imported labels replaced the dataset's" if self._prefer_theirs else "dataset kept its labels"
            )
            self._report.note(f"In conflicts the {kept}")
        np.copyto(theirs, ours, where=theirs == UNLABELLED if self._prefer_theirs else ours != UNLABELLED)


def _look_alike(first: Path, second: Path) -> bool:
    if image_size(first) != image_size(second):
        return False
    return (
        filecmp.cmp(first, second, False)
        or np.abs(_thumbnail(first) - _thumbnail(second)).max() <= _RECOMPRESSION
    )


def _thumbnail(photo: Path) -> np.ndarray:
    preview = PIL.Image.fromarray(read_preview(photo, 16 * _THUMBNAIL)).convert("L")
    preview.thumbnail((_THUMBNAIL, _THUMBNAIL))
    return np.asarray(preview, np.int16)
