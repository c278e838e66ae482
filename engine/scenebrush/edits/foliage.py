"""Finding the sky between branches, which labels are too coarse to hold.

Leaves and bark are darker than the sky in at least one channel, so the darkest channel of a pixel, as a share
of the sky behind it, tells how much sky it holds.
"""

import cv2
import numpy as np

from scenebrush.arrays import Box, Flags, Floats
from scenebrush.distances import depth_in, within
from scenebrush.edits.fields import blurred, cells_under, ramp, spread, weighted
from scenebrush.edits.light import averaged, roots
from scenebrush.interaction.flood import joined_to
from scenebrush.parallel import kernel

_INTO_TREES = 0.35  # How far from the open sky gaps are looked for, as a share of the long side
_INTO_SKY = 0.04  # The same for twigs, from the trees
_INTO_OTHERS = 0.05  # The same for sky that has the label of something solid
_TWIG = 0.012  # The widest dark thing in the sky that is not a cloud
_STRAND = 0.07  # How much darker than its sides a thin line is that is not a cloud, in square roots of light
_CLEAR = 0.85  # The share of the sky's light from which a pixel is all sky
_SMOOTH = 0.04  # The largest range of a cell and its neighbours in open sky, in square roots of light
_ALIKE = 0.12  # The largest difference of sky from the sky nearby
_DARK = np.float32(1e-4)


def sky_behind(light: Floats, sky: Flags, unlabelled: Flags) -> Flags:
    """The unlabelled cells that look like the sky that they touch, bare or with twigs in front."""
    if not unlabelled.any():
        return unlabelled
    clear = _without_twigs(light)
    unlike = _largest(np.abs(roots(clear) - roots(_carried(clear, depth_in(sky) > 1))))
    alike = (sky | (unlabelled & (unlike < 1.5 * _ALIKE))).view(np.uint8)
    wide = cv2.morphologyEx(alike, cv2.MORPH_OPEN, _twig(light)).view(np.bool_)
    return joined_to(wide & (_nearness(sky) > 0.5), sky) & ~sky


def strands(light: Floats, sky: Flags) -> Flags:
    """Twigs, wires and spires that have the sky's label: thin dark lines that reach into it from outside."""
    blue = roots(light[..., 2])  # Gaps between clouds are dark only in red and green.
    dips, inner = np.asarray(cv2.morphologyEx(blue, cv2.MORPH_BLACKHAT, _square(7))), depth_in(sky)
    thin = sky & (dips > _STRAND + 2 * np.median(dips[sky]))  # The median is the sky's noise.
    near = joined_to(within(thin, 2), inner <= 2) & thin
    return near & within(near & (inner > 4), 4)


def open_sky(light: Floats, sky: Flags, solid: Flags) -> Floats:
    """How far each `solid` cell counts as sky, from 0 to 1, because no edge parts it from the sky.

    This fills pockets between roofs, and fades out over a hazy horizon, where a hard line would show.
    """
    reach, colours = _INTO_OTHERS * max(sky.shape), roots(light)
    from_sky, smooth = depth_in(~sky), _steps(colours) < _SMOOTH
    seeds = smooth & (depth_in(sky) > 2)
    unlike = _largest(np.abs(colours - _carried(colours, seeds)))
    joined = joined_to(smooth & (unlike < 2 * _ALIKE) & (solid | sky), seeds) & solid
    endless = joined_to(joined, joined & (from_sky > 1.5 * reach))
    share = np.where(endless, ramp(from_sky, reach, 0) * ramp(unlike, _ALIKE, _ALIKE / 2), joined)
    return np.asarray(cv2.dilate(share.astype(np.float32), _square(3)), np.float32) * solid


