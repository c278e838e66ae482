"""Smooth fields: values that are worked out on a coarse grid and read at any pixel."""

from typing import NamedTuple

import cv2
import numpy as np

from scenebrush.arrays import Box, Flags, Floats, Mask
from scenebrush.parallel import in_parts, kernel


class Field(NamedTuple):
    values: Floats
    """(h, w, channels), a cell for each square of `step` pixels a side."""
    step: int

    def over(self, box: Box) -> Floats:
        """Bilinear values at the pixels of `box`. Not to be changed."""
        values = self.values
        if self.step > 1:
            cells = cells_under(box, self.step).grown(1).clipped(Box.whole(values.shape))
            values = np.asarray(
                cv2.resize(values[cells.slices], None, fx=self.step, fy=self.step), np.float32
            )
            box = box.moved(-cells.left * self.step, -cells.top * self.step)
        return np.ascontiguousarray(
            np.atleast_3d(values)[box.slices]
        )  # Kernels compile anew for each layout.


def cells_under(box: Box, step: int) -> Box:
    return Box(box.left // step, box.top // step, -(-box.right // step), -(-box.bottom // step))


def weighted_means(light: Floats, matte: Mask, weights: Floats, step: int, stride: int = 1) -> Floats:
    """For each cell, the mean of light times weight, and of the weight, (h, w, 4).

    `weights` has one for each value of `matte`. Only every `stride`th row of a cell is read.
    """
    means = np.empty((*cells_under(Box.whole(matte.shape), step).shape, 4), np.float32)
    in_parts(lambda start, stop: _sum(light, matte, weights, step, stride, means, start, stop), len(means))
    return means


def weighted(values: Floats, weight: Floats | Flags) -> Floats:
    """Values times their weight, with the weight as a last channel."""
    sums = np.empty((*weight.shape, values.shape[2] + 1), np.float32)
    _weigh(np.ascontiguousarray(values, np.float32), weight.astype(np.float32), sums)
    return sums


def spread(sums: Floats, trust: float = 4) -> Floats:
    """The values of `weighted` sums, carried smoothly into the places that have little weight (push-pull).

    A cell keeps its own value once its weight reaches 1 / `trust`.
    """
    height, width, channels = sums.shape
    values = np.zeros((height, width, channels - 1), np.float32)
    if height > 2 or width > 2:
        coarse = spread(np.asarray(cv2.pyrDown(sums), np.float32), 1.5 * trust)
        values = np.asarray(cv2.pyrUp(coarse, dstsize=(width, height)), np.float32).reshape(values.shape)
    elif sums[..., -1].any():
        values[:] = sums[..., :-1].sum((0, 1)) / sums[..., -1].sum()
    _overlay(sums, np.float32(trust), values)
    return values


def blurred(values: np.ndarray, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(values.astype(np.float32, copy=False), (0, 0), sigma), np.float32)


def ramp(values: np.ndarray, zero: float, one: float) -> Floats:
    """Runs smoothly from 0 to 1 as the values go from `zero` to `one`."""
    t = ((values - np.float32(zero)) * np.float32(1 / (one - zero))).clip(0, 1).astype(np.float32, copy=False)
    return t * t * (3 - 2 * t)


@kernel
def _sum(
    light: Floats, matte: Mask, weights: Floats, step: int, stride: int, means: Floats, start: int, stop: int
) -> None:
    height, width = matte.shape
    totals = np.empty((width, 4), np.float32)
    for row in range(start, stop):
        totals[:] = 0
        ys = range(row * step, min(row * step + step, height), stride)
        for y in ys:
            colours, levels = light[y], matte[y]
            for x in range(width):
                weight = weights[levels[x]]
                totals[x, 0] += weight * colours[x, 0]
                totals[x, 1] += weight * colours[x, 1]
                totals[x, 2] += weight * colours[x, 2]
                totals[x, 3] += weight
        for column in range(means.shape[1]):
            cell = totals[column * step : column * step + step]
            red = green = blue = total = np.float32(0)
            for x in range(len(cell)):
                red, green, blue, total = (
                    red + cell[x, 0],
                    green + cell[x, 1],
                    blue + cell[x, 2],
                    total + cell[x, 3],
                )
            share = np.float32(1) / np.float32(len(cell) * len(ys))
            means[row, column, 0], means[row, column, 1] = red * share, green * share
            means[row, column, 2], means[row, column, 3] = blue * share, total * share


@kernel
def _weigh(values: Floats, weight: Floats, sums: Floats) -> None:
    for y in range(values.shape[0]):
        for x in range(values.shape[1]):
            for c in range(values.shape[2]):
                sums[y, x, c] = values[y, x, c] * weight[y, x]
            sums[y, x, values.shape[2]] = weight[y, x]


@kernel
def _overlay(sums: Floats, trust: np.float32, values: Floats) -> None:
    channels = values.shape[2]
    for y in range(values.shape[0]):
        for x in range(values.shape[1]):
            weight = sums[y, x, channels]
            if weight > 0:
                own = min(weight * trust, np.float32(1))
                for c in range(channels):
                    values[y, x, c] += own * (sums[y, x, c] / weight - values[y, x, c])
