"""The textons that scene context is read from, and their shares of the cells of a grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from scenebrush.archive import Arrays
from scenebrush.arrays import Floats, Image, Ints, checked_image
from scenebrush.context.gabor import GABOR_HSV
from scenebrush.errors import ScenebrushError
from scenebrush.progress import Progress, silent
from scenebrush.scaling import Size, resize_image, size_with
from scenebrush.textons.descriptors import CHANNELS, STRIDE, Appearance
from scenebrush.textons.dictionary import Dictionary, TextonMaps, textonize
from scenebrush.training.dictionaries import learn_textons

SIZES = {"gabor": 25, "hog8": 256, "spread": 256}
"""The number of textons in each channel."""

_CHANNELS = CHANNELS | {"gabor": GABOR_HSV}
_PIXELS = 36_000
_MOST_ELONGATED = 8


def at_working_scale(image: Image) -> Image:
    """Sides are multiples of four points and at least eight, for which a long strip is squeezed."""
    image = checked_image(image)
    longest = _MOST_ELONGATED * min(image.shape[:2])
    shape = min(image.shape[0], longest), min(image.shape[1], longest)
    return resize_image(image, size_with(_PIXELS, shape, 4 * STRIDE))


@dataclass(frozen=True, eq=False)
class SceneTextons:
    dictionaries: tuple[Dictionary, ...]

    @classmethod
    def fit(cls, images: Sequence[Image], progress: Progress = silent) -> Self:
        if not images:
            raise ScenebrushError("There are no photos to learn from.")
        scaled = [at_working_scale(image) for image in images]
        return cls(learn_textons(scaled, SIZES, _CHANNELS, np.random.default_rng(0), progress))

    def maps(self, image: Image) -> TextonMaps:
        return textonize(Appearance(at_working_scale(image)), self.dictionaries, _CHANNELS)

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            f"{one.channel}/{name}": array
            for one in self.dictionaries
            for name, array in (("whitening", one.whitening), ("centres", one.centres))
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        def dictionary(channel: str) -> Dictionary:
            whitening = arrays.checked(f"{channel}/whitening", _CHANNELS[channel].length, None)
            centres = arrays.checked(f"{channel}/centres", SIZES[channel], whitening.shape[1])
            return Dictionary(channel, whitening, centres)

        return cls(tuple(map(dictionary, SIZES)))


def cell_shares(textons: Ints, size: int, grid: Size) -> Floats:
    """Each of `size` textons' share of each cell of a grid that is laid over the map, (cells, size)."""
    rows, columns = (np.arange(side) * cells // side for side, cells in zip(textons.shape, grid, strict=True))
    places = (rows[:, None] * grid[1] + columns) * size + textons
    counts = np.bincount(places.ravel(), minlength=grid[0] * grid[1] * size).reshape(-1, size)
    return (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)
