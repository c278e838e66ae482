"""Texture-layout filters on integral images.

A *plane* holds a byte for each cell: one texton's count, or a raw measurement. A
*filter* is a row (plane, top, left, bottom, right). Its response at a cell is the plane's mean over that
rectangle, offset from the cell and clipped to the image; it is 0 if nothing is left.
"""

import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import Flags, Floats, Ints
from scenebrush.parallel import kernel

Planes = NDArray[np.uint8]
"""(planes, rows, columns)."""
Filters = NDArray[np.int32]
Integrals = NDArray[np.int32]

BINS = 16
SPAN = 1 << 20
"""A filter that reaches this far up and down covers the whole height, and answers alike all down a column."""


def random_filters(count: int, planes: int, reach: int, local: bool, rng: np.random.Generator) -> Filters:
    """Filters with both corners anywhere within `reach` cells.

    With `local`, each filter's own reach is drawn first, on a log scale, so most are small and near.
    """
    reaches = (reach + 1.0) ** rng.uniform(-0.1, 1, count) if local else np.full(count, reach)
    reaches = reaches.astype(np.int64)
    corners = np.sort(rng.integers(-reaches, reaches + 1, (2, 2, count)), axis=0)
    return np.column_stack(
        [np.sort(rng.integers(planes, size=count)), *corners[0], *(corners[1] + 1)]
    ).astype(np.int32)


def spanning(filters: Filters, axis: int) -> Filters:
    """Separable filters: these, stretched over the image's whole height (`axis` 0) or width (1)."""
    stretched = filters.copy()
    stretched[..., 1 + axis], stretched[..., 3 + axis] = -SPAN, SPAN
    return stretched


def spans(filters: Filters, axis: int) -> Flags:
    """Which of the trees, (trees, depth, 5), ask nothing but separable filters of that axis."""
    return np.asarray((filters == spanning(filters, axis)).all(axis=(1, 2)))


@kernel
def integrate(planes: Planes, margin: int) -> Integrals:
    """Sums above and left of each cell corner, with the outer columns repeated `margin` times each side."""
    count, rows, columns = planes.shape
    integrals = np.empty((count, rows + 1, columns + 1 + 2 * margin), np.int32)
    along = np.zeros(columns + 1 + 2 * margin, np.int32)
    for plane in range(count):
        integrals[plane, 0] = 0
        for y in range(rows):
            source, target = planes[plane, y], along[margin + 1 :]
            total = np.int32(0)
            for x in range(columns):
                total += source[x]
                target[x] = total
            target[columns:] = total
            above, here = integrals[plane, y], integrals[plane, y + 1]
            for x in range(len(along)):
                here[x] = above[x] + along[x]
    return integrals


@kernel
def respond(integrals: Integrals, filters: Filters, ys: Ints, xs: Ints) -> Floats:
    """Each filter's response at each of the cells, (filters, cells). The integrals have no margin."""
    rows, columns = np.int32(integrals.shape[1] - 1), np.int32(integrals.shape[2] - 1)
    found = np.empty((len(filters), len(ys)), np.float32)
    zero = np.int32(0)
    for f in range(len(filters)):
        plane, up, back, down, forth = filters[f]
        sums, row = integrals[plane].reshape(-1), found[f]
        for i in range(len(ys)):
            top, bottom = (
                min(max(np.int32(ys[i] + up), zero), rows),
                min(max(np.int32(ys[i] + down), zero), rows),
            )
            left = min(max(np.int32(xs[i] + back), zero), columns)
            right = min(max(np.int32(xs[i] + forth), zero), columns)
            upper, lower = top * (columns + 1), bottom * (columns + 1)
            total = sums[np.uint32(lower + right)] - sums[np.uint32(lower + left)]
            total -= sums[np.uint32(upper + right)] - sums[np.uint32(upper + left)]
            area = np.maximum(np.int32((bottom - top) * (right - left)), np.int32(1))
            row[i] = np.float32(np.int32(total)) / np.float32(area)
    return found


def choose_thresholds(found: Floats) -> Floats:
    """For each filter `BINS - 1` rising thresholds: quantiles of its responses above the least."""
    ordered = np.sort(found, axis=1)
    floor = (ordered == ordered[:, :1]).sum(axis=1, keepdims=True) - 1
    ranks = floor + (found.shape[1] - 1 - floor) * np.arange(BINS - 1) // (BINS - 1)
    ranks[:, 0] = np.maximum(floor[:, 0], found.shape[1] // 64)
    # Just above the responses themselves, so that rounding cannot decide a comparison.
    return np.sort(np.take_along_axis(ordered, ranks, axis=1)) * np.float32(1.00001) + np.float32(1e-5)


@kernel
def to_bins(found: Floats, thresholds: Floats, bins: NDArray[np.uint8], start: int) -> None:
    """Write how many thresholds each response exceeds to `bins`, from column `start` on."""
    for f in range(len(found)):
        source, target, limits = found[f], bins[f, start:], thresholds[f].copy()
        for i in range(len(source)):
            passed = np.int32(0)
            for t in range(BINS - 1):
                passed += np.int32(source[i] > limits[t])
            target[i] = passed
