"""Descriptors of local appearance: one vector for every `STRIDE` x `STRIDE` pixels, one kind a channel."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from scenebrush.arrays import Floats, Image
from scenebrush.lab import to_lab
from scenebrush.parallel import kernel

STRIDE = 4
ORIENTATIONS = 8


class Appearance:
    """What the descriptors of one image share. Its sides are multiples of `STRIDE`."""

    def __init__(self, image: Image) -> None:
        self.lab = to_lab(image)
        self.half = shrink(self.lab, 2)
        self.lightness = np.ascontiguousarray(self.lab[..., 0])
        self.orientations = _orientations(blur(self.lightness, 0.5))
        """Gradient strength by direction, at half size."""


def blur(pixels: Floats, sigma: float) -> Floats:
    side = 2 * round(3 * sigma) + 1
    return np.asarray(
        cv2.GaussianBlur(pixels, (side, side), sigma, borderType=cv2.BORDER_REFLECT), np.float32
    )


def shrink(pixels: Floats, factor: int) -> Floats:
    """The mean of each `factor` x `factor` block."""
    if factor == 1:
        return pixels
    size = pixels.shape[1] // factor, pixels.shape[0] // factor
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.float32)


def filter_bank(appearance: Appearance) -> Floats:
    """The 17 filters of Winn et al.: Gaussians of each Lab channel, then Laplacians and x and y
    derivatives of Gaussians of lightness. All but the finest are computed at half size."""
    finest = blur(appearance.lab, 1)
    at_2, at_4 = blur(appearance.half, 1), blur(appearance.half, 2)
    light_2, light_4 = at_2[..., 0], at_4[..., 0]
    light_8 = blur(appearance.half[..., 0], 4)
    halves = [
        at_2,
        at_4,
        *(cv2.Laplacian(light, -1) for light in (light_2, light_4, light_8)),
        *(cv2.Sobel(light, -1, dx, 1 - dx, ksize=1) for light in (light_2, light_4) for dx in (1, 0)),
    ]
    fulls = [finest, cv2.Laplacian(finest[..., 0], -1)]
    return np.dstack([full[2::4, 2::4] for full in fulls] + [half[1::2, 1::2] for half in halves])


def luminance_bank(appearance: Appearance) -> Floats:
    return np.delete(filter_bank(appearance), _COLOUR_FILTERS, axis=2)


def chroma_bank(appearance: Appearance) -> Floats:
    return filter_bank(appearance)[..., _COLOUR_FILTERS]


_COLOUR_FILTERS = [1, 2, 5, 6, 8, 9]


def colour(appearance: Appearance) -> Floats:
    return shrink(appearance.half, 2)


def colour_spread(appearance: Appearance) -> Floats:
    """The mean and the log deviation of Lab in 2 x 2 neighbouring patches."""
    mean = blur(appearance.half, 1.2)
    variance = np.maximum(blur(appearance.half**2, 1.2) - mean**2, 0)
    return _lattice(cv2.merge([mean, np.log(variance + 0.1) / 2]), 2, 2, 2)  # type: ignore[arg-type]


def hog(appearance: Appearance, cell: int) -> Floats:
    """Histograms of gradient direction in 4 x 4 cells of `cell` pixels, as roots of their shares."""
    histograms = _lattice(blur(appearance.orientations, 0.2 * cell), 4, cell // 2, 2)
    _root_shares(histograms.reshape(-1, histograms.shape[2]), 16.0)
    return histograms


def patches(appearance: Appearance, scale: int) -> Floats:
    """5 x 5 Lab pixels at full (1) or half (2) size, less their mean and with their contrast evened."""
    pixels = _lattice(appearance.lab if scale == 1 else appearance.half, 5, 1, STRIDE // scale)
    _even_contrast(pixels.reshape(-1, pixels.shape[2]))
    return pixels


def position(appearance: Appearance) -> Floats:
    height, width = (side // STRIDE for side in appearance.lightness.shape)
    y, x = np.indices((height, width), np.float32) + np.float32(0.5)
    return np.dstack([y / height, x / width])


class Channel(NamedTuple):
    describe: Callable[[Appearance], Floats]
    length: int
    mixed_units: bool = False
    """Whether the entries must be brought to one scale before they are compared."""


CHANNELS = {
    "bank": Channel(filter_bank, 17, mixed_units=True),
    "luminance": Channel(luminance_bank, 11, mixed_units=True),
    "chroma": Channel(chroma_bank, 6, mixed_units=True),
    "colour": Channel(colour, 3),
    "spread": Channel(colour_spread, 24, mixed_units=True),
    "hog2": Channel(partial(hog, cell=2), 128),
    "hog4": Channel(partial(hog, cell=4), 128),
    "hog8": Channel(partial(hog, cell=8), 128),
    "patch1": Channel(partial(patches, scale=1), 75),
    "patch2": Channel(partial(patches, scale=2), 75),
    "position": Channel(position, 2),
}


@kernel
def _orientations(lightness: Floats) -> Floats:
    """Each gradient is split between the two nearest of 8 directions, by the parallelogram rule."""
    height, width = lightness.shape
    energy = np.zeros((height // 2, width // 2, ORIENTATIONS), np.float32)
    for y in range(height):
        above, below = max(y - 1, 0), min(y + 1, height - 1)
        for x in range(width):
            dx = lightness[y, min(x + 1, width - 1)] - lightness[y, max(x - 1, 0)]
            dy = lightness[below, x] - lightness[above, x]
            left, up, steep = int(dx < 0), int(dy < 0), int(abs(dy) > abs(dx))
            straight = steep * (2 + 4 * up) + (1 - steep) * 4 * left
            diagonal = 1 + 2 * left + up * (6 - 4 * left)
            energy[y // 2, x // 2, straight] += abs(abs(dx) - abs(dy)) * 0.25
            energy[y // 2, x // 2, diagonal] += min(abs(dx), abs(dy)) * (0.25 * 2**0.5)
    return energy


@kernel
def _lattice(pixels: Floats, side: int, spacing: int, step: int) -> Floats:
    """Round every `step`th pixel, the `side` x `side` pixels that are `spacing` apart, end to end."""
    height, width, depth = pixels.shape
    gathered = np.empty((height // step, width // step, side * side * depth), np.float32)
    source, target = pixels.reshape(-1), gathered.reshape(-1)
    first = step // 2 - (side - 1) * spacing // 2
    filled = 0
    for y in range(height // step):
        for x in range(width // step):
            for i in range(side):
                row = min(max(y * step + first + i * spacing, 0), height - 1)
                for j in range(side):
                    start = (row * width + min(max(x * step + first + j * spacing, 0), width - 1)) * depth
                    for k in range(depth):
                        target[np.uint64(filled + k)] = source[np.uint64(start + k)]
                    filled += depth
    return gathered


@kernel
def _root_shares(rows: Floats, floor: float) -> None:
    for i in range(len(rows)):
        total = np.float32(floor)
        for j in range(rows.shape[1]):
            total += rows[i, j]
        scale = np.float32(1) / total
        for j in range(rows.shape[1]):
            rows[i, j] = np.sqrt(rows[i, j] * scale)


@kernel
def _even_contrast(rows: Floats) -> None:
    length = rows.shape[1]
    for i in range(len(rows)):
        row = rows[i]
        for k in range(3):
            total = np.float32(0)
            for j in range(length // 3):
                total += row[3 * j + k]
            mean = total / np.float32(length // 3)
            for j in range(length // 3):
                row[3 * j + k] -= mean
        energy = np.float32(0)
        for j in range(length):
            energy += row[j] * row[j]
        scale = np.float32(1 / np.sqrt(energy / length + 4))
        for j in range(length):
            row[j] *= scale
