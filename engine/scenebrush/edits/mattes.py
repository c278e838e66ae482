"""Soft mattes at full size: the share of each pixel, from 0 to 255, that an edit changes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import ceil, sqrt

import cv2
import numpy as np

from scenebrush.arrays import Box, Flags, Floats, Mask
from scenebrush.distances import within
from scenebrush.edits.effects import EFFECTS, Area
from scenebrush.edits.fields import Field, blurred
from scenebrush.edits.light import averaged
from scenebrush.edits.pupils import red_pupils
from scenebrush.edits.recipe import Edit, Target
from scenebrush.edits.scene import Scene
from scenebrush.edits.selection import having, touch_up
from scenebrush.edits.softening import soft_region
from scenebrush.edits.surroundings import loose_hairs, neighbours

_WIDEST_FEATHER = 0.015  # Its sigma, as a share of the long side
_WIDEST_MARGIN = 0.03
_PLAIN_MARGIN = 15  # per cent of that, for an effect with no slider for it
_IN_NEIGHBOURS = 0.4  # of the margin
_SPECK = 3  # margins across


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


def matte_for(scene: Scene, edit: Edit, soften: Callable[[Scene, Target], Mask] = soft_region) -> Matte:
    """`soften` may keep its results, which edits with other feathers or strokes then share."""
    target, effect = edit.target, EFFECTS[edit.effect]
    if not effect.feathers:
        region = scene.region(target) ^ target.inverted
        margin = edit.values.get("margin", _PLAIN_MARGIN) / 100 * _WIDEST_MARGIN * scene.long_side
        opacity = _cover(scene, region, margin) if effect.area is Area.COVER else red_pupils(scene, region)
        if edit.effect == "erase" and margin:
            _fit_margin(scene, target, region, margin, opacity)
        touch_up(opacity, target.strokes, 255)
        return Matte(scene, opacity)
    splits = [stroke for stroke in target.strokes if stroke.kind == "split"]
    soft = soften(scene, target.changed(inverted=False, strokes=splits))
    opacity = ~soft if target.inverted else soft.copy()
    touch_up(opacity, target.strokes, 255)
    if effect.area is Area.OUTSIDE:
        np.invert(opacity, out=opacity)
    sigma = edit.feather / 100 * _WIDEST_FEATHER * scene.long_side
    return Matte(scene, _feathered(opacity, sigma), max(0, 1 - sigma / 1.5))


def _cover(scene: Scene, region: Flags, margin: float) -> Mask:
    """The region with a margin, and without the specks that it would then enclose."""
    opacity = region.view(np.uint8) * np.uint8(255)
    if margin and (box := Box.around(region)):
        near = box.grown(ceil(margin) + 1).clipped(scene.box).slices
        free = ~within(region[near], max(margin, 1.5))
        _, parts, stats, _ = cv2.connectedComponentsWithStats(free.view(np.uint8), connectivity=4)
        is_speck = stats[:, cv2.CC_STAT_AREA] < (_SPECK * margin) ** 2
        is_speck[np.concatenate([parts[0], parts[-1], parts[:, 0], parts[:, -1]])] = False
        is_speck[0] = True
        opacity[near] = (is_speck * np.uint8(255))[np.asarray(parts, np.int32)]
    return opacity


def _fit_margin(scene: Scene, target: Target, region: Flags, margin: float, opacity: Mask) -> None:
    """Widen it round loose hairs, and narrow it where it would bite into a neighbour."""
    cover, cells = scene.coverage(opacity) > 0, margin / scene.step
    core = scene.coverage(region.view(np.uint8) * np.uint8(255)) > 0
    things = having(scene.coarse_labels, neighbours(scene, target, cover)) & ~core
    _, parts, stats, _ = cv2.connectedComponentsWithStats(things.view(np.uint8))
    things &= (stats[:, cv2.CC_STAT_AREA] > (_SPECK * cells) ** 2)[np.asarray(parts, np.int32)]
    hairs = loose_hairs(scene, cover, min(max(cells, 2), 20)) & ~within(things, cells)
    spared = things & cover & ~within(core, cells * _IN_NEIGHBOURS)
    for changed, value in ((hairs, 255), (within(spared, 1.5) & things & ~core, 0)):
        if around := Box.around(changed):
            box = Box(*(side * scene.step for side in around.grown(1))).clipped(scene.box)
            opacity[box.slices][Field(changed.astype(np.float32), scene.step).over(box)[..., 0] > 0.5] = value


def _feathered(opacity: Mask, sigma: float) -> Mask:
    if not sigma:
        return opacity
    step = max(1, min(int(sigma / 2), *opacity.shape))
    size = opacity.shape[0] // step, opacity.shape[1] // step
    small = blurred(averaged(opacity, size), sigma / step)
    return np.asarray(cv2.convertScaleAbs(cv2.resize(small, opacity.shape[::-1])), np.uint8)
