"""Training photos as the trainer sees them: varied copies with their textons."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from scenebrush.arrays import Floats, Image, Mask
from scenebrush.boosting.filters import Planes
from scenebrush.models.planes import Layout, grid_size
from scenebrush.pretrained.dino import Patches
from scenebrush.scaling import resize_strokes
from scenebrush.textons.descriptors import Appearance
from scenebrush.textons.dictionary import TextonMaps
from scenebrush.textons.scales import at_scale


class Variation(NamedTuple):
    flipped: bool = False
    zoom: float = 1
    gains: tuple[float, ...] = (1, 1, 1)

    @classmethod
    def draw(cls, copy: int, rng: np.random.Generator) -> "Variation":
        """Copy 0 is the photo itself."""
        if not copy:
            return cls()
        gains = np.exp(rng.uniform(-0.25, 0.25) + rng.normal(0, 0.03, 3))
        return cls(copy % 2 == 1, float(np.exp(rng.uniform(-0.35, 0.25))), tuple(gains))

    def image(self, image: Image) -> Image:
        resized = at_scale(image, image.size / 3 * self.zoom**2)
        lit = cv2.transform(resized, np.diag(self.gains).astype(np.float32))
        return np.asarray(cv2.flip(lit, 1) if self.flipped else lit, np.uint8)

    def mask(self, mask: Mask, size: tuple[int, int]) -> Mask:
        return resize_strokes(mask[:, ::-1] if self.flipped else mask, size)


@dataclass
class View:
    original: Image
    mask: Mask
    variation: Variation
    textons: TextonMaps
    held_out: bool = False
    prior: Floats | None = None
    """The scores that what is being trained adds to: an earlier model's, the head's, or both."""
    kept_planes: Planes | None = None
    patches: Patches | None = None
    unchecked: tuple[int, ...] = ()
    """The classes that may hide in its "none of these", which is the last class."""

    def planes(self, layout: Layout, textons: int) -> Planes:
        planes = self.kept_planes
        if planes is None:
            planes = layout.planes(
                lambda: Appearance(self.variation.image(self.original)), self.textons, textons
            )
        return layout.with_beliefs(planes, self.prior)

    def labels(self, cell: int) -> Mask:
        return self.variation.mask(self.mask, grid_size(self.textons, cell))
