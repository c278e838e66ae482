"""Lists of classes as other tools write them."""

import re
from pathlib import Path

from scenebrush.datasets import ClassList, Colour
from scenebrush.datasets.classes import VOID_COLOUR
from scenebrush.datasets.tables import table_in
from scenebrush.datasets.text import placed_lines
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
_COLUMNS = {"name": ["class", "label"], "r": ["red"], "g": ["green"], "b": ["blue"]}

_Entry = tuple[str, Colour | None]


def read_legend(path: Path) -> ClassList:
    """Read `classes.txt`, a CVAT label map, or a table of names and colours, without entries for void."""
    lines = {place: line for place, line in placed_lines(path).items() if not line.startswith("#")}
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
    titles, rows = table_in(path, lines, _COLUMNS, strict=True)
    entries: list[_Entry] = []
    for id_, (place, row) in enumerate(rows.items()):
        row += [""] * len(titles)
        if "id" in titles and row[titles.index("id")] != str(id_):
            raise ScenebrushError(f"{place}: ids must count from 0 without gaps, so this one is {id_}.")
        name, *parts = (row[titles.index(column)] for column in _COLUMNS)
        entries.append(_entry(place, name, parts))
    return entries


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
