"""What lies round an object that is erased: its own loose hairs, and other things that must stay out."""

from math import ceil

import cv2
import numpy as np

from scenebrush.arrays import Box, Flags, Mask
from scenebrush.distances import depth_in, within
from scenebrush.edits.fields import blurred
from scenebrush.edits.kinds import ALIVE, kind_of
from scenebrush.edits.light import roots
from scenebrush.edits.recipe import Target
from scenebrush.edits.scene import Scene
from scenebrush.edits.selection import having
from scenebrush.projects import Kind

_SPANNED = 0.1  # the share of a hole that must lie between parts of a thing, for that to go on behind it
_CRUMB = 0.1  # Parts of a hole count as at least this share of it.
_LEAST_SCENERY = 0.15  # of the photo
_HAIR_LENGTH = 4  # in margins
_HAIR_CONTRAST = 10  # of 255
_CALM = 4  # and the background's own


def neighbours(scene: Scene, target: Target, hole: Flags) -> list[int]:
    """The classes that must not be copied into the cells of `hole`: people, animals and more of the object.

    One that goes on behind the hole is not among them. More of the object must enclose it to count so, as
    two sheep on either side of a third are not one sheep.
    """
    erased = [] if target.inverted else target.ids(scene.classes, scene.kinds)
    labels, found = scene.coarse_labels, []
    _, parts = cv2.connectedComponents(hole.view(np.uint8))
    part = np.asarray(parts, np.int32)[hole] - 1
    areas = np.maximum(np.bincount(part), _CRUMB * len(part))
    across, down = _spanning(labels, hole)[hole], _spanning(labels.T, hole.T).T[hole]
    for id_ in np.flatnonzero(np.bincount(labels[~hole])[: len(scene.classes)]).tolist():
        kind = kind_of(scene.classes[id_], scene.kinds)
        if kind in ALIVE or (id_ in erased and kind in (Kind.OBJECT, None)):
            between = (np.logical_and if id_ in erased else np.logical_or)(across == id_, down == id_)
            if not (np.bincount(part, between) > _SPANNED * areas).any():
                found.append(id_)
    return found if (~(hole | having(labels, found))).mean() > _LEAST_SCENERY else []


def loose_hairs(scene: Scene, cover: Flags, margin: float) -> Flags:
    """The cells of thin marks that stick out of `cover` on a calm ground and, unlike wires, soon end.

    `margin` is in cells.
    """
    hairs, whole, reach = np.zeros_like(cover), Box.whole(cover.shape), _HAIR_LENGTH * margin
    near = (Box.around(cover) or whole).grown(ceil(reach) + 2).clipped(whole).slices
    colours, cover = cv2.convertScaleAbs(roots(scene.overview[near]), alpha=255), cover[near]
    contrast = cv2.absdiff(colours, cv2.medianBlur(colours, 2 * ceil(margin) + 1)).max(axis=2)
    usual = np.minimum(contrast, _HAIR_CONTRAST) * ~cover
    texture = blurred(usual, 2 * margin) / (blurred(~cover, 2 * margin) + 1e-6)
    borders = cv2.morphologyEx(scene.coarse_labels[near], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0
    borders = within(borders & ~cover, margin / 2 + 2)  # A horizon has a halo, which is no hair.
    calm = (texture <= _CALM) | scene.cells_of([Kind.SKY])[near]
    marks = within(calm & (contrast > _HAIR_CONTRAST) & (depth_in(cover) <= margin / 3), 1.5) & ~borders
    parts = np.asarray(cv2.connectedComponents(marks.view(np.uint8))[1], np.int32)
    loose = np.setdiff1d(parts[marks & within(cover, margin)], parts[~within(cover, reach)])
    hairs[near] = within(np.isin(parts, loose), max(1.5, margin / 2)) & ~borders
    return hairs


def _spanning(labels: Mask, hole: Flags) -> np.ndarray:
    """For each cell of the hole, the class that its row meets on both sides; -1 if they differ."""

    def on_the_left(labels: Mask, hole: Flags) -> np.ndarray:
        columns = np.maximum.accumulate(np.where(hole, -1, np.arange(hole.shape[1])), axis=1)
        return np.where(columns < 0, np.int16(-1), np.take_along_axis(labels, columns, axis=1))

    left, right = on_the_left(labels, hole), on_the_left(labels[:, ::-1], hole[:, ::-1])[:, ::-1]
    return np.where(left == right, left, -1)
