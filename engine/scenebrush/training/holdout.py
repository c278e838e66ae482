"""Choosing photos to judge a model on, and splitting a large dataset among the members of a forest."""

from collections.abc import Sequence

import numpy as np

from scenebrush.arrays import Flags, Image, Ints
from scenebrush.scaling import resize_image

_FEWEST_PHOTOS = 16
_FEWEST_OF_A_CLASS = 3
_EVERY = 4
_NEAR_DUPLICATE = 0.6  # of the usual difference between two photos


def hold_out(images: Sequence[Image], areas: Ints) -> Flags:
    """About a quarter of the photos, or none if there are too few. `areas` is (photos, classes).

    Neighbours that look alike, such as a video's frames, stay together. No class is held out entirely.
    """
    if len(images) < _FEWEST_PHOTOS:
        return np.zeros(len(images), np.bool_)
    held = _groups(images) % _EVERY == _EVERY - 1
    return held & ~areas[:, ~areas[~held].any(axis=0)].any(axis=1)


def forest_parts(areas: Ints, most: int) -> list[Ints]:
    """Parts of about `most` photos or fewer. Each takes every so many, so that it sees every scene.

    All parts get the photos of a rare class: a member that never saw it would outvote one that did.
    """
    members = -(-len(areas) // most)
    parts: list[Ints] = []
    for member in range(members):
        chosen = np.arange(len(areas)) % members == member
        for has_class in (areas > 0).T:
            if np.count_nonzero(has_class & chosen) < _FEWEST_OF_A_CLASS:
                chosen[np.flatnonzero(has_class)[:_FEWEST_OF_A_CLASS]] = True
        parts.append(np.flatnonzero(chosen))
    return parts


def _groups(images: Sequence[Image]) -> Ints:
    thumbnails = np.array([resize_image(image, (6, 8)).ravel() for image in images], np.float32)
    steps = np.abs(np.diff(thumbnails, axis=0)).mean(axis=1)
    usual = np.median(np.abs(thumbnails - np.roll(thumbnails, len(images) // 2, axis=0)).mean(axis=1))
    longest = len(images) // (2 * _EVERY)
    groups, length = [0], 1
    for step in steps:
        joins = step < _NEAR_DUPLICATE * usual and length < longest
        groups.append(groups[-1] + (not joins))
        length = length + 1 if joins else 1
    return np.array(groups)
