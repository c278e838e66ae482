"""Finding pupils that a flash has turned red.

A red pupil is a small round spot, redder than all that is round it, in a dark iris, with skin further out.
Lips are not round, clothes are large, and a red button has no iris or skin round it.
"""

from math import ceil, sqrt

import cv2
import numpy as np

from scenebrush.arrays import Box, Flags, Floats, Mask
from scenebrush.edits.fields import depth_in, ramp
from scenebrush.edits.light import mixed, roots, tiles
from scenebrush.edits.scene import Scene
from scenebrush.parallel import each

_LEVELS = (0.3, 0.4, 0.5, 0.6)  # Of redness. Each eye stands out from its face at one of them at least.
_LARGEST = 0.09  # A pupil's radius, as a share of the square root of the region's area
_MOST_SPOTS = 2000


def red_pupils(scene: Scene, region: Flags) -> Mask:
    """The matte of the red pupils in `region`."""
    opacity = np.zeros(region.shape, np.uint8)
    if not (box := Box.around(region)):
        return opacity
    reds = np.concatenate(each(lambda rows: _redness_bytes(scene, rows), tiles(box, 64))) * region[box.slices]
    largest = _LARGEST * sqrt(np.count_nonzero(region))
    for level in _LEVELS:
        _, _, stats, centres = cv2.connectedComponentsWithStats((reds > 255 * level).view(np.uint8))
        widths, heights, areas = stats[:, 2], stats[:, 3], stats[:, 4]
        longer, shorter = np.maximum(widths, heights), np.minimum(widths, heights)
        spots = np.flatnonzero(
            (areas >= 3) & (longer <= 2 * largest) & (longer <= 1.6 * shorter + 1) & (areas > 0.4 * longer**2)
        )
        for spot in spots[np.argsort(-areas[spots])][:_MOST_SPOTS]:
            x, y = centres[spot] + (box.left, box.top)
            if not opacity[round(y), round(x)]:
                _add_if_pupil(scene, x, y, (widths[spot] + heights[spot]) / 4, opacity)
    return opacity


def _add_if_pupil(scene: Scene, x: float, y: float, radius: float, opacity: Mask) -> None:
    box = Box(round(x), round(y), round(x) + 1, round(y) + 1).grown(ceil(6 * radius + 2)).clipped(scene.box)
    colours = _colours(scene, box)
    ys, xs = np.ogrid[box.slices]
    distance = np.hypot(xs - x, ys - y) / radius
    reds, green = _redness(colours), colours[..., 1]
    pupil, rim = distance <= 1, (distance > 1.1 + 0.5 / radius) & (distance <= 1.8 + 0.5 / radius)
    eye, face = (distance > 1.1) & (distance <= 3.5), distance > 3.5
    if not (pupil.any() and rim.any() and face.any()):
        return
    peak, around = np.quantile(reds[pupil], 0.7), np.median(reds[rim])
    red, _, blue = np.moveaxis(colours, 2, 0)
    skin = face & (red > 1.06 * green) & (red < 1.9 * green) & (green > 0.8 * blue) & (green < 1.8 * blue)
    if peak < around + 0.17 or skin.sum() < 0.55 * face.sum() or np.quantile(red[pupil], 0.7) < 0.25:
        return
    has_iris = np.quantile(red[rim], 0.3) < 0.72 * np.median(red[skin])
    has_white = np.quantile(reds[eye], 0.1) < 0.75 * np.median(reds[skin])
    if has_iris and has_white:
        spot = (distance <= 1.3) & (reds > (peak + around) / 2)
        soft = ramp(depth_in(~spot), 1.5 + 0.35 * radius, 0.5 + 0.15 * radius) * ramp(reds, 0, 0.15)
        np.maximum(opacity[box.slices], cv2.convertScaleAbs(soft, alpha=255), out=opacity[box.slices])


def _colours(scene: Scene, box: Box) -> Floats:
    return roots(mixed(scene.light(box), scene.space.to_srgb))


def _redness(colours: Floats) -> Floats:
    """0 for grey, about 0.2 for skin, and 1 for pure red. Dark noise is not red."""
    red = colours[..., 0]
    return (red - np.maximum(colours[..., 1], 0.8 * colours[..., 2])) / (red + np.float32(0.1))


def _redness_bytes(scene: Scene, box: Box) -> Mask:
    return np.asarray(cv2.convertScaleAbs(np.maximum(_redness(_colours(scene, box)), 0), alpha=255), np.uint8)
