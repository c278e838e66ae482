"""Versioned JSON records, and the errors for files that cannot be used."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from scenebrush.datasets import LabelClass
from scenebrush.datasets.stored_classes import StoredClass, StrayMasks
from scenebrush.errors import ScenebrushError
from scenebrush.images.fingerprint import Fingerprint

FORMAT = 3
"""What is written. docs/projects.md says what the earlier ones lack."""


def damaged(path: Path, reason: str) -> ScenebrushError:
    return ScenebrushError(
        f"{path} is damaged ({reason}). It was left as it is: restore it from a backup, or move it away."
    )


class Record(BaseModel):
    model_config = ConfigDict(extra="allow")

    format: int

    @classmethod
    def parse(cls, text: bytes, path: Path) -> Self:
        """Read `text`, which came from the file `path`."""
        try:
            if Record.model_validate_json(text).format > FORMAT:
                raise ScenebrushError(f"{path} was written by a newer Scenebrush. Upgrade to open it.")
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise damaged(path, error.errors()[0]["msg"]) from error

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=1).encode()


class Kind(StrEnum):
    """What sort of thing a class is, whatever its name."""

    SKY = "sky"
    VEGETATION = "vegetation"
    WATER = "water"
    GROUND = "ground"
    PERSON = "person"
    FACE = "face"
    ANIMAL = "animal"
    OBJECT = "object"


class ClassRecord(StoredClass):
    kind: Kind | None = None


class PhotoRecord(BaseModel):
    path: str
    fingerprint: Fingerprint


class ClassChange(BaseModel, frozen=True):
    """A change that was made, with all that is needed to take it back."""

    before: tuple[LabelClass, ...]
    after: tuple[LabelClass, ...]
    kinds_before: dict[str, Kind]
    kinds_after: dict[str, Kind]
    heirs: dict[str, str]
    """For the key of a class that it merges or parts again, the key of the other."""
    originals: Annotated[str, Field(pattern="^[0-9a-f]+$")]
    """The folder in `undo/` with copies of the files in which the change lost a distinction."""
    restores: bool = False
    """Whether it reverts a change that lost a class."""

    @property
    def lost(self) -> list[LabelClass]:
        kept = {each.key for each in self.after}
        return [each for each in self.before if each.key not in kept]

    @property
    def loses_a_class(self) -> bool:
        return bool(self.lost)


class Settings(Record):
    """`project.json`."""

    classes: dict[str, ClassRecord] = {}
    flagged: list[str] = []
    learned_from: str = ""
    merged: dict[str, str] = {}
    sequence: bool = False
    tags: dict[str, str] = {}
    suggested_tags: dict[str, str] = {}
    photos: dict[str, Fingerprint] = {}
    photo: PhotoRecord | None = None
    unrecorded_classes: dict[str, StoredClass] = {}
    stray_masks: tuple[StrayMasks, ...] = ()
    former_names: dict[str, str] = {}
    class_changes: list[ClassChange] = []
