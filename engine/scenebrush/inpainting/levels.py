"""What the search compares, at each of several scales."""

from dataclasses import dataclass

import cv2
import numpy as np

from scenebrush.arrays import Flags, Floats, Ints, Mask
from scenebrush.distances import depth_in, within
from scenebrush.inpainting.guess import guess, numbered
from scenebrush.scaling import size_of

RADIUS = 3
"""Of a patch."""
FEATURES = 5
"""Lightness, two colour axes, and how rough the photo is across and down."""

_OPPONENTS = np.array([[0.3, 0.59, 0.11], [0.9, -0.9, 0], [0.4, 0.4, -0.8]], np.float32)
_ROUGHNESS = 2.4  # its weight against colour
_COARSEST_DEPTH = 12  # of the hole, in pixels
_COARSEST_SIDE = 24


@dataclass
class Level:
    features: Floats
    """(H, W, FEATURES); in the hole, the estimate so far."""
    hole: Flags
    barred: Flags
    """What is not copied, although it is outside the hole."""
    classes: Mask
    rows: Ints
    """For each pixel its row in `misfits`."""
    misfits: Floats
    """(rows, classes): from 0 for the class that a pixel is expected to have, to 1."""

    def sources(self) -> Flags:
        """The centres of the patches that may be copied."""
        blocked = cv2.dilate((self.hole | self.barred).astype(np.uint8), patch(), borderValue=1)
        return blocked == 0

    def halved(self) -> "Level":
        hole, barred = (_halved(flags.astype(np.float32)) > 0.3 for flags in (self.hole, self.barred))
        classes, rows = self.classes[::2, ::2].copy(), self.rows[::2, ::2].copy()
        return Level(_halved(self.features), hole, barred, classes, rows, self.misfits)


def pyramid(pixels: Floats, hole: Flags, labels: Mask, barred: Flags) -> list[Level]:
    """From fine to coarse, until a patch spans much of the hole. Nothing in the hole is looked at.

    Nor is what is `barred`. Beside the hole it is filled too, so that no seam has to match it.
    """
    hidden, guessed = hole | barred, hole
    if barred.any():
        hole = hidden & within(hole, 2 * RADIUS)
        guessed = hidden & within(hole, depth_in(hole).max() / 2 + RADIUS)
    classes, unknown = numbered(labels, hidden)
    features, shares = guess(_features(pixels, hidden), hidden, guessed, classes, unknown)
    fits = shares + 0.5 * shares[:, unknown:]
    misfits = 1 - fits / np.maximum(fits.max(axis=1, keepdims=True), 1e-6)
    rows = np.zeros(hole.shape, np.int32)
    rows[guessed] = np.arange(1, len(misfits) + 1)
    levels = [Level(features, hole, barred, classes, rows, np.pad(misfits, ((1, 0), (0, 0))))]
    while depth_in(levels[-1].hole).max() > _COARSEST_DEPTH:
        coarser = levels[-1].halved()
        if min(size_of(coarser.hole)) < _COARSEST_SIDE or coarser.sources().mean() < 0.1:
            break
        levels.append(coarser)
    return levels


def patch() -> Mask:
    return np.ones((2 * RADIUS + 1,) * 2, np.uint8)


def shrunk(values: Floats, size: tuple[int, int]) -> Floats:
    """Exact means over areas, so that a hole and its pixels shrink alike at any size."""
    small = cv2.resize(values, size[::-1], interpolation=cv2.INTER_AREA)
    return np.asarray(small, np.float32).reshape(*size, *values.shape[2:])


def _halved(values: Floats) -> Floats:
    height, width = size_of(values)
    even = cv2.copyMakeBorder(values, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
    return shrunk(np.asarray(even, np.float32), ((height + 1) // 2, (width + 1) // 2))


def _features(pixels: Floats, hole: Flags) -> Floats:
    """Roughness is measured here and averaged for coarser levels, where the texture itself is gone."""
    colours = pixels[..., :3] if pixels.shape[2] >= 3 else np.repeat(pixels[..., :1], 3, axis=2)
    features = np.zeros((*hole.shape, FEATURES), np.float32)
    features[..., :3] = cv2.transform(np.where(hole[..., None], np.float32(0), colours), _OPPONENTS)
    for axis in (0, 1):
        known = (~(hole | np.roll(hole, 1, axis))).astype(np.float32)
        lightness = features[..., 0]
        steps = np.abs(np.diff(lightness, axis=axis, prepend=lightness.take([0], axis))) * known
        mean = cv2.blur(steps, (5, 5)) / np.maximum(cv2.blur(known, (5, 5)), 1e-3)
        features[..., 3 + axis] = _ROUGHNESS * mean
    return features
