"""Arranging a collage: the canvas is divided into cells in many ways, and the best fit is kept.

Lengths are in units of the canvas's height, and rectangles are arrays of (corner, x or y).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scenebrush.arrays import Box
from scenebrush.compose.blending import Place
from scenebrush.compose.interest import Subject

_TRIES = 1500
_AREAS = 3.0  # the largest cell's, against the smallest's
_OVERLAP = 0.13  # how far a photo reaches beyond its cell, as a share of a typical cell's side
_CLOSEST = 1.5  # the most that a photo is enlarged beyond what covers its cell
_GAP, _LOW_SKY, _SLIVER = 12.0, 6.0, 0.3


class Tile(NamedTuple):
    subject: Subject
    place: Place
    cell: Place
    """The part of the canvas that is meant for it. Its whole objects lie inside."""


class _Shapes(NamedTuple):
    """Of every subject, in its own pixels."""

    sizes: np.ndarray
    focus: np.ndarray
    whole: np.ndarray
    has_whole: np.ndarray
    sky_share: np.ndarray


def overlap(aspect: float, count: int) -> float:
    return _OVERLAP * np.sqrt(aspect / count)


def arrange(subjects: Sequence[Subject], aspect: float, rng: np.random.Generator) -> list[Tile]:
    from scipy.optimize import linear_sum_assignment

    wholes = [Box.around(each.whole) for each in subjects]
    shapes = _Shapes(
        np.array([each.sky.shape[::-1] for each in subjects], float),
        np.reshape([each.focus() for each in subjects], (-1, 2, 2)),
        np.reshape([box or Box(0, 0, 1, 1) for box in wholes], (-1, 2, 2)),
        np.array([[box is not None] for box in wholes]),
        np.array([each.sky.mean() for each in subjects]),
    )
    canvas, least, tiles = np.array([aspect, 1]), np.inf, []
    whims = rng.uniform(0, 0.15, (len(subjects),) * 2)
    kept = np.zeros((3, len(subjects)))
    for attempt in range(_TRIES):
        genes = rng.random(kept.shape)
        if attempt > _TRIES // 3:  # From here on, the best division so far is varied.
            genes = (kept + (genes - 0.5) * rng.random() * (rng.random(kept.shape) < 3 / len(subjects))).clip(
                0, 1
            )
        cells = np.array(_divided(np.array([[0, 0], canvas]), genes))
        corners, sizes, costs = _fitted(cells[:, None], shapes, canvas)
        pairs = linear_sum_assignment(costs + whims)
        if (total := (costs + whims)[pairs].sum()) < least:
            least, kept = total, genes
            tiles = [
                Tile(
                    subjects[photo],
                    Place(*corners[cell, photo] / canvas, *sizes[cell, photo] / canvas),
                    Place(*cells[cell, 0] / canvas, *(cells[cell, 1] - cells[cell, 0]) / canvas),
                )
                for cell, photo in zip(*pairs, strict=True)
            ]
    return tiles


def _divided(rectangle: np.ndarray, genes: np.ndarray) -> list[np.ndarray]:
    """Cells, by cutting mostly across the longer side. `genes`, (3, cells) from 0 to 1, say how."""
    areas, shares, leanings = _AREAS ** genes[0], 0.3 + 0.4 * genes[1], 0.8 + 1.8 * genes[2]
    if len(areas) == 1:
        return [rectangle]
    extent, middle = rectangle[1] - rectangle[0], len(areas) // 2
    axis = int(extent[0] / extent[1] < leanings[middle])
    count = min(max(round(len(areas) * shares[middle]), 1), len(areas) - 1)
    first, second = rectangle.copy(), rectangle.copy()
    first[1, axis] = second[0, axis] = rectangle[0, axis] + extent[axis] * areas[:count].sum() / areas.sum()
    return _divided(first, genes[:, :count]) + _divided(second, genes[:, count:])


def _fitted(cells: np.ndarray, shapes: _Shapes, canvas: np.ndarray) -> tuple[np.ndarray, ...]:
    """For every photo in every cell: its top left corner, its size, and how badly it fits."""
    low, high = cells[..., 0, :], cells[..., 1, :]
    margin = overlap(canvas[0], len(cells))
    outer_low, outer_high = np.maximum(low - margin, 0), np.minimum(high + margin, canvas)

    def fitting(boxes: np.ndarray) -> np.ndarray:
        return ((high - low) / (boxes[:, 1] - boxes[:, 0])).min(axis=-1, keepdims=True)

    cover = ((outer_high - outer_low) / shapes.sizes).max(axis=-1, keepdims=True)
    scale = np.clip(0.8 * fitting(shapes.focus), cover, _CLOSEST * cover)
    scale = np.where(shapes.has_whole, np.minimum(scale, fitting(shapes.whole)), scale)
    sizes = scale * shapes.sizes
    corners = (low + high) / 2 - scale * shapes.focus.mean(axis=1)
    skyless = low[..., 1] - scale[..., 0] * shapes.focus[:, 0, 1]
    corners[..., 1] = np.where(low[..., 1] > 0, np.minimum(corners[..., 1], skyless), corners[..., 1])
    flush = outer_high - sizes
    corners = np.clip(corners, np.minimum(flush, outer_low), np.maximum(flush, outer_low))
    inside = np.clip(corners, low - scale * shapes.whole[:, 0], high - scale * shapes.whole[:, 1])
    corners = np.where(shapes.has_whole, inside, corners)

    def share(
        start: np.ndarray, stop: np.ndarray, within_start: np.ndarray, within_stop: np.ndarray
    ) -> np.ndarray:
        common = (np.minimum(stop, within_stop) - np.maximum(start, within_start)).clip(0)
        return (common / (stop - start)).prod(axis=-1)

    gap = (
        2
        - share(low, high, corners, corners + sizes)
        - share(outer_low, outer_high, corners, corners + sizes)
    )
    lost = 1 - share(corners + scale * shapes.focus[:, 0], corners + scale * shapes.focus[:, 1], low, high)
    sliver = np.log((high - low)[..., 0] / (high - low)[..., 1] / 1.2) ** 2
    low_sky = shapes.sky_share * (low[..., 1] + 0.3 * (low[..., 1] > 0))
    return corners, sizes, _GAP / 2 * gap + lost + _SLIVER * sliver + _LOW_SKY * low_sky
