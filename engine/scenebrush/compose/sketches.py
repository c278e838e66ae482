"""Reading a sketch, and taking it apart into scenery and the things that stand in it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenebrush.arrays import UNLABELLED, Flags, Mask
from scenebrush.compose.regions import BEINGS, of_kinds, parts
from scenebrush.datasets import ClassList, read_mask
from scenebrush.datasets.classes import VOID_COLOUR, hex_colour
from scenebrush.datasets.mask_file import BLACK, WHITE, values_in
from scenebrush.distances import depth_in
from scenebrush.edits.kinds import Kinds
from scenebrush.errors import ScenebrushError
from scenebrush.images import read_image
from scenebrush.images.header import open_picture
from scenebrush.images.pixels import strips
from scenebrush.projects import Kind
from scenebrush.scaling import resize_strokes, size_of, size_within

MAX_SCENERY, MAX_THINGS = 8, 20

_PIXELS = 256 * 192
_SPECK = 0.0006
_SMALLEST_SCENERY = 0.01
_NEAR_COLOUR = 30
_SOFT_EDGE = 0.015  # Other colours may lie along a brush's edge, this share of the long side deep.


class Region(NamedTuple):
    label: int
    area: Flags


class Sketch(NamedTuple):
    """At a small size."""

    scenery: list[Region]
    """From front to back. They cover everything, also behind the things."""
    things: list[Region]
    drawn: Flags
    """Where the scenery was painted, not guessed."""

    def behind(self) -> Mask:
        """The labels without the things."""
        areas, labels = [each.area for each in self.scenery], [np.uint8(each.label) for each in self.scenery]
        return np.select(areas, labels, np.uint8(UNLABELLED))


def read_sketch(path: Path | str, classes: ClassList) -> Mask:
    """A mask, or a drawing in the classes' colours from any paint program. White, black or clear is blank."""
    with open_picture(Path(path)) as picture:
        grey = picture.mode[0] in "1LIF"
    legend = ", ".join(f"{each.name} {hex_colour(each.colour)}" for each in classes)
    advice = f"A sketch is painted in the library's colours: {legend}."
    if not grey:
        image = read_image(path)
        colours = np.array([*(each.colour for each in classes), WHITE, BLACK, VOID_COLOUR], np.float32)
        sketch, strange = np.empty(image.shape[:2], np.uint8), np.empty(image.shape[:2], np.bool_)
        for rows in strips(*size_of(image)):
            pixels = image[rows].astype(np.float32)
            distances = (colours**2).sum(axis=1) - 2 * pixels @ colours.T
            near = distances.min(axis=2) + (pixels**2).sum(axis=2) < _NEAR_COLOUR**2
            nearest = distances.argmin(axis=2)
            sketch[rows] = np.where(near & (nearest < len(classes)), nearest, UNLABELLED)
            strange[rows] = ~near
        if depth_in(strange).max() <= 2 + _SOFT_EDGE * max(sketch.shape):
            return sketch
        if np.ptp(image, axis=2).any():  # A paint program's palette indices are no ids.
            found = image.reshape(-1, 3)[depth_in(strange).argmax()]
            raise ScenebrushError(f"{path} has the colour {hex_colour(tuple(found))}, of no class. {advice}")
    try:
        return read_mask(path, classes)
    except ScenebrushError as error:
        raise ScenebrushError(f"{error} {advice}") from error


def taken_apart(sketch: Mask, classes: ClassList, kinds: Kinds | None) -> Sketch:
    labels = resize_strokes(sketch, size_within(_PIXELS, sketch.shape))
    sky, beings, objects = (
        of_kinds(wanted, classes, kinds) for wanted in ([Kind.SKY], BEINGS, [Kind.OBJECT])
    )
    things, ground = [], np.full_like(labels, UNLABELLED)
    for label in set(values_in(labels)) - {UNLABELLED}:
        for area in parts(labels == label, _SPECK):
            if beings[label] or (objects[label] and not _is_scenery(area, sky[labels])):
                things.append(Region(label, area))
            else:
                ground[area] = label
    if not (drawn := ground != UNLABELLED).any():
        raise ScenebrushError("The sketch has no scenery. Paint some, such as sky, grass or water.")
    filled = _filled(ground)
    scenery = [
        Region(label, area)
        for label in values_in(filled)
        for area in ([filled == label] if sky[label] else _bands(filled == label))
    ]
    if not 0 < len(scenery) <= MAX_SCENERY or len(things) > MAX_THINGS:
        raise ScenebrushError(
            f"The sketch has {len(scenery)} large regions of scenery and {len(things)} objects. "
            f"It may have 1 to {MAX_SCENERY} and up to {MAX_THINGS}."
        )
    scenery.sort(key=lambda region: (sky[region.label], -np.quantile(np.nonzero(region.area)[0], 0.05)))
    return Sketch(scenery, things, drawn)


def _bands(area: Flags) -> list[Flags]:
    """Its large parts, with those at the same height as one: a ridge goes on behind a house."""
    bands: list[Flags] = []
    for part in parts(area, _SMALLEST_SCENERY):
        rows = part.any(axis=1)
        if beside := [band for band in bands if np.any(band[rows], axis=1).mean() > 0.6]:
            beside[0] |= part
        else:
            bands.append(part)
    return bands


def _is_scenery(area: Flags, sky: Flags) -> bool:
    """A building is part of the skyline, or runs out of the picture. A car or an aeroplane does neither."""
    above, below = (np.roll(area, shift, 0) & ~area for shift in (-4, 4))
    skyline = sky[above].sum() > 0.5 * above.sum() and sky[below].sum() < 0.5 * below.sum()
    return bool(area.mean() > 0.04 and (skyline or area[:, [0, -1]].any()))


def _filled(labels: Mask) -> Mask:
    """Blanks take the nearest label, and rather from beside than from above, which keeps horizons level."""
    from scipy.ndimage import distance_transform_edt

    nearest = distance_transform_edt(
        labels == UNLABELLED, (4, 1), return_distances=False, return_indices=True
    )
    return labels[tuple(nearest)]
