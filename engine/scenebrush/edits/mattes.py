"""Soft mattes at full size: the share of each pixel, from 0 to 255, that an edit changes."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, sqrt

import cv2
import numpy as np

from scenebrush.arrays import Box, Flags, Floats, Mask
from scenebrush.edits.borders import SLACK, opacity_lines, snapped
from scenebrush.edits.effects import EFFECTS, Area
from scenebrush.edits.fields import Field, blurred, cells_under, depth_in
from scenebrush.edits.foliage import see_through, sky_gaps
from scenebrush.edits.light import tiles
from scenebrush.edits.pupils import red_pupils
from scenebrush.edits.recipe import Edit, Target
from scenebrush.edits.scene import Scene
from scenebrush.edits.selection import touch_up
from scenebrush.parallel import each, kernel
from scenebrush.projects import Kind

_WIDEST_FEATHER = 0.015  # Its sigma, as a share of the long side
_WIDEST_MARGIN = 0.03
_TILE = 32  # cells a side


@dataclass(eq=False)
class Matte:
    scene: Scene
    opacity: Mask
    unmixing: float = 0
    """1 if a part share means that two things mix in the pixel; 0 if it is only a fade."""

    @cached_property
    def coarse(self) -> Mask:
        return self.scene.coverage(self.opacity)

    @cached_property
    def bulk(self) -> Box:
        """Round the cells that are mostly in the matte, in pixels."""
        cells = Box.around(self.coarse > self.coarse.max() // 2) or Box.whole(self.coarse.shape)
        return Box(*(side * self.scene.step for side in cells)).clipped(self.scene.box)

    @cached_property
    def mean_light(self) -> Floats:
        """The colour whose square root is the mean of the square roots in the matte."""
        weights = self.coarse[::2, ::2, None] + np.float32(1e-3)
        return ((np.sqrt(self.scene.overview[::2, ::2]) * weights).sum((0, 1)) / weights.sum()) ** 2

    @cached_property
    def object_size(self) -> float:
        """The square root of the area of the largest connected part, in pixels."""
        areas = cv2.connectedComponentsWithStats((self.coarse > 0).view(np.uint8))[2][1:, cv2.CC_STAT_AREA]
        return sqrt(areas.max(initial=1)) * self.scene.step


def matte_key(edit: Edit) -> tuple:
    """Edits with the same key have the same matte."""
    effect = EFFECTS[edit.effect]
    return edit.target, effect.area, edit.feather * effect.feathers, edit.values.get("margin")


def matte_for(scene: Scene, edit: Edit, soft: Mask | None) -> Matte:
    """`soft` is the target's `soft_region`, which only effects that feather need."""
    target, area = edit.target, EFFECTS[edit.effect].area
    if soft is None:
        region = scene.region(target) ^ target.inverted
        if area is Area.COVER:
            margin = edit.values.get("margin", 15) / 100 * _WIDEST_MARGIN * scene.long_side
            opacity = _grown(scene, region, margin)
        else:
            opacity = red_pupils(scene, region)
        touch_up(opacity, target.strokes, 255)
        return Matte(scene, opacity)
    opacity = ~soft if target.inverted else soft.copy()
    touch_up(opacity, target.strokes, 255)
    if area is Area.OUTSIDE:
        np.invert(opacity, out=opacity)
    sigma = edit.feather / 100 * _WIDEST_FEATHER * scene.long_side
    return Matte(scene, _feathered(opacity, sigma), max(0, 1 - sigma / 1.5))


def soft_region(scene: Scene, target: Target) -> Mask:
    """The share of each pixel that belongs to the target's classes or object."""
    hard = scene.region(target).view(np.uint8) * np.uint8(255)
    region = _cells(scene.coverage(hard))
    if region.all() or not region.any():
        return hard
    sky, trees = scene.cells_of([Kind.SKY]), scene.cells_of([Kind.VEGETATION])
    inverted = (sky & region).sum() < (sky & ~region).sum()  # The sky's side is the one that is worked out.
    region ^= inverted
    slack = SLACK * max(region.shape)
    unsure = _narrow(scene.unlabelled_cells(), 2 * slack) & (depth_in(region) + depth_in(~region) < 4 * slack)
    region = snapped(scene.overview, region, unsure)
    lines = Field(opacity_lines(scene.overview, region), scene.step)
    sky = region & (depth_in(~sky) < 2 * slack)
    trees = ~region & (depth_in(~trees) < 2 * slack)
    gaps = Field(sky_gaps(scene.overview, sky, trees), scene.step) if sky.any() and trees.any() else None

    def fill(tile: Box) -> None:
        cells = cells_under(tile, scene.step).grown(1).clipped(Box.whole(region.shape)).slices
        crossed = region[cells].any() != region[cells].all() or lines.values[cells][..., 4:].std() > 0
        leafy = gaps and gaps.values[cells][..., 4].any()
        opacity = np.full(tile.shape, region[cells].any(), np.float32)
        if crossed or leafy:
            light = scene.light(tile)
            if crossed:
                _along_lines(light, lines.over(tile), opacity)
            if gaps and leafy:
                see_through(light, gaps.over(tile), opacity)
        hard[tile.slices] = cv2.convertScaleAbs(opacity, alpha=-255 if inverted else 255, beta=255 * inverted)

    side = max(_TILE * scene.step, 128)
    each(fill, tiles(scene.box, side, side))
    return hard


def _cells(coverage: Mask) -> Flags:
    """The cells that are mostly covered, and those of parts too thin to cover any."""
    mostly = coverage > 127
    return mostly | ((coverage > 30) & (depth_in(~mostly) > 1.5))


def _narrow(region: Flags, radius: float) -> Flags:
    """The parts of a region that no disc of `radius` fits into."""
    return region & (depth_in(depth_in(region) <= radius) > radius + 1)


def _grown(scene: Scene, region: Flags, margin: float) -> Mask:
    opacity = region.view(np.uint8) * np.uint8(255)
    if margin and (box := Box.around(region)):
        near = box.grown(ceil(margin) + 1).clipped(scene.box).slices
        opacity[near] = (depth_in(~region[near]) <= max(margin, 1.5)) * np.uint8(255)
    return opacity


def _feathered(opacity: Mask, sigma: float) -> Mask:
    if not sigma:
        return opacity
    step = max(1, min(int(sigma / 2), *opacity.shape))
    size = opacity.shape[1] // step, opacity.shape[0] // step
    small = blurred(cv2.resize(opacity, size, interpolation=cv2.INTER_AREA), sigma / step)
    return np.asarray(cv2.convertScaleAbs(cv2.resize(small, opacity.shape[::-1])), np.uint8)


@kernel
def _along_lines(light: Floats, lines: Floats, opacity: Floats) -> None:
    for y in range(light.shape[0]):
        for x in range(light.shape[1]):
            share = lines[y, x, 3]
            for c in range(3):
                share += lines[y, x, c] * light[y, x, c]
            opacity[y, x] = min(max(share, lines[y, x, 4]), lines[y, x, 5])
