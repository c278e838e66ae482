"""The classes of a dataset or model, and `classes.txt`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from scenebrush.arrays import UNLABELLED
from scenebrush.datasets.colours import Colour, fitting_colour, free_colour
from scenebrush.datasets.text import folded, read_lines, write_text
from scenebrush.errors import ScenebrushError

MAX_CLASSES = UNLABELLED
VOID_COLOUR = (224, 224, 192)
_Level = Annotated[int, Field(ge=0, le=255)]
CheckedColour = tuple[_Level, _Level, _Level]
_LINE = re.compile(r"(?P<name>.+?)(?:\s+#(?P<colour>[0-9a-fA-F]{6}))?")


@dataclass(frozen=True)
class LabelClass:
    name: str
    colour: Colour
    key: str = ""
    """Tells that a renamed class is still the same one. Projects and models store it."""


NONE_OF_THESE = LabelClass("(none of these)", VOID_COLOUR, "none")
"""Stands after the classes while a model learns or scores. In a mask it is 255."""


class ClassList(tuple[LabelClass, ...]):
    """Classes in the order of their ids."""

    def __new__(cls, classes: Iterable[LabelClass] = ()) -> Self:
        self = super().__new__(cls, classes)
        _check_count(len(self))
        seen = set()
        for name in self.names:
            if name.strip().splitlines() != [name] or "\0" in name:
                raise ScenebrushError(f"{name!r} cannot name a class: use one line, with no space round it.")
            if name in seen:
                raise ScenebrushError(f'Two classes are named "{name}". Rename one.')
            seen.add(name)
        return self

    @classmethod
    def named(cls, names: Iterable[str]) -> Self:
        """Classes with default colours."""
        return cls.coloured([(name, None) for name in names])

    @classmethod
    def coloured(
        cls, entries: Sequence[tuple[str, Colour | None]], origin: Path | None = None, fitting: bool = False
    ) -> Self:
        """Classes from the file `origin`, if any. A missing colour becomes one that no other class has:
        by the class's id or, with `fitting`, by its name."""
        try:
            _check_count(len(entries))
            taken = {colour for _, colour in entries if colour}
            classes = []
            for id_, (name, colour) in enumerate(entries):
                colour = colour or (fitting_colour(name, taken) if fitting else free_colour(id_, taken))
                classes.append(LabelClass(name, colour))
                taken.add(colour)
            return cls(classes)
        except ScenebrushError as error:
            raise ScenebrushError(f"{origin}: {error}" if origin else error) from None

    @classmethod
    def read(cls, path: Path | str) -> Self:
        """One class a line: "name" or "name #rrggbb". A line "# like this" is a comment."""
        entries = [_parse(line) for _, line in read_lines(Path(path))]
        return cls.coloured([each for each in entries if each[1] or not each[0].startswith("# ")], Path(path))

    def write(self, path: Path | str) -> None:
        write_text(Path(path), "".join(f"{each.name} {hex_colour(each.colour)}\n" for each in self))

    @property
    def names(self) -> list[str]:
        return [each.name for each in self]

    @property
    def background(self) -> int | None:
        """The id of the class that other tools would call the background, if there is one."""
        return next((id_ for id_, name in enumerate(self.names) if is_background(name)), None)

    def id_of(self, label: int | np.integer | str) -> int:
        """The id of a class given by name or id. A string of digits is an id unless it is a name."""
        if isinstance(label, str) and (found := self.find(label)) is not None:
            return found
        if str(label).isdecimal() and int(label) < len(self):
            return int(label)
        known = f"The classes are: {', '.join(self.names)}." if self else "There are no classes yet."
        raise ScenebrushError(f'There is no class "{label}". {known}')

    def find(self, name: str) -> int | None:
        """The id of the class with this name or, failing that, with this name in another case."""
        names = self.names
        if name in names:
            return names.index(name)
        return next((id_ for id_, ours in enumerate(names) if folded(ours) == folded(name)), None)

    def added(self, name: str, colour: Colour | None = None, key: str = "") -> "ClassList":
        colour = colour or fitting_colour(name, {each.colour for each in self})
        return ClassList([*self, LabelClass(name, colour, key)])

    def with_none(self) -> "ClassList":
        """With `NONE_OF_THESE` at the end, unless the list is full."""
        return self if len(self) == MAX_CLASSES else ClassList([*self, NONE_OF_THESE])

    def ids_of(self, other: "ClassList") -> NDArray[np.uint8]:
        """A table of 256 from `other`'s ids to ours: by key, else by name, and 255 where we have neither."""
        by_key = {each.key: id_ for id_, each in enumerate(self) if each.key}
        table = np.full(256, UNLABELLED, np.uint8)
        claimed = {by_key[each.key] for each in other if each.key in by_key}
        for id_, each in enumerate(other):
            if each.key in by_key:
                table[id_] = by_key[each.key]
            elif (named := self.find(each.name)) is not None and named not in claimed:
                table[id_] = named
        return table

    def palette(self) -> NDArray[np.uint8]:
        """The colour of every id, (256, 3)."""
        return np.array([each.colour for each in self] + [VOID_COLOUR] * (256 - len(self)), np.uint8)


def is_background(name: str) -> bool:
    return folded(name).strip("_") in ("background", "bg")


def hex_colour(colour: Colour) -> str:
    return "#" + bytes(colour).hex()


def _parse(line: str) -> tuple[str, Colour | None]:
    match = _LINE.fullmatch(line)
    if not match or not match["colour"]:
        return line, None
    red, green, blue = bytes.fromhex(match["colour"])
    return match["name"], (red, green, blue)


def _check_count(classes: int) -> None:
    if classes > MAX_CLASSES:
        raise ScenebrushError(f"{classes} classes are over the limit of {MAX_CLASSES}. Merge or drop some.")
