"""The planes that boosted texture-layout filters read. See `scenebrush.boosting.filters`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from scenebrush.arrays import Floats
from scenebrush.boosting.filters import Planes
from scenebrush.boosting.losses import softmax
from scenebrush.scaling import resize_scores
from scenebrush.textons.descriptors import ORIENTATIONS, STRIDE, Appearance, blur, shrink
from scenebrush.textons.dictionary import TextonMaps
from scenebrush.textons.histograms import own_shares

PLACE_NAMES = ("low in the photo", "far from the middle")
_RAW_NAMES = [
    *("lightness", "red", "yellow", "red for its light", "yellow for its light"),
    *("upright edges", "rising edges", "level edges", "falling edges", "any edges"),
    *("upright lines", "level lines", "light specks", "light spots", "light blobs"),
    *PLACE_NAMES,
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
    position. Both end with the texton-dependent filters of the first channel. The "beliefs" kind is the raw
    one, and then how likely the head finds each class.
    """

    cell: Literal[2, 4, 8]
    kind: Literal["textons", "raw", "beliefs"]

    def names(self, textons: int, classes: Sequence[str]) -> list[str]:
        """What each plane holds, given the number of textons in a channel."""
        first = [f"texton {texton}" for texton in range(textons)] if self.kind == "textons" else _RAW_NAMES
        return [*first, *_OWN_WINDOWS, *(f"likely {name}" for name in classes if self.kind == "beliefs")]

    def planes(self, appearance: Callable[[], Appearance], textons: TextonMaps, count: int) -> Planes:
        """All but the beliefs. `count` is the textons in a channel. Texton planes need no appearance."""
        rows, columns = size = grid_size(textons, self.cell)
        own = 255 * np.sqrt(own_shares(textons[0], count, np.array(list(_OWN_WINDOWS.values()))))
        return np.concatenate(
            [
                _texton_planes(textons[0], count, size)
                if self.kind == "textons"
                else _raw_planes(appearance(), self.cell),
                [cv2.resize(plane, (columns, rows)) for plane in own.astype(np.uint8)],
            ]
        )

    def with_beliefs(self, planes: Planes, scores: Floats | None) -> Planes:
        """The planes complete, given the scores that the trees' are added to."""
        if self.kind != "beliefs":
            return planes
        assert scores is not None
        beliefs = resize_scores(255 * np.sqrt(softmax(scores)), (planes.shape[1], planes.shape[2]))
        return np.ascontiguousarray(np.concatenate([planes, beliefs.astype(np.uint8).transpose(2, 0, 1)]))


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
