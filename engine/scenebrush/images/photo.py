"""A photo as its file holds it, and its 8-bit sRGB view."""

from dataclasses import dataclass, field, replace

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from scenebrush.arrays import Image
from scenebrush.images.colour import srgb_transform, to_srgb
from scenebrush.images.pixels import strips

Samples = NDArray[np.uint8] | NDArray[np.uint16]


@dataclass(frozen=True, eq=False)
class Photo:
    """Upright pixels in the file's own depth and colour space."""

    pixels: Samples
    """Grey (H, W) or RGB (H, W, 3)."""
    white: int = 255
    """The value of full brightness: 4095 for 12-bit data in 16 bits."""
    alpha: Samples | None = None
    """(H, W), opaque at its type's largest value."""
    profile: bytes | None = None
    """ICC; sRGB if there is none."""
    exif: bytes | None = None
    """Without the orientation, which has been applied."""
    xmp: bytes | None = None
    iptc: dict[int, list[str]] = field(default_factory=dict)
    """The texts of IPTC's application record, by their numbers."""

    def image(self) -> Image:
        """8-bit sRGB, with transparent parts over white. It is `pixels` itself where that is the same."""
        plain = self.pixels.ndim == 3 and self.pixels.dtype == np.uint8 and self.alpha is None
        if plain and not srgb_transform(self.profile, "RGB"):
            return np.asarray(self.pixels, np.uint8)
        height, width = self.pixels.shape[:2]
        image = np.empty((height, width, 3), np.uint8)
        for rows in strips(height, width):
            strip = to_srgb(eight_bits(self.pixels[rows], self.white), self.profile)
            if self.alpha is not None:
                opacity = eight_bits(self.alpha[rows], np.iinfo(self.alpha.dtype).max)
                strip = PIL.Image.composite(strip, PIL.Image.new("RGB", strip.size, "white"), opacity)
            image[rows] = np.asarray(strip)
        return image

    def in_srgb(self) -> "Photo":
        """The same with 8-bit sRGB pixels."""
        return replace(self, pixels=replace(self, alpha=None).image(), white=255, profile=None)


def eight_bits(samples: NDArray, white: int) -> PIL.Image.Image:
    if white != 255:
        samples = samples * np.float32(255 / white) + np.float32(0.5)
    return PIL.Image.fromarray(samples.astype(np.uint8, copy=False))
