"""The planes that boosted texture-layout filters read. See `scenebrush.boosting.filters`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from scenebrush.boosting.filters import Planes
from scenebrush.textons.descriptors import ORIENTATIONS, STRIDE, Appearance, blur, shrink
from scenebrush.textons.dictionary import TextonMaps
from scenebrush.textons.histograms import own_shares

_RAW_NAMES = [
    *("lightness", "red", "yellow", "red for its light", "yellow for its light"),
    *("upright edges", "rising edges", "level edges", "falling edges", "any edges"),
    *("upright lines", "level lines", "light specks", "light spots", "light blobs"),
    *("low in the photo", "far from the middle"),
]
_OWN_WINDOWS = {
    "own texton nearby": (-1, -1, 2, 2),
    "own texton around": (-4, -4, 5, 5),
    "own texton in column": (-8, 0, 9, 1),
    "own texton in row": (0, -8, 1, 9),
    "own texton above": (-10, -3, -1, 4),
    "own texton below": (2, -3, 11, 4),
}


@dataclass(frozen=True)
class Layout:
    """The planes of an image, on cells of `cell` pixels of the working scale.

    The "textons" kind has a plane for each texton of the first channel; the "raw" kind has colour, edges and
    position. Both end with the texton-dependent filters of the first channel.
    """

    cell: Literal[2, 4, 8]
    kind: Literal["textons", "raw"]

    def names(self, textons: int) -> list[str]:
        """What each plane holds, given the number of textons in a channel."""
        first = _RAW_NAMES if self.kind == "raw" else [f"texton {texton}" for texton in range(textons)]
        return [*first, *_OWN_WINDOWS]

    def planes(self, appearance: Callable[[], Appearance], textons: TextonMaps, count: int) -> Planes:
        """`count` is the number of textons in a channel. Only raw planes ask for the appearance."""
        rows, columns = size = grid_size(textons, self.cell)
        own = 255 * np.sqrt(own_shares(textons[0], count, np.array(list(_OWN_WINDOWS.values()))))
        return np.concatenate(
            [
                _raw_planes(appearance(), self.cell)
                if self.kind == "raw"
                else _texton_planes(textons[0], count, size),
                [cv2.resize(plane, (columns, rows)) for plane in own.astype(np.uint8)],
            ]
        )


def grid_size(textons: TextonMaps, cell: int) -> tuple[int, int]:
    return textons.shape[1] * STRIDE // cell, textons.shape[2] * STRIDE // cell


def _raw_planes(appearance: Appearance, cell: int) -> Planes:
    lab = appearance.half
    light = np.ascontiguousarray(lab[..., 0])
    near, wide = blur(light, 1), blur(light, 3)
    directions = np.moveaxis(appearance.orientations, 2, 0)
    edges = directions[: ORIENTATIONS // 2] + directions[ORIENTATIONS // 2 :]
    total = edges.sum(axis=0)
    colour = lab[..., 1], lab[..., 2]
    ridges = [cv2.Sobel(light, -1, 2, 0, ksize=3) / 4, cv2.Sobel(light, -1, 0, 2, ksize=3) / 4]
    y, x = np.indices(light.shape, np.float32)
    height, width = light.shape
    planes = [
        2.55 * light,
        *(128 + 40 * np.sign(axis) * np.sqrt(np.abs(axis) / 4) for axis in colour),
        *(128 + 300 * axis / (light + 20) for axis in colour),
        *(255 * edge / (total + 1) for edge in edges),
        32 * np.sqrt(total),
        *(20 * np.sqrt(np.abs(ridge)) for ridge in ridges),
        128 + 4 * (light - near),
        128 + 4 * (light - wide),
        128 + 8 * (near - wide),
        255 * y / height,
        510 * np.abs(x / width - 0.5),
    ]
    return np.array([shrink(plane, cell // 2).clip(0, 255) for plane in planes], np.uint8)


def _texton_planes(textons: np.ndarray, count: int, size: tuple[int, int]) -> Planes:
    rows, columns = size
    step = len(textons) // rows
    ys, xs = np.indices(textons.shape) // step
    cells = (textons.astype(np.int64) * rows + ys) * columns + xs
    planes = np.zeros(count * rows * columns, np.uint8)
    for y, x in np.ndindex(step, step):
        planes[cells[y::step, x::step]] += 1
    return planes.reshape(count, rows, columns)
