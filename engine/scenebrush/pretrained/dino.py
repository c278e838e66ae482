"""DINOv2's description of each 14-pixel patch of an image."""

import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import Floats, Image
from scenebrush.pretrained import cache, networks
from scenebrush.scaling import resize_image
from scenebrush.textons.scales import SCALES, at_scale

Patches = NDArray[np.float16]
"""(rows, columns, `LENGTH`), covering the whole image."""

PATCH = 14
_LAYERS = (3, 6, 9, 12)
"""Early layers know a patch's own texture, and late ones the object that it belongs to."""
WIDTH = 384
LENGTH = WIDTH * len(_LAYERS)

_KIND = f"{networks.DINO.name}-1"


def describe(image: Image, keep: bool = True) -> Patches:
    """The patches of `image` at about its own size. `keep` goes through the cache."""
    fitted = _in_whole_patches(image)
    return cache.cached(_KIND, fitted, lambda: _run(fitted)) if keep else _run(fitted)


def patch_features(image: Image, pixels: int | None = None) -> Floats:
    """The last layer, (rows, columns, 384), of a photo of any size at a working scale of `pixels`."""
    return describe(at_scale(image, pixels or SCALES[0]))[..., -WIDTH:].astype(np.float32)


def is_prepared(image: Image, pixels: int) -> bool:
    """Whether the cache has the photo's features at that working scale, so that no network need run."""
    return cache.has(_KIND, _in_whole_patches(at_scale(image, pixels)))


def _in_whole_patches(image: Image) -> Image:
    rows, columns = (max(1, round(side / PATCH)) for side in image.shape[:2])
    return resize_image(image, (rows * PATCH, columns * PATCH))


def _run(image: Image) -> Patches:
    weights = networks.DINO.load()
    from scenebrush.pretrained.transformer import layer_outputs

    with networks.running():
        patches = layer_outputs(weights, networks.as_input(image), _LAYERS)
        return patches.half().cpu().numpy().reshape(len(image) // PATCH, -1, LENGTH)
