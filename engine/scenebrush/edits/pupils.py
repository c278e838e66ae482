"""Finding pupils that a flash has turned red.

A red pupil is a small round spot, redder than all that is round it, with skin further out. It has a dark
iris and some white beside it, or else a twin. Lips are not round, clothes are large, and a button has no skin
round it.
"""

from collections.abc import Iterator
from math import ceil, hypot, sqrt
from typing import NamedTuple

import cv2
import numpy as np

from scenebrush.arrays import Box, Flags, Floats, Mask
from scenebrush.distances import depth_in
from scenebrush.edits.fields import ramp
from scenebrush.edits.light import mixed, roots, tiles
from scenebrush.edits.scene import Scene
from scenebrush.parallel import each

_LEVELS = (0.25, 0.33, 0.42, 0.52, 0.62)  # Of redness. An eye stands out from its face at one of them.
_LARGEST = 0.09  # A pupil's radius, as a share of the square root of the region's area
_MOST_SPOTS = 500  # at each level


class _Spot(NamedTuple):
    x: float
    y: float
    radius: float
    box: Box
    opacity: Mask
    is_plainly_an_eye: bool

    def is_twin_of(self, other: "_Spot") -> bool:
        across, down, size = abs(self.x - other.x), abs(self.y - other.y), self.radius + other.radius
        return (
            down < 0.6 * across
            and 2 < across / size < 20
            and abs(self.radius - other.radius) < 0.25 * size + 0.5
        )


def red_pupils(scene: Scene, region: Flags) -> Mask:
    """The matte of the red pupils in `region`."""
    spots: list[_Spot] = []
    for x, y, radius in _round_red_places(scene, region):
        if all(hypot(x - spot.x, y - spot.y) > spot.radius for spot in spots if spot.is_plainly_an_eye):
            spots += filter(None, [_examined(scene, x, y, radius)])
    opacity = np.zeros(region.shape, np.uint8)
    for spot in spots:
        if spot.is_plainly_an_eye or any(map(spot.is_twin_of, spots)):
            np.maximum(opacity[spot.box.slices], spot.opacity, out=opacity[spot.box.slices])
    return opacity


def redness(colours: Floats) -> Floats:
    """Of square roots of sRGB light: 0 for grey, about 0.2 for skin, 0.9 for red. Dark noise is not red."""
    red = colours[..., 0]
    return (red - np.maximum(colours[..., 1], 0.8 * colours[..., 2])) / (red + np.float32(0.1))


def _round_red_places(scene: Scene, region: Flags) -> Iterator[tuple[float, float, float]]:
    if not (box := Box.around(region)):
        return
    reds = np.concatenate(each(lambda rows: _redness_bytes(scene, rows), tiles(box, 64))) * region[box.slices]
    largest = _LARGEST * sqrt(np.count_nonzero(region))
    for level in _LEVELS:
        _, _, stats, centres = cv2.connectedComponentsWithStats((reds > 255 * level).view(np.uint8))
        longer, shorter, areas = stats[:, 2:4].max(axis=1), stats[:, 2:4].min(axis=1), stats[:, 4]
        round_ = (longer <= 1.5 * shorter + 1) & (areas > 0.45 * longer**2)
        found = np.flatnonzero(round_ & (areas >= 3) & (longer <= 2 * largest))
        for part in found[np.argsort(-areas[found])][:_MOST_SPOTS]:
            yield centres[part, 0] + box.left, centres[part, 1] + box.top, (longer[part] + shorter[part]) / 4


def _examined(scene: Scene, x: float, y: float, radius: float) -> _Spot | None:
    box = Box(round(x), round(y), round(x) + 1, round(y) + 1).grown(ceil(5 * radius + 2)).clipped(scene.box)
    colours, (ys, xs) = _colours(scene, box), np.ogrid[box.slices]
    distance, reds = np.hypot(xs - x, ys - y) / radius, redness(colours)
    red, green, blue = np.moveaxis(colours, 2, 0)
    pupil, rim = distance <= 1, (distance > 1.1 + 0.5 / radius) & (distance <= 1.8 + 0.5 / radius)
    eye, face = (distance > 1.1) & (distance <= 4), distance > 3.5
    skin = face & (red > 1.05 * green) & (red < 1.9 * green) & (green > 0.8 * blue) & (green < 1.8 * blue)
    skin &= red > 0.25
    if not (pupil.any() and rim.any()) or skin.sum() <= 0.55 * face.sum():
        return None
    peak, around = float(np.quantile(reds[pupil], 0.7)), float(np.median(reds[rim]))
    is_crimson = np.median(green[pupil] - blue[pupil]) < 0.25 * np.median(red[pupil] - blue[pupil])
    if peak < max(around + 0.2, 0.38) or np.quantile(red[pupil], 0.7) < 0.3 or not is_crimson:
        return None
    if (
        np.mean(reds[distance > 1.3 + 1 / radius] > (peak + max(around, float(np.median(reds[skin])))) / 2)
        > 0.04
    ):
        return None  # One of many, as in a pattern
    has_iris = np.quantile(red[rim], 0.3) < 0.72 * np.median(red[skin])
    has_white = np.quantile(reds[eye], 0.1) < 0.7 * np.median(reds[skin])
    is_distinct = radius >= 2.5 and np.quantile(reds[rim], 0.9) < (peak + around) / 2
    spot = (distance <= 1.3) & (reds > (peak + around) / 2)
    soft = ramp(depth_in(~spot), 2 + 0.4 * radius, 1 + 0.15 * radius)
    soft *= ramp(reds, around, around + 0.4 * (peak - around))
    opacity = np.asarray(cv2.convertScaleAbs(soft, alpha=255), np.uint8)
    return _Spot(x, y, radius, box, opacity, bool(has_iris and has_white and is_distinct))


def _colours(scene: Scene, box: Box) -> Floats:
    return roots(mixed(scene.light(box), scene.space.to_srgb))


def _redness_bytes(scene: Scene, box: Box) -> Mask:
    return np.asarray(cv2.convertScaleAbs(np.maximum(redness(_colours(scene, box)), 0), alpha=255), np.uint8)
