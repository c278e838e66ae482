"""Compiling the kernels ahead of need, by running them on a tiny scene. Numba keeps them on disk."""

from dataclasses import replace

import numpy as np

from scenebrush.arrays import Image, Mask, blank_mask
from scenebrush.datasets import ClassList
from scenebrush.progress import silent
from scenebrush.segmentation import segment

_CLASSES = ClassList.named(["left", "right"])


def compile_for_labelling() -> None:
    """The kernels of clicks and strokes. A model compiles its own when it first labels a photo."""
    image, mask = _scene(400)
    strokes = blank_mask(image.shape)
    strokes[0] = mask[0]
    segmentation = segment(image, classes=_CLASSES)
    segmentation.click(1, 1, 0)
    segmentation.paint(strokes)


def compile_for_training() -> None:
    from scenebrush.crf.potentials import location_counts
    from scenebrush.textons.descriptors import Appearance
    from scenebrush.textons.dictionary import textonize
    from scenebrush.training.dictionaries import fit_dictionaries
    from scenebrush.training.forest import Forest
    from scenebrush.training.presets import LIVE
    from scenebrush.training.views import Variation, View

    image, mask = _scene(32)
    preset, rng = replace(LIVE, textons=8, rounds=LIVE.growth.block), np.random.default_rng(0)
    textons = textonize(Appearance(image), fit_dictionaries([image], preset, rng, silent))
    forest = Forest(_CLASSES, np.bincount(mask.ravel()), location_counts(mask, 2), preset)
    forest.fit_member([View(image, mask, Variation(), textons)], rng, silent)


def _scene(side: int) -> tuple[Image, Mask]:
    mask = np.tile((np.arange(side) >= side // 2).astype(np.uint8), (side, 1))
    return np.dstack([200 * mask] * 3), mask
