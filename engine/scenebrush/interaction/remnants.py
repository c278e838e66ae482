"""Clearing what a correction leaves of a thing: slivers of its old class, or the spill round an outline.

The constants were chosen with `benchmarks/own_classes.py --tune`, on training photos.
"""

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Mask, put
from scenebrush.evidence import FREE, HELD
from scenebrush.interaction.correction import JUST_TAKEN, Correction, Layers
from scenebrush.interaction.geodesic import depths
from scenebrush.interaction.site import cell_of
from scenebrush.scaling import resize_mask, resize_strokes, size_within

_PIXELS = 60_000
_MARGIN = 0.4  # as a share of the region's longer side; what reaches further is a thing of its own
MOST_LEFT, LARGEST_SPILL = 3.0, 1.0  # as shares of the region's area
THICKEST_SLIVER = 0.3  # as a share of the region's thickness


def clear_remnants(correction: Correction, replaced: int, taken: Box, layers: Layers) -> Box:
    """Relabel the remnants of `replaced` round the pixels `JUST_TAKEN` in `taken`. Returns where."""
    labels, evidence, photo = layers.labels, layers.evidence, Box.whole(layers.labels.shape)
    box = taken.grown(round(_MARGIN * max(taken.shape)) + 4).clipped(photo)
    size = size_within(_PIXELS, box.shape)
    grid, region = (
        resize_mask(labels[box.slices], size),
        resize_mask(evidence.held[box.slices], size) == JUST_TAKEN,
    )
    left = (grid == replaced) & ~region
    count, parts, stats, _ = cv2.connectedComponentsWithStats(left.view(np.uint8))
    touching = np.bincount(parts[_grown(region) & left], minlength=count) > 0
    spared = np.bincount(parts[_spared(correction, layers, box, size) & left], minlength=count) > 0
    shares = stats[:, cv2.CC_STAT_AREA] / max(np.count_nonzero(region), 1)
    tightens = replaced == correction.label
    # A thing that was cut out of a far larger area has none: the gap between an arm and a body is still sky.
    if not tightens and shares[touching].sum() > MOST_LEFT:
        return taken
    if tightens:
        spared |= shares > LARGEST_SPILL
    else:
        spared[parts[depths(left) > max(THICKEST_SLIVER * depths(region).max(), 1.5)]] = True
    dropped = (touching & ~spared)[parts]
    if not dropped.any():
        return taken
    heirs = ~left & ~(correction.is_outline & (grid == correction.label))
    zone = _grown(dropped | region) & ~(left & ~dropped)
    cells = Box.around(zone) or Box.whole(size)
    area = cells.scaled(size, box.shape).moved(box.left, box.top)
    new, within = (
        resize_mask(each[cells.slices], area.shape) for each in (_nearest(grid, heirs), zone.view(np.uint8))
    )
    where = (
        within.view(np.bool_) & (labels[area.slices] == replaced) & (evidence.held[area.slices] != JUST_TAKEN)
    )
    _relabel(correction, layers, area, new, where)
    return taken.joined(area)


def _spared(correction: Correction, layers: Layers, box: Box, size: tuple[int, int]) -> Flags:
    """Where a part meets the user's own word, or runs out of `box`."""
    spared = np.zeros(size, np.bool_)
    if not correction.through_paint:
        spared |= resize_strokes(layers.evidence.strokes[box.slices], size) != UNLABELLED
    for click in layers.evidence.clicks:
        if box.holds(click.x, click.y):
            spared[cell_of(click.x, click.y, box, size)] = True
    edges = spared[:, 0], spared[0], spared[:, -1], spared[-1]
    for edge, side, photo_side in zip(edges, box, Box.whole(layers.labels.shape), strict=True):
        edge[:] |= side != photo_side
    return spared


def _relabel(correction: Correction, layers: Layers, area: Box, new: Mask, where: Flags) -> None:
    evidence = layers.evidence
    base, strokes = evidence.base[area.slices], evidence.strokes[area.slices]
    if not correction.through_paint:
        where &= strokes == UNLABELLED
    if not correction.through_base:
        where &= base == UNLABELLED
    for click in evidence.clicks:
        if area.holds(click.x, click.y):
            where[click.y - area.top, click.x - area.left] = False
    put(layers.labels[area.slices], new, where)
    put(base, new, where & ((base != UNLABELLED) | evidence.finished))
    put(strokes, UNLABELLED, where)
    put(evidence.held[area.slices], FREE if correction.is_outline else HELD, where)


def _nearest(grid: Mask, heirs: Flags) -> Mask:
    """For each cell, the label of the nearest of `heirs`."""
    if not heirs.any():
        return np.full_like(grid, UNLABELLED)
    _, nearest = cv2.distanceTransformWithLabels(
        (~heirs).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return grid[heirs][np.asarray(nearest, np.int32) - 1]


def _grown(flags: Flags) -> Flags:
    return cv2.dilate(flags.view(np.uint8), np.ones((5, 5), np.uint8)).view(np.bool_)
