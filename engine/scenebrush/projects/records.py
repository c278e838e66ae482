"""Versioned JSON records, and the errors for files that cannot be used."""

from enum import StrEnum
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from scenebrush.errors import ScenebrushError

FORMAT = 2
"""What is written. Format 1 is the same without recipes, tags, merged classes and sequences."""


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


class ClassRecord(BaseModel):
    key: str
    kind: Kind | None = None


class Settings(Record):
    """`project.json`."""

    classes: dict[str, ClassRecord] = {}
    flagged: list[str] = []
    learned_from: str = ""
    merged: dict[str, str] = {}
    sequence: bool = False
    tags: dict[str, str] = {}
    suggested_tags: dict[str, str] = {}
