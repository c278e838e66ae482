"""A channel's textons: whitening and k-means on its descriptors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import Floats, Ints
from scenebrush.parallel import each
from scenebrush.textons.descriptors import CHANNELS, Appearance, Channel

TextonMaps = NDArray[np.uint16]
"""The texton at each point in each channel, (channels, H / STRIDE, W / STRIDE)."""

_MAX_DIMENSIONS = 32
_NOISE_FLOOR = 0.05  # of the mean variance: whitening must not blow up directions that hold only noise
_ROWS_AT_ONCE = 512  # keeps the table of distances in the processor's cache


@dataclass(frozen=True)
class Dictionary:
    channel: str
    whitening: Floats
    """(descriptor length, dimensions)."""
    centres: Floats
    """(textons, dimensions), in whitened space."""

    @classmethod
    def fit(
        cls,
        channel: str,
        descriptors: Floats,
        size: int,
        rng: np.random.Generator,
        channels: Mapping[str, Channel] = CHANNELS,
    ) -> "Dictionary":
        scale = descriptors.std(axis=0) + 1e-3 if channels[channel].mixed_units else np.float32(1)
        variances, axes = np.linalg.eigh(np.cov(descriptors / scale, rowvar=False, bias=True))
        variances, axes = variances[-_MAX_DIMENSIONS:], axes[:, -_MAX_DIMENSIONS:]
        whitening = axes / np.sqrt(variances + _NOISE_FLOOR * variances.mean() + 1e-6)
        whitening = (whitening / np.reshape(scale, (-1, 1))).astype(np.float32)
        return cls(channel, whitening, k_means(descriptors @ whitening, size, rng))

    def __len__(self) -> int:
        return len(self.centres)

    def assign(self, appearance: Appearance, channels: Mapping[str, Channel] = CHANNELS) -> Ints:
        descriptors = channels[self.channel].describe(appearance)
        points = descriptors.reshape(-1, descriptors.shape[2]) @ self.whitening
        return nearest(points, self.centres).reshape(descriptors.shape[:2])


def textonize(
    appearance: Appearance, dictionaries: Sequence[Dictionary], channels: Mapping[str, Channel] = CHANNELS
) -> TextonMaps:
    return np.array(each(lambda one: one.assign(appearance, channels), dictionaries), np.uint16)


def k_means(points: Floats, size: int, rng: np.random.Generator, iterations: int = 8) -> Floats:
    """`size` centres. They repeat if there are fewer points than that."""
    seeds = points[np.resize(rng.permutation(len(points)), size)]
    if len(points) <= size:
        return seeds
    start = nearest(points, seeds).astype(np.int32)
    stop = (cv2.TERM_CRITERIA_MAX_ITER, iterations, 0)
    return np.asarray(cv2.kmeans(points, size, start, stop, 1, cv2.KMEANS_USE_INITIAL_LABELS)[2], np.float32)


def nearest(points: Floats, centres: Floats) -> Ints:
    """As one matrix product: the nearest centre c to p has the greatest p.c - c.c / 2."""
    closeness = np.ascontiguousarray(np.vstack([centres.T, -0.5 * (centres**2).sum(axis=1)]))
    points = np.hstack([points, np.ones((len(points), 1), np.float32)])
    starts = range(0, len(points), _ROWS_AT_ONCE)
    return np.concatenate([(points[at : at + _ROWS_AT_ONCE] @ closeness).argmax(axis=1) for at in starts])
