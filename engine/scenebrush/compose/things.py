"""The people, animals and objects of a synthesis: found by their outline, or pinned by the user."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Mask
from scenebrush.compose.blending import Place
from scenebrush.compose.library import SIDE, Library, Source
from scenebrush.compose.outlines import trimmed
from scenebrush.compose.regions import of_kinds, parts
from scenebrush.compose.retrieval import Chooser
from scenebrush.compose.sketches import Sketch
from scenebrush.distances import depth_in
from scenebrush.errors import ScenebrushError
from scenebrush.projects import Kind
from scenebrush.scaling import Size, resize_mask, size_of

_OUTLINE = (16, 16)
_FOOTING = 0.07  # as a share of the height
_CROPPED, _SHAPE, _BLUR, _ASTRAY = 3.0, 0.5, 0.25, 0.4
_OUT_OF_ELEMENT = 2.0  # more than any outline costs: a duck that swims does not fly
_FEWEST_PIXELS, _MOST_PIXELS = 640 * 480, 8_000_000


class Pin(NamedTuple):
    """A particular object: the connected region at `point`, (x, y), of a photo in the library."""

    photo: Path
    point: tuple[int, int]
    box: Box | None = None
    """Where it goes in the sketch. By default it takes the place of the largest region of its class."""


class Thing(NamedTuple):
    photo: Path
    area: Flags
    """In its photo, on a grid of any size."""
    label: int
    box: Box
    """On the canvas."""
    mirrored: bool = False

    def cut_from(self, library: Library) -> tuple[Source, Flags]:
        """Its photo, with enough pixels for the box, and its outline there."""
        pixels = 2 * np.prod(self.box.shape) * self.area.size / np.prod(_box(self.area).shape)
        source = library.source(self.photo, np.clip(pixels, _FEWEST_PIXELS, _MOST_PIXELS))
        rough = resize_mask(self.area.astype(np.uint8), size_of(source.labels)) > 0
        own = max(
            parts(source.labels == self.label, 1e-5), key=lambda part: (part & rough).sum(), default=rough
        )
        y, x = np.argwhere(own)[0]
        return source, trimmed(source.image, library.object_at(source.labels, y, x))

    def place(self, area: Flags, size: Size) -> Place:
        """As large as fits the box, standing on its bottom edge. A cropped side goes to the box's side."""
        height, width = size_of(area)
        own = _box(area[:, ::-1] if self.mirrored else area)
        scale = min(np.divide(self.box.shape, own.shape))
        slack = self.box.shape[1] - scale * own.shape[1]
        left = self.box.left - scale * own.left + slack * (1 - (own.left == 0) + (own.right == width)) / 2
        top = self.box.bottom - scale * own.bottom
        return Place(
            left / size[1], top / size[0], scale * width / size[1], scale * height / size[0], self.mirrored
        )


class Outlines:
    """Every object of one class in a library."""

    def __init__(self, library: Library, label: int) -> None:
        self.library, self.label = library, label
        having = np.flatnonzero((library.maps == label).any(axis=(1, 2)))
        found = [(int(at), part) for at in having for part in parts(library.maps[at] == label, 0.002)]
        if not found:
            raise library.lacks(label)
        self.photos, self._areas = [at for at, _ in found], [part for _, part in found]
        self._shapes = np.array([_outline(part) for part in self._areas])
        self._sizes = np.array([_box(part).shape for part in self._areas]) * library.sizes[self.photos] / SIDE
        self._settings = np.array([_setting(library.maps[at], part, library.is_thing) for at, part in found])
        self._cropped = np.array([_cropped_sides(part) for part in self._areas])

    def best(self, area: Flags, sketch: Sketch, size: Size, chooser: Chooser) -> Thing:
        """The most like `area`, which covers the canvas. One that its photo crops must be cropped alike."""
        box = _box(area).scaled(size_of(area), size)
        enlargement = np.log(np.maximum(box.shape, 1) / self._sizes)
        costs = []
        for turned in (area, area[:, ::-1]):
            shape = _outline(turned)
            overlap = (self._shapes & shape).sum(axis=(1, 2)) / (self._shapes | shape).sum(axis=(1, 2))
            cropped = (self._cropped * (_cropped_sides(turned) == 0)).sum(axis=1)
            costs.append(1 - overlap + _CROPPED * np.sqrt(cropped))
        common = _SHAPE * np.ptp(enlargement, axis=1) + _BLUR * enlargement.min(axis=1).clip(0)
        common += self._astray(_setting(sketch.behind(), area, self.library.is_thing))
        best = chooser.pick(self.photos, np.min(costs, axis=0) + common, self.label)
        mirrored = bool(costs[1][best] < costs[0][best])
        return Thing(self.library.photos[self.photos[best]], self._areas[best], self.label, box, mirrored)

    def _astray(self, setting: int) -> np.ndarray:
        """What it costs to move each object there: more between air, water and land than within one."""
        costs = _ASTRAY * (self._settings != setting)
        is_water = of_kinds([Kind.WATER], self.library.classes, self.library.kinds)
        for element in (self.library.is_sky, is_water):
            costs += _OUT_OF_ELEMENT * (element[self._settings] != element[setting])
        return costs


def pinned(pins: Sequence[Pin], sketch: Mask, library: Library) -> tuple[list[Thing], Mask]:
    """The pinned things, and the sketch without the regions whose place they take."""
    things, sketch = [], sketch.copy()
    for photo, point, box in pins:
        source, area = library.pinned(Path(photo), point, _FEWEST_PIXELS)
        label = int(source.labels[area][0])
        if box is None:
            region = next(parts(np.isin(sketch, np.unique(source.labels[area]))), None)
            if region is None:
                name = library.classes[label].name
                raise ScenebrushError(f'The sketch has no "{name}" left for the object pinned from {photo}.')
            box, sketch[region] = _box(region), UNLABELLED
        if min(Box(*box).clipped(Box.whole(sketch.shape)).shape) <= 0:
            raise ScenebrushError(f"The place for the object pinned from {photo} lies outside the sketch.")
        things.append(Thing(library.own(Path(photo)), area, label, Box(*box)))
    return things, sketch


def _box(area: Flags) -> Box:
    return Box.around(area) or Box.whole(area.shape)


def _setting(labels: Mask, area: Flags, is_thing: Flags) -> int:
    """The scenery that an object stands on, swims in or flies in: what is nearest under it, or else 255."""
    scenery = ~is_thing[labels] & (labels != UNLABELLED)
    under = np.logical_or.accumulate(area, axis=0) & ~area
    near = depth_in(~area) < _FOOTING * len(area)
    for where in (under & near, under, near | area):
        if len(found := labels[where & scenery]):
            return int(np.bincount(found).argmax())
    return UNLABELLED


def _outline(area: Flags) -> Flags:
    return resize_mask(area[_box(area).slices].astype(np.uint8), _OUTLINE) > 0


def _cropped_sides(area: Flags) -> np.ndarray:
    """How much of an area's height or width lies on the left, top, right and bottom of its picture."""
    height, width = _box(area).shape
    return np.array(
        [area[:, 0].sum() / height, area[0].sum() / width, area[:, -1].sum() / height, area[-1].sum() / width]
    )
