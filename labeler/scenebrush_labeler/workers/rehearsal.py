"""Compiling an effect's kernels ahead of need, by applying it to a small scene. Numba keeps them on disk."""

from functools import cache

import numpy as np

from scenebrush.arrays import Box
from scenebrush.datasets import ClassList
from scenebrush.images import Photo
from scenebrush.projects import Kind
from scenebrush_labeler.locations import SAMPLES

SHAPE = (96, 128)


@cache
def rehearse(effect: str) -> None:
    from scenebrush.edits import EFFECTS, Edit, Recipe, Renderer, Target
    from scenebrush.edits.light import srgb

    labels = np.zeros(SHAPE, np.uint8)
    labels[SHAPE[0] // 2 :], labels[36:60, 50:74] = 1, 2
    colours = np.array([(110, 160, 230), (60, 140, 50), (200, 50, 40)], np.uint8)
    pixels = colours[labels] + np.random.default_rng(0).integers(0, 20, (*SHAPE, 3), np.uint8)
    renderer = Renderer(Photo(pixels), labels, ClassList.named(["sky", "grass", "person"]))
    kinds, other = EFFECTS[effect].kinds, min((SAMPLES / "images").iterdir())
    target = Target(classes=("person" if Kind.PERSON in kinds else "sky",))
    recipe = Recipe(edits=(Edit(effect=effect, target=target, photo=str(other)),))
    renderer.preview(recipe, (SHAPE[0] // 2, SHAPE[1] // 2))
    renderer.preview(recipe, (32, 64), Box(32, 32, 96, 64))
    srgb().decoded(pixels, step=2)  # as for the overview of a large photo
