"""Finding the sky between branches, which labels are too coarse to hold.

Leaves and bark are darker than the sky in at least one channel, so the darkest channel of a pixel, as a share
of the sky behind it, tells how much sky it holds.
"""

import cv2
import numpy as np

from scenebrush.arrays import Flags, Floats
from scenebrush.edits.fields import blurred, depth_in, ramp, spread, weighted
from scenebrush.parallel import kernel

_INTO_TREES = 0.25  # How far from the open sky gaps are looked for, as a share of the long side
_INTO_SKY = 0.04  # The same for twigs, from the trees
_CLEAR = 0.85  # The share of the sky's light from which a pixel is all sky
_TWIG = 0.008  # The widest dark thing in the sky that is not a cloud


def sky_gaps(light: Floats, sky: Flags, trees: Flags) -> Floats:
    """For each cell, the sky's inverse colour, the share that solid trees reach, and a weight: (h, w, 5)."""
    side = max(sky.shape)
    from_sky, from_trees = depth_in(~sky), depth_in(~trees)
    width = 2 * max(1, round(_TWIG * side / 2)) + 1
    clear = np.asarray(
        cv2.morphologyEx(light, cv2.MORPH_CLOSE, np.ones((width, width), np.uint8)), np.float32
    )
    known = sky & (depth_in(sky) > 1)
    inverse = _inverse_sky(light, known)
    shares = _shares(clear, _inverse_sky(clear, known, 0.02 * side))
    known &= (shares > 0.7) | (from_trees > _INTO_SKY * side)
    known &= _shares(light, 1 / (clear + np.float32(1e-4))) > _CLEAR
    inverse = _inverse_sky(light, known)
    shares = _shares(light, inverse)
    solid = trees & (shares < 0.5) & (shares <= cv2.blur(shares, (5, 5)) + 0.02)
    floor = spread(blurred(weighted(np.dstack([shares, shares**2]), solid), 3))
    floor = floor[..., 0] + 1.5 * np.sqrt(np.maximum(floor[..., 1] - floor[..., 0] ** 2, 0)) + 0.02
    others = ~(sky | trees)
    weight = ramp(from_sky, _INTO_TREES * side, 0.7 * _INTO_TREES * side)
    weight *= ramp(from_trees, _INTO_SKY * side, 0.5 * _INTO_SKY * side)
    weight *= ramp(depth_in(~others), 0, 3) * _above_horizon(sky) * ramp(floor, 0.65, 0.45)
    return np.dstack([inverse, np.minimum(floor, 0.6), weight])


def _above_horizon(sky: Flags) -> Floats:
    """Pale things below all the sky are not gaps."""
    lowest = np.flatnonzero(sky.any(axis=1))[-1]
    return ramp(np.arange(len(sky))[:, None], lowest + 0.12 * len(sky), lowest + 0.06 * len(sky))


def _inverse_sky(light: Floats, known: Flags, sigma: float = 1.5) -> Floats:
    return 1 / (spread(blurred(weighted(light, known), sigma)) + np.float32(1e-4))


def _shares(light: Floats, inverse: Floats) -> Floats:
    ratios = light * inverse
    return np.minimum(np.minimum(ratios[..., 0], ratios[..., 1]), ratios[..., 2])


@kernel
def see_through(light: Floats, gaps: Floats, opacity: Floats) -> None:
    """Correct the sky's share of each pixel, given `sky_gaps` at the same pixels."""
    for y in range(light.shape[0]):
        for x in range(light.shape[1]):
            weight = gaps[y, x, 4]
            if weight > 0:
                red, green = light[y, x, 0] * gaps[y, x, 0], light[y, x, 1] * gaps[y, x, 1]
                blue = light[y, x, 2] * gaps[y, x, 2]
                share = (min(red, green, blue) - gaps[y, x, 3]) / (np.float32(_CLEAR) - gaps[y, x, 3])
                opacity[y, x] += weight * (min(max(share, 0), 1) - opacity[y, x])
