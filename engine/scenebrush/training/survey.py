"""A first look at the data: check every mask, measure the classes, choose the working scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scenebrush.arrays import UNLABELLED, Floats, Ints, blank_mask
from scenebrush.crf.potentials import location_counts
from scenebrush.images import image_size
from scenebrush.parallel import imap
from scenebrush.progress import Progress, counted
from scenebrush.textons.scales import SCALES
from scenebrush.training.sources import Source, class_areas

_TOLERATED_BORDERS = 0.06


@dataclass(frozen=True)
class Survey:
    sources: list[Source]
    """Those with any labelled pixel."""
    areas: Ints
    """(sources, classes)."""
    locations: Floats
    pixels: int


def survey(sources: Sequence[Source], classes: int, finest: int, progress: Progress) -> Survey | None:
    """None if nothing is painted.

    The working scale is the smallest at which few of a typical class's pixels lie on a border with another
    class. It is no larger than `finest`, nor much larger than the photos.
    """

    def measure(source: Source) -> tuple[Ints, Ints, Floats, int]:
        mask = source.mask(SCALES[0])
        borders = np.zeros(classes, np.int64)
        for here, there in ((mask[1:], mask[:-1]), (mask[:, 1:], mask[:, :-1])):
            meeting = (here != there) & (here != UNLABELLED) & (there != UNLABELLED)
            borders += class_areas(here[meeting], classes) + class_areas(there[meeting], classes)
        height, width = image_size(source.photo)
        return class_areas(mask, classes), borders, location_counts(mask, classes), height * width

    kept, areas, sizes = [], [], []
    borders, locations = np.zeros(classes), location_counts(blank_mask((1, 1)), classes)
    measured = counted(imap(measure, sources), "Checking masks", len(sources), progress)
    for (own_areas, own_borders, own_locations, size), source in zip(measured, sources, strict=True):
        if own_areas.any():
            kept.append(source)
            areas.append(own_areas)
            sizes.append(size)
            borders += own_borders
            locations += own_locations
    if not kept:
        return None
    totals = np.sum(areas, axis=0)
    thinness = np.mean(borders[totals > 0] / totals[totals > 0])
    allowed = [SCALES[0], *(scale for scale in SCALES if scale <= min(finest, 1.25 * np.median(sizes)))]
    fine_enough = (scale for scale in allowed if thinness * (SCALES[0] / scale) ** 0.5 <= _TOLERATED_BORDERS)
    return Survey(kept, np.array(areas), locations, next(fine_enough, allowed[-1]))
