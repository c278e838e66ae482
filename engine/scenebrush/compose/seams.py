"""Deciding by graph cuts which photo of a collage shows where."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Floats, Mask
from scenebrush.compose.blending import in_floats
from scenebrush.compose.layout import Tile
from scenebrush.crf.expansion import FORBIDDEN, Edges, cut
from scenebrush.distances import depth_in
from scenebrush.edits.fields import blurred, ramp
from scenebrush.scaling import Size

_INTEREST, _ASTRAY, _RIM = 0.004, 0.02, 0.08
_LENGTH = 0.06  # what a perfect seam costs


@dataclass(frozen=True, eq=False)
class Sheet:
    """A tile drawn on the coarse grid on which seams are found. Its arrays cover `box`."""

    box: Box
    colours: Floats
    whole: Flags
    inside: Floats
    """Rises from 0 at the photo's edge to 1, except where that is the canvas's edge."""
    costs: Floats
    """Of showing each pixel."""

    @classmethod
    def of(cls, tile: Tile, grid: Size, margin: int) -> Self:
        subject, place, cell = tile.subject, tile.place, tile.cell.box(grid)
        box = cell.grown(3 * margin).clipped(place.box(grid))

        def depths(area: Box) -> tuple[Floats, Floats]:
            flags = np.zeros(grid, np.bool_)
            flags[area.slices] = True
            return depth_in(flags)[box.slices], depth_in(~flags)[box.slices]

        inside, astray = ramp(depths(box)[0], 0, 1.2 * margin), depths(cell)[1] / margin
        whole = place.drawn(subject.whole.astype(np.uint8), grid, box, exact=True).astype(bool)
        interest = place.drawn(subject.interest, grid, box)
        costs = _ASTRAY * astray**2 / 4 + _RIM * (1 - inside) - _INTEREST * interest
        costs[whole] = -FORBIDDEN / np.where(astray[whole] > 0, 1000, 10)
        return cls(box, in_floats(place.drawn(subject.image, grid, box)), whole, inside, costs)


def owners_of(sheets: Sequence[Sheet], grid: Size) -> tuple[Mask, Floats]:
    """Each pixel's sheet, or 255 where there is none, and its colour.

    Seams are cheap where the photos look alike, so that sky joins sky.
    """
    owners, paid = np.full(grid, UNLABELLED, np.uint8), np.full(grid, FORBIDDEN, np.float32)
    colours = np.zeros((*grid, 3), np.float32)

    def give(index: int, taking: Flags) -> None:
        sheet, near = sheets[index], sheets[index].box.slices
        owners[near][taking], paid[near][taking] = index, sheet.costs[taking]
        colours[near][taking] = sheet.colours[taking]

    for index, sheet in enumerate(sheets):
        give(index, sheet.costs < paid[sheet.box.slices])
    for index, sheet in 2 * list(enumerate(sheets)):
        near = sheet.box.slices
        unlike = _disagreement(sheets, index, owners[near])
        edges = Edges(*(_LENGTH + unlike + np.roll(unlike, -1, axis) for axis in (1, 0)))
        give(index, cut(sheet.costs - paid[near], edges, owners[near].copy(), index, owners[near] != index))
    return owners, colours


def _disagreement(sheets: Sequence[Sheet], index: int, owners: Mask) -> Floats:
    """How far a sheet's colours are from those of the nearest other one, which would be across the seam."""
    sheet = sheets[index]
    unlike, nearest = np.ones(owners.shape, np.float32), np.full(owners.shape, np.inf, np.float32)
    for other in np.setdiff1d(owners, [index]):
        common = sheets[other].box.clipped(sheet.box)
        ours, theirs = (common.moved(-each.box.left, -each.box.top).slices for each in (sheet, sheets[other]))
        distance = depth_in(owners != other)[ours]
        difference = blurred(np.linalg.norm(sheet.colours[ours] - sheets[other].colours[theirs], axis=2), 1.5)
        np.copyto(unlike[ours], difference, where=distance < nearest[ours])
        np.minimum(nearest[ours], distance, out=nearest[ours])
    return unlike
