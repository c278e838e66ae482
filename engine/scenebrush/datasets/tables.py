"""CSV tables as spreadsheets save them."""

import csv
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from scenebrush.datasets.text import folded
from scenebrush.errors import ScenebrushError


class Table(NamedTuple):
    titles: list[str]
    """Of the columns, in lower case."""
    rows: dict[str, list[str]]
    """The cells of each row that has any, by its place."""


def table_in(
    path: Path, lines: Mapping[str, str], columns: Mapping[str, Sequence[str]], strict: bool = False
) -> Table:
    """The rows below the first of `placed_lines` that names all `columns`, parted by , or ; or tabs.

    Each column comes with the other titles that stand for it. `strict` refuses stray quotation marks.
    """
    for (at, (place, line)), delimiter in product(enumerate(lines.items()), ",;\t"):
        titles = [folded(cell) for cell in _cells(place, line, delimiter, strict=False)]
        for column, others in columns.items():
            if found := [title for title in (column, *others) if title in titles]:
                titles[titles.index(found[0])] = column
        if set(columns) <= set(titles):
            rows = {place: _cells(place, lines[place], delimiter, strict) for place in list(lines)[at + 1 :]}
            return Table(titles, {place: row for place, row in rows.items() if any(row)})
    *first, last = columns
    raise ScenebrushError(f"{path} has no line that names the columns {', '.join(first)} and {last}.")


def _cells(place: str, line: str, delimiter: str, strict: bool) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=strict))
    except csv.Error as error:
        raise ScenebrushError(f"{place} is not one row of a table: {error}.") from error
    return [cell.strip() for cell in cells]
