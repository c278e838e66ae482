"""Effects that read a pixel's neighbours. They read only the target, so nothing else bleeds into it."""

from math import ceil

import cv2
import numpy as np

from scenebrush.arrays import Box, Floats
from scenebrush.edits.fields import Field, blurred, spread, weighted_means
from scenebrush.edits.layers import PURE, Change, Layer
from scenebrush.edits.light import mixed, roots
from scenebrush.parallel import in_parts, kernel

WIDEST_BLUR = 0.03
"""The radius, as a share of the long side."""
LARGEST_BLOCK = 0.25
"""As a share of the object's size."""
CLARITY = 0.008
"""The sigma of the surroundings that local contrast is measured against, as a share of the long side."""

_DISC_CELLS = 3.5  # A wider disc is drawn on a coarser grid, with a radius of one to two times this.
_TRUSTED = PURE + np.linspace(0, 1e-3, 256, dtype=np.float32)


def blur(layer: Layer, amount: float, highlights: float) -> Change:
    """A lens's disc. Lights were brighter than the sensor could record, so near-white counts for more."""
    radius = amount / 100 * WIDEST_BLUR * layer.long_side
    step = max(1, int(radius / _DISC_CELLS))
    sums = weighted_means(layer.light, layer.opacity, _TRUSTED, step)
    discs = np.empty_like(sums)
    margin = ceil(radius / step) + 1
    padded = np.pad(sums, [(margin, margin), (margin, margin), (0, 0)], "symmetric")
    heights = np.sqrt(np.maximum((radius / step + 0.5) ** 2 - np.arange(margin) ** 2, 0)) - 0.5
    shares = np.clip(radius / step + 1 - np.arange(margin), 0, 1)
    boost = np.float32(highlights / 25)
    in_parts(lambda a, b: _stress_lights(padded[a:b], boost), len(padded))
    disc = np.maximum(heights, 0).astype(np.float32), shares.astype(np.float32)
    in_parts(lambda start, stop: _sum_discs(padded, *disc, discs, start, stop), len(discs))
    field = Field(discs, step)
    return lambda light, part: _divided(field.over(part), light, np.float32(min(radius, 1)))


def sharpen(layer: Layer, amount: float, radius: float) -> Change:
    """An unsharp mask on lightness. Faint noise is spared, and strong edges get no bright rim."""
    sigma = radius * layer.frame.scale
    gain = amount / 100 * min(1, sigma / 0.6) ** 2  # What is left of a finer effect once it is shrunk
    sigma = max(sigma, 0.6)
    lightness, whole = roots(layer.space.luminance(layer.light)), Box.whole(layer.frame.size)

    def change(light: Floats, part: Box) -> Floats:
        around = part.grown(ceil(4 * sigma) + 1).clipped(whole)
        inner = part.moved(-around.left, -around.top).slices
        weights = np.asarray(cv2.LUT(layer.opacity[around.slices], _TRUSTED)) + np.float32(1e-6)
        base = blurred(lightness[around.slices] * weights, sigma)[inner] / blurred(weights, sigma)[inner]
        return _accentuated(light, layer.space.weights, base, np.float32(gain * 1.5), 0.004, 0.08)

    return change


def clarity(layer: Layer, amount: float) -> Change:
    sigma = CLARITY * layer.long_side
    step = max(1, int(sigma / 2))
    sums = weighted_means(layer.light, layer.opacity, _TRUSTED, step)
    sums = mixed(sums, np.array([[*layer.space.weights, 0], [0, 0, 0, 1]]))
    sums[..., 0] = np.sqrt(np.maximum(sums[..., 0] * sums[..., 1], 0))
    base, gain = Field(spread(blurred(sums, sigma / step), 100), step), amount / (100 if amount > 0 else 130)
    return lambda light, part: _accentuated(
        light, layer.space.weights, base.over(part)[..., 0], np.float32(gain), 0.0, 0.2
    )


