"""Lists of classes as other tools write them."""

import csv
import re
from pathlib import Path

from scenebrush.datasets import ClassList, Colour
from scenebrush.datasets.classes import VOID_COLOUR
from scenebrush.datasets.text import read_lines
from scenebrush.errors import ScenebrushError

LEGEND_NAMES = (
    "classes.txt",
    "labelmap.txt",
    "class_names.txt",
    "labels.txt",
    "label_colors.txt",
    "class_dict.csv",
)
LABELME_VOID = "__ignore__"
CVAT_VOID = "ignored"

_LABEL_MAP = re.compile(r"(?P<name>.+):(?P<rgb>[^:]*):[^:#]*:[^:#]*")  # sky:0,128,255::
_COLOUR_FIRST = re.compile(r"(?P<rgb>(\d+\s+){3})(?P<name>[^#]+)")  # 0 128 255 sky
_COLOUR_LAST = re.compile(r"(?P<name>.+?)(?P<rgb>([\s,]+\d+){3})")  # sky 0 128 255
_COLUMNS = (("name", "class", "label"), ("r", "red"), ("g", "green"), ("b", "blue"))

_Entry = tuple[str, Colour | None]


def read_legend(path: Path) -> ClassList:
    """Read `classes.txt`, a CVAT label map, or a table of names and colours, without entries for void."""
    lines = {f"{path}, line {number}": line for number, line in read_lines(path) if not line.startswith("#")}
    if path.suffix.lower() == ".csv":
        classes = ClassList.coloured(_table(path, lines), path)
    elif entries := _coloured_lines(lines):
        classes = ClassList.coloured([each for each in entries if each != (CVAT_VOID, VOID_COLOUR)], path)
    else:
        classes = ClassList.read(path)
    if not classes:
        raise ScenebrushError(f"{path} lists no classes.")
    return ClassList(classes[1:]) if next(iter(lines.values()), "") == LABELME_VOID else classes


def _coloured_lines(lines: dict[str, str]) -> list[_Entry]:
    """The entries, if most of the lines have one of the forms."""
    for pattern in (_LABEL_MAP, _COLOUR_FIRST, _COLOUR_LAST):
        matches = {place: match for place, line in lines.items() if (match := pattern.fullmatch(line))}
        if 2 * len(matches) > len(lines):
            if odd := [place for place in lines if place not in matches]:
                raise ScenebrushError(f"{odd[0]} is not a name and a colour, as the other lines are.")
            return [
                _entry(at, each["name"], each["rgb"].replace(",", " ").split())
                for at, each in matches.items()
            ]
    return []


def _table(path: Path, lines: dict[str, str]) -> list[_Entry]:
    """A CSV file whose first line names its columns."""
    delimiter = max(",;\t", key=next(iter(lines.values()), "").count)
    rows = {place: _cells(place, line, delimiter) for place, line in lines.items()}
    header = [cell.strip().lower() for cell in rows.pop(next(iter(rows), ""), [])]
    columns = [next((header.index(name) for name in names if name in header), -1) for names in _COLUMNS]
    if -1 in columns:
        raise ScenebrushError(f"The first line of {path} must name the columns name, r, g and b.")
    entries: list[_Entry] = []
    for place, row in rows.items():
        row += [""] * len(header)
        if any(row):
            if "id" in header and row[header.index("id")].strip() != str(len(entries)):
                raise ScenebrushError(
                    f"{place}: ids must count from 0 without gaps, so this one is {len(entries)}."
                )
            entries.append(_entry(place, row[columns[0]], [row[column] for column in columns[1:]]))
    return entries


def _cells(place: str, line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise ScenebrushError(f"{place} is not one row of a table: {error}.") from error


def _entry(place: str, name: str, parts: list[str]) -> _Entry:
    if not any(parts):
        return name.strip(), None
    try:
        red, green, blue = bytes(map(int, parts))
    except ValueError:
        raise ScenebrushError(
            f"{place}: a colour is three whole numbers up to 255, unlike {' '.join(parts)}."
        ) from None
    return name.strip(), (red, green, blue)
