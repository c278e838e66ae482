"""Connected regions, and the parts that kinds of class play in a picture."""

from collections.abc import Collection, Iterator

import cv2
import numpy as np

from scenebrush.arrays import Flags
from scenebrush.datasets import ClassList
from scenebrush.edits.kinds import Kinds, kind_of
from scenebrush.projects import Kind

BEINGS = (Kind.PERSON, Kind.FACE, Kind.ANIMAL)
THINGS = (*BEINGS, Kind.OBJECT)


def of_kinds(wanted: Collection[Kind], classes: ClassList, kinds: Kinds | None) -> Flags:
    """A table of 256: whether an id is a class of a wanted kind."""
    table = np.zeros(256, np.bool_)
    table[: len(classes)] = [kind_of(each, kinds) in wanted for each in classes]
    return table


def parts(region: Flags, least: float = 0) -> Iterator[Flags]:
    """The connected parts that cover at least the share `least` of the array, largest first."""
    _, numbers, stats, _ = cv2.connectedComponentsWithStats(region.astype(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    return (numbers == at + 1 for at in np.argsort(-areas, kind="stable") if areas[at] >= least * region.size)


def union(regions: Iterator[Flags], shape: tuple[int, ...]) -> Flags:
    whole = np.zeros(shape, np.bool_)
    for region in regions:
        whole |= region
    return whole
