"""Learning where a class tends to be from a dataset's masks, or from a table of marked points."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from scenebrush.arrays import Flags, Image
from scenebrush.context.photos import read_small
from scenebrush.context.search import SearchModel, any_in_cells
from scenebrush.context.textons import SceneTextons, at_working_scale
from scenebrush.datasets import Dataset
from scenebrush.datasets.tables import table_in
from scenebrush.datasets.text import folded, placed_lines
from scenebrush.errors import ScenebrushError
from scenebrush.images import image_size
from scenebrush.parallel import imap
from scenebrush.progress import Progress, counted, silent
from scenebrush.scaling import size_of

Points = Mapping[Path, Sequence[tuple[float, float]]]
"""The (x, y) of a class in some photos, in pixels of the upright photo."""

MAX_PHOTOS = 300
_COLUMNS = ("file", "x", "y")


def train_search(
    dataset: Dataset, label: int | str, points: Points | None = None, progress: Progress = silent
) -> tuple[SearchModel, list[str]]:
    """Learn from the masks that hold the class, or from `points` alone, for which `label` may be any name.

    Also returns a message for each photo that could not be used.
    """
    id_ = dataset.classes.id_of(label) if points is None else None
    name = str(label) if id_ is None else dataset.classes[id_].name
    photos = dataset.labelled() if points is None else list(points)
    problems = []

    def example(photo: Path) -> tuple[Image, Flags] | None:
        try:
            flags = np.asarray(dataset.read_mask(photo) == id_) if points is None else _flags(photo, points)
            if flags.any():
                image = at_working_scale(read_small(photo))
                return image, any_in_cells(flags, size_of(image))
        except ScenebrushError as error:
            problems.append(str(error))
        return None

    shuffled = [photos[index] for index in np.random.default_rng(0).permutation(len(photos))]
    found = filter(None, counted(imap(example, shuffled), "Reading marks", len(photos), progress))
    examples = list(islice(found, MAX_PHOTOS))
    if not examples:
        raise ScenebrushError(" ".join([f'"{name}" is not marked in any photo.', *sorted(problems)[:1]]))
    textons = SceneTextons.fit([image for image, _ in examples], progress)
    mapped = imap(lambda one: (textons.maps(one[0]), one[1]), examples)
    model = SearchModel.fit(name, textons, counted(mapped, "Counting", len(examples), progress))
    return model, sorted(problems)


def read_points(path: Path | str, dataset: Dataset) -> Points:
    """A CSV table with the columns file, x and y. Files go by their path within the dataset's photos."""
    path = Path(path)
    photos = {dataset.name_of(photo): photo for photo in dataset.photos}
    any_case = {folded(name): photo for name, photo in photos.items()}
    points: dict[Path, list[tuple[float, float]]] = {}
    titles, rows = table_in(path, placed_lines(path), dict.fromkeys(_COLUMNS, ()))
    columns = [titles.index(column) for column in _COLUMNS]
    for place, row in rows.items():
        if len(row) <= max(columns) or any(row[len(titles) :]):
            raise ScenebrushError(f"{place}: there are {len(row)} fields for {len(titles)} columns.")
        name, x, y = (row[column] for column in columns)
        name = name.replace("\\", "/")
        if not (photo := photos.get(name) or any_case.get(folded(name))):
            raise ScenebrushError(f'{place}: there is no "{name}" in {dataset.photos_folder}.')
        try:
            points.setdefault(photo, []).append((_number(x), _number(y)))
        except ValueError:
            raise ScenebrushError(
                f'{place}: "{x}" and "{y}" must both be numbers of pixels, like 12 or 12.5.'
            ) from None
    return points


def _number(text: str) -> float:
    """A comma is a decimal point, unless it may be one between thousands."""
    return float(re.sub(r",(?!\d{3}$)", ".", text))


def _flags(photo: Path, points: Points) -> Flags:
    height, width = image_size(photo)
    flags = np.zeros((height, width), bool)
    for x, y in points[photo]:
        if not (0 <= x <= width and 0 <= y <= height):
            raise ScenebrushError(f"The point ({x:g}, {y:g}) is outside {photo}, which is {width}x{height}.")
        flags[min(int(y), height - 1), min(int(x), width - 1)] = True
    return flags