def pixelate(layer: Layer, size: float) -> Change:
    """Blocks go by the size of the object, so that a large face is hidden as well as a small one."""
    side = max(2, round(size / 100 * LARGEST_BLOCK * layer.matte.object_size))
    whole = Box.whole(layer.frame.size)
    rows, columns = (
        (places // side).astype(np.intp) for places in (layer.frame.rows(whole), layer.frame.columns(whole))
    )
    rows, columns = rows - rows[0], columns - columns[0]
    means = _block_means(layer.light, layer.opacity, rows, columns)
    return lambda light, part: means[rows[part.slices[0]]].take(columns[part.slices[1]], axis=1)


@kernel
def _stress_lights(sums: Floats, boost: np.float32) -> None:
    """By weight rather than by brightness, so that a white wall or sky stays as it is."""
    for y in range(sums.shape[0]):
        for x in range(sums.shape[1]):
            level = max(sums[y, x, 0], sums[y, x, 1], sums[y, x, 2]) / (sums[y, x, 3] + np.float32(1e-12))
            level = min(level, np.float32(1)) ** 2
            gain = np.float32(1) + boost * level * level
            for c in range(4):
                sums[y, x, c] *= gain


@kernel
def _sum_discs(padded: Floats, heights: Floats, shares: Floats, discs: Floats, start: int, stop: int) -> None:
    """A disc is a row of columns. From the rim inwards they only grow, so each builds on the last.

    The column that is `dx` from the middle reaches `heights[dx]` up and down, and counts `shares[dx]`.
    """
    margin, count = len(heights), discs.shape[1] * 4
    rows = padded.reshape(len(padded), -1)
    run, column = np.empty(rows.shape[1], np.float32), np.empty(rows.shape[1], np.float32)
    for y in range(start, stop):
        total, middle, height = discs[y].reshape(-1), y + margin, 0
        total[:] = 0
        for i in range(len(run)):
            run[i] = rows[middle, i]
        for dx in range(margin - 1, -1, -1):
            while height + 1 <= heights[dx]:
                height += 1
                above, below = rows[middle - height], rows[middle + height]
                for i in range(len(run)):
                    run[i] += above[i] + below[i]
            above, below = rows[middle - height - 1], rows[middle + height + 1]
            tip, share = np.float32(heights[dx] - height), shares[dx] if dx else np.float32(0.5)
            for i in range(len(run)):
                column[i] = share * (run[i] + tip * (above[i] + below[i]))
            left, right = column[4 * (margin - dx) :], column[4 * (margin + dx) :]
            for i in range(count):
                total[i] += left[i] + right[i]


@kernel
def _divided(sums: Floats, sharp: Floats, strength: np.float32) -> Floats:
    result, tiny = np.empty_like(sharp), np.float32(1e-9)
    for y in range(sums.shape[0]):
        for x in range(sums.shape[1]):
            share = np.float32(1) / (sums[y, x, 3] + tiny)
            for c in range(3):
                soft = (sums[y, x, c] + tiny * sharp[y, x, c]) * share
                result[y, x, c] = sharp[y, x, c] + strength * (soft - sharp[y, x, c])
    return result


@kernel
def _accentuated(
    light: Floats, weights: Floats, base: Floats, gain: np.float32, noise: float, limit: float
) -> Floats:
    """Add `gain` times the difference of lightness from `base`, less near `noise` and beyond `limit`."""
    result, one, tiny = np.empty_like(light), np.float32(1), np.float32(1e-6)
    floor, easing = np.float32(noise * noise) + tiny * tiny, np.float32(1 / limit)
    for y in range(light.shape[0]):
        for x in range(light.shape[1]):
            grey = weights[0] * light[y, x, 0] + weights[1] * light[y, x, 1] + weights[2] * light[y, x, 2]
            old = np.sqrt(max(grey, tiny))
            detail = old - base[y, x]
            step = (
                gain * detail * detail * detail / ((detail * detail + floor) * (one + easing * abs(detail)))
            )
            room = max(one - old if step > 0 else old, tiny)
            ratio = one + step * room / ((room + np.float32(0.7) * abs(step)) * old)
            for c in range(3):
                result[y, x, c] = light[y, x, c] * ratio * ratio
    return result


@kernel
def _block_means(light: Floats, opacity: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> Floats:
    sums = np.zeros((rows[-1] + 1, columns[-1] + 1, 4))
    for y in range(len(rows)):
        for x in range(len(columns)):
            if opacity[y, x]:
                for c in range(3):
                    sums[rows[y], columns[x], c] += light[y, x, c]
                sums[rows[y], columns[x], 3] += 1
    return (sums[..., :3] / np.maximum(sums[..., 3:], 1)).astype(np.float32)
