"""What the reader of a format is given, and what it gives back."""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from scenebrush.arrays import Flags, Mask
from scenebrush.datasets import ClassList, Truth
from scenebrush.datasets.folders import find_files, find_photos, has_suffix, relative_name
from scenebrush.errors import ScenebrushError
from scenebrush.formats.legend import LEGEND_NAMES, read_legend
from scenebrush.formats.report import Report
from scenebrush.images import PHOTO_SUFFIXES
from scenebrush.progress import Progress, silent
from scenebrush.projects import Project, Work

YAML_SUFFIXES = (".yaml", ".yml")
FILES_SNIFFED = 50
"""How many files are looked into to recognise a format."""
_SUFFIXES = PHOTO_SUFFIXES | {".json", ".txt", ".zip", *YAML_SUFFIXES}
_HEAD_BYTES = 1 << 16

Model = TypeVar("Model", bound=BaseModel)


class Labels(NamedTuple):
    mask: Mask
    """255 where the source gives no class."""
    ignored: Flags | None = None
    """Where it says in so many words that no class is to be given."""
    absent: frozenset[int] = frozenset()
    finished: bool = True
    """With `absent`, as `Truth` has it."""
    work: Work | None = None
    """All that a colleague's project holds for the photo."""

    @classmethod
    def of(cls, truth: Truth, work: Work | None = None) -> "Labels":
        return cls(truth.mask, truth.ignored, truth.absent, truth.finished, work)


class Item(NamedTuple):
    """The labels of one photo."""

    origin: str
    """Where they are, for messages."""
    photo_names: list[str]
    """Paths that the photo may have, likeliest first, with or without a suffix."""
    read: Callable[[Path], Labels]
    """Given the photo."""
    embedded: Path | None = None
    """The photo, if the label file held it. It has been unpacked into `Source.embedded_folder`."""
    photo: Path | None = None
    """The photo, if it is known for certain."""


class Contents(NamedTuple):
    classes: ClassList
    items: list[Item]
    photos: list[Path]
    has_void: bool = True
    """Whether pixels that no shape covers are unlabelled, not background."""
    project: Project | None = None
    """The colleague's project that it all comes from."""


@dataclass
class Source:
    """A file or folder to import, and the user's choices."""

    path: Path
    scratch: Path | None = None
    """A folder that lasts until the import ends."""
    images: Path | None = None
    legend: ClassList | None = None
    unlabelled: str | None = None
    destination: Path | None = None
    destination_classes: ClassList = field(default_factory=ClassList)
    destination_photos: Collection[Path] = ()
    report: Report = field(default_factory=Report)
    progress: Progress = silent

    @cached_property
    def root(self) -> Path:
        """The folder that holds both labels and photos."""
        if self.path.is_dir():
            return self.path
        return self.path.parent.parent if self.path.parent.name == "annotations" else self.path.parent

    def find_legend(self, labels: list[Path]) -> None:
        """Unless the user gave a legend, read one that the source has beside or above the labels."""
        top = self.root.parent if self.root.name == "masks" else self.root  # as a dataset has it
        folders = [folder for folder in labels[0].parents if folder.is_relative_to(top)] if labels else []
        paths = (folder / name for folder in reversed(folders) for name in LEGEND_NAMES)
        if not self.legend and (path := next(filter(Path.is_file, paths), None)):
            self.legend = read_legend(path)

    def files(self, *suffixes: str) -> list[Path]:
        """The source's files of some kinds. If the source is one such file, only that."""
        if self.path.is_file() and has_suffix(self.path.name, suffixes):
            return [self.path]
        return [path for path in self._files if has_suffix(path.name, suffixes)]

    def photos(self) -> list[Path]:
        if self.images and (self.images / "classes.txt").exists():  # a dataset, with masks of its own
            return find_photos(self.images)
        return find_files(self.images, PHOTO_SUFFIXES) if self.images else self.pictures()

    def pictures(self) -> list[Path]:
        """Photos and masks alike."""
        return [path for path in self._files if has_suffix(path.name, PHOTO_SUFFIXES)]

    def name_of(self, path: Path) -> str:
        return relative_name(path, self.root)

    def unpacked(self, name: str) -> Path:
        assert self.scratch is not None
        return self.scratch / name

    @property
    def embedded_folder(self) -> Path:
        return self.unpacked("embedded")

    def classes_named(self, names: Iterable[str]) -> ClassList:
        """Classes in the order given, with the legend's colours where it has them."""
        colours = {each.name: each.colour for each in self.legend or ()}
        entries = [(name, colours.get(name)) for name in dict.fromkeys(names)]
        return ClassList.coloured(entries, self.path, fitting=True)

    @cached_property
    def _files(self) -> list[Path]:
        files = find_files(self.root, _SUFFIXES)
        if self.destination and self.root in self.destination.parents:
            return [path for path in files if not path.is_relative_to(self.destination)]
        return files


def has_key(path: Path, *keys: str) -> bool:
    """Whether the start of a JSON or YAML file has one of the keys, even in a wrong encoding."""
    with suppress(OSError), path.open("rb") as file:
        head = file.read(_HEAD_BYTES).replace(b"\0", b"")
        return bool(re.search(rf"\b({'|'.join(keys)})[\"']?\s*:".encode(), head))
    return False


def validated(model: type[Model], value: Any, name: object) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise ScenebrushError(f"{name}{place and f', {place}'}: {first['msg']}.") from error