def sky_gaps(light: Floats, sky: Flags, trees: Flags, lines: Flags, guessed: Flags) -> Floats:
    """For each cell, the sky's inverse colour, the share that solid trees reach, a weight, and `guessed`.

    `lines` are the `strands`, and `guessed` the cells that count as trees without that label. (h, w, 6).
    """
    side, clear, from_trees = max(sky.shape), _without_twigs(light), depth_in(~trees)
    bare = _shares(light, clear) > _CLEAR
    known = bare & (depth_in(sky) > 1)
    blue = clear[..., 2:]  # Leaves that have the sky's label are far less blue than any cloud or clearing.
    known &= (blue > 0.45 * _carried(blue, known, 0.02 * side))[..., 0] | (from_trees > _INTO_SKY * side)
    colour = _carried(light, known)
    for _ in range(2):  # The gaps that are found tell the colour of those beyond.
        known |= bare & trees & (_largest(np.abs(roots(light) - roots(colour))) < _ALIKE / 2)
        colour = _carried(light, known, 0.004 * side)
    shares, window = _shares(light, colour), _twig(light)
    brightest, darkest = cv2.dilate(shares, window), np.asarray(cv2.erode(shares, window), np.float32)
    solid = trees & ((darkest < 0.15) | (brightest < np.minimum(1.4 * darkest, 0.7)))  # dark, or hazy
    haze, brightest = _carried(darkest[..., None], solid, 3)[..., 0] + 0.03, blurred(brightest, 2)
    # Where no cell is nearly all sky, only pixels brighter than any cell are gaps.
    floor = np.minimum(haze + ramp(brightest, 0.7, 0.4) * np.maximum(brightest - haze, 0), 0.75)
    weight = _nearness(sky) * ramp(from_trees, _INTO_SKY * side, 0.5 * _INTO_SKY * side)
    # A gap shows whichever is nearer: the sky, or a lake or wall that is as pale.
    from_pale = depth_in(depth_in(~(sky | trees) & (shares > 0.6)) < 0.004 * side)
    weight *= ramp(from_pale / (from_pale + depth_in(~sky) + 1), 0.2, 0.5) * ramp(depth_in(sky | trees), 0, 2)
    leaves = ~sky | lines | (light[..., 2] < 0.5 * np.maximum(blue[..., 0], colour[..., 2]))
    weight *= ramp(depth_in(~leaves), 8, 4)  # Clouds beside a tree are not its leaves.
    weight = np.maximum(weight, ramp(depth_in(~lines), 4, 2) * ramp(depth_in(sky), 0, 2))
    return np.dstack([1 / (colour + _DARK), floor, weight, guessed])


def _nearness(sky: Flags) -> Floats:
    """1 where gaps are likely, down to 0 far from the open sky or well below all of it."""
    below = np.arange(len(sky))[:, None] - np.flatnonzero(sky.any(axis=1))[-1]
    reach = _INTO_TREES * max(sky.shape)
    return ramp(below, 0.35 * len(sky), 0.15 * len(sky)) * ramp(depth_in(~sky), reach, 0.7 * reach)


def _steps(colours: Floats) -> Floats:
    """The range of each cell and its neighbours."""
    return _largest(np.asarray(cv2.morphologyEx(blurred(colours, 0.6), cv2.MORPH_GRADIENT, _square(3))))


def _twig(light: Floats) -> np.ndarray:
    return _square(2 * max(1, round(_TWIG * max(light.shape[:2]) / 2)) + 1)


def _without_twigs(light: Floats) -> Floats:
    return np.asarray(cv2.morphologyEx(light, cv2.MORPH_CLOSE, _twig(light)), np.float32)


def _carried(values: Floats, known: Flags, sigma: float = 1.5) -> Floats:
    """A smooth version of the known values, carried on into the rest."""
    step = max(2, int(sigma / 1.5))
    sums = weighted(values, known)
    size = cells_under(Box.whole(sums.shape), step).shape
    small = spread(blurred(averaged(sums, size), sigma / step))
    return np.asarray(cv2.resize(small, known.shape[::-1]), np.float32).reshape(values.shape)


def _shares(light: Floats, sky: Floats) -> Floats:
    return -_largest(-light / (sky + _DARK))


def _largest(channels: Floats) -> Floats:
    return np.maximum(np.maximum(channels[..., 0], channels[..., 1]), channels[..., 2])


def _square(side: int) -> np.ndarray:
    return np.ones((side, side), np.uint8)


@kernel
def see_through(light: Floats, gaps: Floats, opacity: Floats) -> None:
    """Correct the sky's share of each pixel, given `sky_gaps` at the same pixels."""
    for y in range(light.shape[0]):
        for x in range(light.shape[1]):
            weight = gaps[y, x, 4]
            if weight > 0:
                red, green = light[y, x, 0] * gaps[y, x, 0], light[y, x, 1] * gaps[y, x, 1]
                blue = light[y, x, 2] * gaps[y, x, 2]
                least, floor = min(red, green, blue), gaps[y, x, 3]
                share = min((least - floor) / (np.float32(_CLEAR) - floor), np.float32(1))
                # A colour unlike the sky's comes from a lit leaf, which adds to the darkest channel too.
                share -= np.float32(0.25) * min(max(red, green, blue) - least, np.float32(3)) * (1 - share)
                # So does light that is brighter than the sky, and yellower than both it and a cloud.
                warmth = min(max(light[y, x, 0], light[y, x, 1]) / light[y, x, 2], max(red, green) / blue)
                if warmth > 1.15:
                    share *= 1 - min(max(max(red, green) - 1.2, 0), 1) * min(4 * (warmth - 1.15), 1)
                # With no label to say that it is a tree, what is brighter than the sky may be a white wall.
                share *= 1 - gaps[y, x, 5] * min(max(4 * (max(red, green) - 1.25), 0), 1)
                opacity[y, x] += weight * (max(share, 0) - opacity[y, x])
