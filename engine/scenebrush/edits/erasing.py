"""Filling in over an object."""

from dataclasses import replace

import numpy as np

from scenebrush.edits.mattes import Matte
from scenebrush.edits.recipe import Target
from scenebrush.edits.scene import Scene
from scenebrush.edits.selection import having
from scenebrush.edits.surroundings import neighbours
from scenebrush.errors import ScenebrushError
from scenebrush.progress import Progress
from scenebrush.projects import Kind


def erased(matte: Matte, target: Target, progress: Progress) -> Scene:
    """The matte's scene without what the matte covers. The labels are those of what took its place."""
    from scenebrush.edits.horizons import straighten
    from scenebrush.inpainting import inpaint

    scene, photo, hole = matte.scene, matte.scene.photo, matte.opacity > 0
    if hole.all():
        raise ScenebrushError("The area to erase is the whole photo, so there is nothing to fill it from.")
    values = np.multiply(np.atleast_3d(photo.pixels), np.float32(1 / photo.white), dtype=np.float32)
    colours = values.shape[2]
    if photo.alpha is not None:
        values = np.dstack([values, photo.alpha * np.float32(1 / np.iinfo(photo.alpha.dtype).max)])
    avoided = neighbours(scene, target, matte.coarse > 0)
    values, labels = inpaint(values, hole, scene.labels, progress, avoided=avoided)
    assert labels is not None
    straighten(values, labels, having(labels, scene.ids_of([Kind.SKY])), hole)
    filling, pixels, alpha = values[hole].clip(0, 1), photo.pixels.copy(), photo.alpha
    np.atleast_3d(pixels)[hole] = np.rint(filling[:, :colours] * photo.white)
    if alpha is not None:
        alpha = alpha.copy()
        alpha[hole] = np.rint(filling[:, colours] * np.iinfo(alpha.dtype).max)
    return Scene(
        replace(photo, pixels=pixels, alpha=alpha),
        scene.space,
        labels,
        scene.classes,
        scene.kinds,
        scene.read_other,
    )
