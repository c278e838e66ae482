"""Adding classes, photos and labels to a dataset that may already have some."""

import filecmp
import re
from collections import defaultdict
from itertools import count
from pathlib import Path

import numpy as np
import PIL.Image

from scenebrush.arrays import UNLABELLED, Mask
from scenebrush.atomic import atomic_copy, remove_abandoned
from scenebrush.datasets import ClassList, Colour, Dataset, Truth
from scenebrush.datasets.classes import is_background
from scenebrush.datasets.folders import relative_name, stem_of
from scenebrush.datasets.text import folded
from scenebrush.formats.pairing import PHOTO_FOLDER
from scenebrush.formats.report import Report
from scenebrush.images import image_size, read_image, read_preview
from scenebrush.projects import Project, Work, change_classes
from scenebrush.projects.class_changes import rewrites_files
from scenebrush.projects.merging import merge

_SPLIT_FOLDER = re.compile(r"^(train|val|valid|test)/")
_PHOTOS_FOLDER = re.compile(rf"(?<![^/])({PHOTO_FOLDER.pattern})/", re.IGNORECASE)
_NUMBER = re.compile(r" \(\d+\)$")  # That an earlier import added to a name
_THUMBNAIL = 64
_BLOCK = 8  # JPEG keeps the mean of such a block, however much else it loses.
_RECOMPRESSION = np.array([10, 28, 28])  # Saving a photo again moves no block's Y, Cb or Cr further.


class Destination:
    """The dataset that an import writes to. Nothing is written until the first photo is added."""

    def __init__(self, root: Path, report: Report, prefer_theirs: bool) -> None:
        self.root = root
        self._report = report
        self._prefer_theirs = prefer_theirs
        remove_abandoned(root)
        self._project = Project(
            root, root, Dataset.open(root) if root.exists() else Dataset(root, ClassList(), ())
        )
        self._keeps_store = self._project.has_store
        """Whether there is more to keep than a plain dataset holds."""
        dataset = self._project.dataset
        self.classes = self._written = dataset.classes
        self._had_classes = bool(self.classes)
        self.photos_folder = dataset.photos_folder if dataset.photos else root / "images"
        self.photos = set(dataset.photos)
        self._known = defaultdict(list)
        for photo in dataset.photos:
            name = folded(dataset.name_of(photo))
            self._known[stem_of(name)].append(photo)
            self._known[name].append(photo)
            if (unnumbered := _NUMBER.sub("", stem_of(name))) != stem_of(name):
                self._known[unnumbered].append(photo)

    def declare(self, classes: ClassList, colleague: Project | None = None) -> Mask:
        """Add the classes that are new. Returns the table from their ids to the dataset's."""
        table, project = np.full(256, UNLABELLED, np.uint8), self._project
        ours = {each.key: id_ for id_, each in enumerate(self.classes)}
        for their_id, each in enumerate(classes):
            id_ = ours.get(project.heir_of(each.key))
            if id_ is not None and self.classes[id_].name != each.name:
                self._report.note(
                    "Classes have other names here", f'"{each.name}" is "{self.classes[id_].name}"'
                )
            elif id_ is None:
                id_ = self._match(each.name)
                # Two of their classes, such as "Sky" and "sky", never become one of ours.
                if id_ is None or (
                    self.classes[id_].name != each.name and self.classes[id_].name in classes.names
                ):
                    id_ = self._add_class(each.name, each.colour, each.key)
            table[their_id] = id_
            if colleague and each.key in colleague.kinds:
                project.kinds = {self.classes[id_].key: colleague.kinds[each.key]} | project.kinds
        self._keeps_store |= colleague is not None
        return table

    def id_for(self, name: str) -> int:
        id_ = self._match(name)
        return self._add_class(name) if id_ is None else id_

    def add(self, photo: Path, photo_root: Path, theirs: Truth | Work) -> Path:
        """Merge `theirs` into the labels of the same photo, which is copied if it is new. Returns ours."""
        given = relative_name(photo, photo_root)
        name = _PHOTOS_FOLDER.sub("", given, count=1)
        ours = photo if photo in self.photos else self._same_photo(photo, [name, given])
        if ours is None:
            read_preview(photo, _THUMBNAIL)  # Refuses a damaged photo.
            ours = self._copy(photo, name)
        self._save_classes()
        project, dataset = self._project, self._project.dataset
        has_work, has_mask = project.has_work(ours), dataset.find_mask(ours) is not None
        if isinstance(theirs, Truth) and not (has_work or has_mask):
            if theirs.finished or theirs.mask.min() != UNLABELLED:
                dataset.write_truth(ours, theirs)
            return ours
        work = project.load(ours, image_size(ours))
        before = work.checksum(), work.review
        if conflicts := merge(
            work, Work.of(theirs) if isinstance(theirs, Truth) else theirs, self._prefer_theirs
        ):
            self._report.conflicts[dataset.name_of(ours)] = conflicts
            kept = (
                "imported labels replaced the dataset's" if self._prefer_theirs else "dataset kept its labels"
            )
            self._report.note(f"In conflicts the {kept}")
        if (work.checksum(), work.review) != before:
            if has_work or isinstance(theirs, Work):
                project.save(ours, work)
            else:
                dataset.write_truth(ours, work.truth())
        return ours

    def add_marks(self, ours: Path, colleague: Project, photo: Path) -> None:
        """Take over the colleague's flag and tag for their `photo`. Our own tag stays."""
        project, name, theirs = (
            self._project,
            self._project.dataset.name_of(ours),
            colleague.dataset.name_of(photo),
        )
        if theirs in colleague.flagged:
            project.flagged |= {name}
        if theirs in colleague.tags and (self._prefer_theirs or name not in project.tags):
            project.tags = project.tags | {name: colleague.tags[theirs]}

    def finish(self) -> None:
        if self._keeps_store and self._report.photos:
            self._project.dataset.layout.forget()
            self._project.save_settings()

    def _save_classes(self) -> None:
        if self.classes == self._written:
            return
        if self._keeps_store or rewrites_files(self._project, self.classes):
            self._project.store.mkdir(exist_ok=True)
            change_classes(self._project, self.classes)
        else:
            self.classes.write(self.root / "classes.txt")
            self._project.set_classes(self.classes)
        self._written = self.classes

    def _match(self, name: str) -> int | None:
        id_ = self.classes.find(name)
        return self.classes.background if id_ is None and is_background(name) else id_

    def _add_class(self, name: str, colour: Colour | None = None, key: str = "") -> int:
        taken = any(each.colour == colour for each in self.classes)
        self.classes = self._project.keyed(self.classes.added(name, None if taken else colour, key))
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
        atomic_copy(photo, self.photos_folder / name)
        return self.photos_folder / name


def _look_alike(first: Path, second: Path) -> bool:
    """Whether they are one picture, though saved twice. A small thing that only one of them shows tells."""
    if image_size(first) != image_size(second):
        return False
    return filecmp.cmp(first, second, False) or bool(
        (np.abs(_blocks(first) - _blocks(second)) <= _RECOMPRESSION).all()
    )


def _blocks(photo: Path) -> np.ndarray:
    return np.asarray(PIL.Image.fromarray(read_image(photo)).reduce(_BLOCK).convert("YCbCr"), np.int16)
