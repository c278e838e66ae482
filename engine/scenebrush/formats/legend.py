"""Lists of classes as other tools write them."""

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

_RGB = r"(?P<rgb>\d{1,3}(?:[\s,;]+\d{1,3}){2})"
_COLOURED_LINES = (
    re.compile(rf"(?P<name>.+):{_RGB}?:[^:#]*:[^:#]*"),  # CVAT: sky:0,128,255::
    re.compile(rf"\"?(?P<name>.+?)\"?[\s,;]+{_RGB}"),  # sky,0,128,255
    re.compile(rf"{_RGB}[\s,;]+(?P<name>[^#]+)"),  # 0 128 255 sky
)
_HEADER = re.compile(r"#.*|\w+[\s,;]+r(ed)?[\s,;]+g(reen)?[\s,;]+b(lue)?", re.IGNORECASE)


def read_legend(path: Path) -> ClassList:
    """Read `classes.txt`, a CVAT label map, or a table of names and colours, without entries for void."""
    lines = {number: line for number, line in read_lines(path) if not _HEADER.fullmatch(line)}
    for pattern in _COLOURED_LINES:
        matches = {number: pattern.fullmatch(line) for number, line in lines.items()}
        if 2 * sum(map(bool, matches.values())) > len(lines):
            entries = [_entry(match, f"{path}, line {number}") for number, match in matches.items()]
            void = (CVAT_VOID, VOID_COLOUR)
            return ClassList.coloured([entry for entry in entries if entry != void], path)
    classes = ClassList.read(path)
    if not classes:
        raise ScenebrushError(f"{path} lists no classes.")
    return ClassList(classes[1:]) if next(iter(lines.values()), "") == LABELME_VOID else classes


def _entry(match: re.Match[str] | None, place: str) -> tuple[str, Colour | None]:
    if not match:
        raise ScenebrushError(f"{place} is not a name and a colour, as the other lines are.")
    if not match["rgb"]:
        return match["name"].strip(), None
    red, green, blue = map(int, re.findall(r"\d+", match["rgb"]))
    if max(red, green, blue) > 255:
        raise ScenebrushError(f"{place}: the parts of a colour go from 0 to 255, unlike {match['rgb']}.")
    return match["name"].strip(), (red, green, blue)
