"""Moving the border of a region onto the photo's edges, and finding how soft it is there."""

import cv2
import numpy as np

from scenebrush.arrays import Flags, Floats
from scenebrush.distances import depth_in
from scenebrush.edits.fields import blurred, ramp, spread, weighted
from scenebrush.edits.light import mixed, roots
from scenebrush.parallel import in_parts, kernel

SLACK = 0.008
"""How far labels may be from the true border, as a share of the long side."""
_SOFTNESS = 3  # The widest blur of an edge, in cells on each side
_LOYALTY = 5.0  # Log odds for a label at the far end of the slack
_OPPONENTS = np.array([[0.3, 0.55, 0.15], [1.2, -1.2, 0], [0.5, 0.5, -1]])
_SEARCH = 5  # Samples from a pixel to the side of its window
_ROUNDS = 4


def snapped(light: Floats, region: Flags, unsure: Flags) -> Flags:
    """Pixels near the border, and `unsure` ones, join the side that has their colour and their neighbours."""
    slack = max(2.0, SLACK * max(region.shape))
    inside, outside = depth_in(region & ~unsure), depth_in(~region & ~unsure)
    sides = _core(inside, slack).astype(np.int8) - _core(outside, slack)
    ys, xs = np.nonzero(sides == 0)
    colours = mixed(roots(light), _OPPONENTS)
    odds = (inside - outside)[ys, xs] * np.float32(_LOYALTY / slack) + np.where(region[ys, xs], 0.5, -0.5)
    odds = odds.astype(np.float32)
    stride = max(1, round(2.5 * slack / _SEARCH))
    in_parts(lambda a, b: _compare(colours, sides, stride, ys[a:b], xs[a:b], odds[a:b]), len(ys))
    beliefs, votes = sides.astype(np.float32), np.zeros_like(odds)
    for _ in range(_ROUNDS):
        beliefs[ys, xs] = np.tanh((odds + votes) / 2)
        in_parts(lambda a, b: _vote(colours, beliefs, ys[a:b], xs[a:b], votes[a:b]), len(ys))
    beliefs[ys, xs] = np.tanh((odds + votes) / 4)
    return np.where(sides, sides > 0, blurred(beliefs, 0.8) > 0)


def opacity_lines(light: Floats, region: Flags) -> Floats:
    """For each cell, how a colour there tells the region's share of a pixel: (h, w, 6).

    The share is the first three channels times the colour plus the fourth, held between the last two.
    """
    inside, outside = depth_in(region), depth_in(~region)
    near = np.maximum(inside, outside) <= _SOFTNESS + 1
    ours, theirs = (_local_colours(light, _core(depth, _SOFTNESS - 1), near) for depth in (inside, outside))
    axis = ours[:, :3] - theirs[:, :3]
    gap = (axis**2).sum(1) + np.float32(1e-8)
    our_noise, their_noise = (np.sqrt(side[:, 3] / gap) for side in (ours, theirs))
    low, high = np.minimum(their_noise + 0.02, 0.3), 1 - np.minimum(our_noise + 0.03, 0.3)
    trust = ramp(our_noise + their_noise, 1.2, 0.5)
    slope = axis * (trust / gap / (high - low))[:, None]
    smooth = ramp(blurred(region, 1.2)[near], 0.08, 0.92)
    offset = (1 - trust) * smooth - (slope * theirs[:, :3]).sum(1) - trust * low / (high - low)
    depth = (inside - outside)[near]
    reach = _SOFTNESS + 1 - (_SOFTNESS - 1) * ramp(np.where(depth > 0, our_noise, their_noise), 0.1, 0.4)
    held = ramp(np.abs(depth) - reach, -1.5, 0)
    lines = np.zeros((*region.shape, 6), np.float32)
    lines[region, 3:] = 1
    lines[near] = np.column_stack([slope, offset, held * (depth > 0), 1 - held * (depth < 0)])
    return lines


def _core(depth: Floats, margin: float) -> Flags:
    """The part of a region beyond `margin` from its border, and the spine of what is too thin for that."""
    core = depth > margin
    spine = (depth > 0) & (depth >= cv2.dilate(depth, np.ones((3, 3), np.uint8)))
    return core | (spine & (depth_in(~core) > 1.5 * margin + 1))


def _local_colours(light: Floats, known: Flags, wanted: Flags) -> Floats:
    """At each wanted pixel, the mean colour of the known ones nearby and its variance: (n, 4)."""
    squares = mixed(light * light, np.ones((1, 3)))
    sums = weighted(np.dstack([light, squares]), known)
    colours = spread(blurred(sums, 1.2), trust=10)[wanted]
    colours[:, 3] = np.maximum(colours[:, 3] - (colours[:, :3] ** 2).sum(1), 0)
    return colours


@kernel
def _compare(
    colours: Floats, sides: np.ndarray, stride: int, ys: np.ndarray, xs: np.ndarray, odds: Floats
) -> None:
    """Add the log odds of each pixel's colour among the sure pixels round it."""
    height, width = sides.shape
    for i in range(len(ys)):
        y, x = ys[i], xs[i]
        ours = theirs = np.float32(0)
        our_count = their_count = 0
        for v in range(y - _SEARCH * stride, y + _SEARCH * stride + 1, stride):
            for u in range(x - _SEARCH * stride, x + _SEARCH * stride + 1, stride):
                if 0 <= v < height and 0 <= u < width and sides[v, u]:
                    distance = np.float32(0.001)
                    for c in range(3):
                        distance += (colours[y, x, c] - colours[v, u, c]) ** 2
                    likeness = np.float32(1) / (distance * distance)
                    if sides[v, u] > 0:
                        ours, our_count = ours + likeness, our_count + 1
                    else:
                        theirs, their_count = theirs + likeness, their_count + 1
        if our_count and their_count:
            odds[i] += np.log((ours / our_count + 30) / (theirs / their_count + 30))


@kernel
def _vote(colours: Floats, beliefs: Floats, ys: np.ndarray, xs: np.ndarray, votes: Floats) -> None:
    """What the neighbours of like colour believe, as log odds."""
    height, width = beliefs.shape
    for i in range(len(ys)):
        y, x = ys[i], xs[i]
        total, weights = np.float32(0), np.float32(1)
        for v in range(max(y - 3, 0), min(y + 4, height)):
            for u in range(max(x - 3, 0), min(x + 4, width)):
                distance = np.float32(0)
                for c in range(3):
                    distance += (colours[y, x, c] - colours[v, u, c]) ** 2
                weight = np.float32(1) / (np.float32(1) + np.float32(200) * distance) ** 2
                total, weights = total + weight * beliefs[v, u], weights + weight
        votes[i] = 6 * total / weights
