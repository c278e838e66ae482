"""A photo with its labels."""

from collections.abc import Callable, Container
from functools import cached_property, lru_cache
from math import ceil, sqrt
from pathlib import Path

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Floats, Mask
from scenebrush.datasets import ClassList
from scenebrush.edits.fields import cells_under
from scenebrush.edits.kinds import Kinds, kind_of
from scenebrush.edits.light import Space, averaged
from scenebrush.edits.recipe import Target
from scenebrush.edits.selection import having, labelled_region
from scenebrush.images import Photo, read_photo
from scenebrush.projects import Kind
from scenebrush.stamps import Stamp, stamp

_OVERVIEW_PIXELS = 700_000


def read_as_it_is(path: Path) -> Photo:
    """The same object for as long as the file is the same."""
    return _last_read(path, stamp(path))


@lru_cache(1)
def _last_read(path: Path, _: Stamp) -> Photo:
    return read_photo(path)


class Scene:
    """Borders are studied on an overview, which has a cell for each square of `step` pixels a side."""

    def __init__(
        self,
        photo: Photo,
        space: Space,
        labels: Mask,
        classes: ClassList,
        kinds: Kinds,
        read_other: Callable[[Path], Photo] = read_as_it_is,
    ) -> None:
        self.read_other = read_other
        self.photo, self.space, self.labels, self.classes, self.kinds = photo, space, labels, classes, kinds
        self.box = Box.whole(labels.shape)
        self.long_side = max(labels.shape)
        self.step = ceil(sqrt(labels.size / _OVERVIEW_PIXELS))

    @cached_property
    def overview(self) -> Floats:
        return self.space.decoded(self.photo.pixels, self.step)

    @cached_property
    def coarse_labels(self) -> Mask:
        rows, columns = (
            np.minimum(np.arange(cells) * self.step + self.step // 2, pixels - 1)
            for cells, pixels in zip(cells_under(self.box, self.step).shape, self.box.shape, strict=True)
        )
        return self.labels[rows][:, columns]

    def light(self, box: Box) -> Floats:
        return self.space.decoded(self.photo.pixels[box.slices])

    def region(self, target: Target) -> Flags:
        """The target's classes or object, before inverting and touching up."""
        return labelled_region(target, self.labels, target.ids(self.classes, self.kinds))

    def ids_of(self, kinds: Container[Kind]) -> list[int]:
        return [id_ for id_, each in enumerate(self.classes) if kind_of(each, self.kinds) in kinds]

    def cells_of(self, kinds: Container[Kind]) -> Flags:
        return having(self.coarse_labels, self.ids_of(kinds))

    def unlabelled_cells(self) -> Flags:
        return self.coarse_labels == UNLABELLED

    def coverage(self, area: Mask) -> Mask:
        """The mean of `area` in each cell."""
        if self.step == 1:
            return area
        below, beside = (-pixels % self.step for pixels in area.shape)
        padded = (
            cv2.copyMakeBorder(area, 0, below, 0, beside, cv2.BORDER_REPLICATE) if below or beside else area
        )
        return averaged(padded, cells_under(self.box, self.step).shape)
