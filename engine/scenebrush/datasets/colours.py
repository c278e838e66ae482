"""Colours for the classes that state none."""

import colorsys
from collections.abc import Collection, Container, Sequence
from functools import cache
from itertools import count, product

import numpy as np

from scenebrush.arrays import Floats
from scenebrush.datasets.words import kind_named

Colour = tuple[int, int, int]

_SCENERY: dict[str, list[Colour]] = {
    "sky": [(124, 199, 245)],
    "vegetation": [(69, 181, 86), (16, 105, 60), (170, 235, 50)],
    "water": [(36, 89, 214)],
    "ground": [(232, 197, 71), (150, 100, 45)],
}
_THINGS: dict[str, list[Colour]] = {
    "person": [(255, 143, 208)],
    "animal": [(245, 138, 31)],
    "object": [(229, 72, 77)],
}
_ALIKE = 25  # in CIELab


def free_colour(id_: int, taken: Container[Colour | None]) -> Colour:
    """Hues a golden angle apart, in three shades, so that neighbouring ids look unlike.

    Colour masks are read by these where `classes.txt` states none, so they never change.
    """
    return next(colour for colour in map(default_colour, count(id_)) if colour not in taken)


def fitting_colour(name: str, taken: Collection[Colour]) -> Colour:
    """For a new class: the colour that its name suggests, unless a like one is taken. Otherwise one far from
    those taken and from scenery, which it would be mistaken for and be lost on."""
    for colour in (_SCENERY | _THINGS).get(kind_named(name) or "", []):
        if _distances([colour], taken)[0] > _ALIKE:
            return colour
    scenery = [colour for colours in _SCENERY.values() for colour in colours]
    unused = [colour for colour in _vivid() if colour not in taken]
    return unused[_distances(unused, [*taken, *scenery]).argmax()]


def default_colour(step: int) -> Colour:
    """That of a line which states none, so it tells only the line's number."""
    saturation, value = ((0.8, 0.95), (0.85, 0.65), (0.45, 0.9))[step // 8 % 3]
    return _from_hsv((0.58 + step * 0.381966) % 1, saturation, value)


@cache
def _vivid() -> list[Colour]:
    """More than a list of classes can take, and none the green of plants or the blue of sky and water."""
    hues = [degrees / 360 for degrees in (*range(0, 65, 5), 175, 180, *range(265, 360, 5))]
    return [_from_hsv(*each) for each in product(hues, (0.9, 0.65, 0.4), (1, 0.8, 0.6))]


def _from_hsv(hue: float, saturation: float, value: float) -> Colour:
    red, green, blue = (round(255 * part) for part in colorsys.hsv_to_rgb(hue, saturation, value))
    return red, green, blue


def _distances(colours: Sequence[Colour], others: Collection[Colour]) -> Floats:
    """From each of `colours` to the nearest of `others`."""
    from scenebrush.lab import to_lab

    lab = to_lab(np.array([[*colours, *others]], np.uint8))[0]
    apart = np.linalg.norm(lab[: len(colours), None] - lab[len(colours) :], axis=2)
    return apart.min(axis=1, initial=np.inf)
