"""Placing photos on a canvas, and evening out their colours where they meet."""

from typing import NamedTuple

import cv2
import numpy as np

from scenebrush.arrays import Box, Flags, Floats, Image, Ints, Mask
from scenebrush.edits.fields import blurred, spread, weighted
from scenebrush.inpainting.poisson import Links, corrections
from scenebrush.scaling import Size, resize_image, size_of

_ALIKE = 0.16  # the step in colour at which evening out gives up: more would make a glow
_FADE = 0.08  # how far a correction reaches, as a share of the long side


class Place(NamedTuple):
    """Where a whole photo lies, in shares of the canvas's width and height. It may stick out."""

    left: float
    top: float
    width: float
    height: float
    mirrored: bool = False

    def box(self, canvas: Size) -> Box:
        """The pixels of the canvas that it covers."""
        left, right = (round(x * canvas[1]) for x in (self.left, self.left + self.width))
        top, bottom = (round(y * canvas[0]) for y in (self.top, self.top + self.height))
        return Box(left, top, right, bottom).clipped(Box.whole(canvas))

    def drawn(
        self, values: np.ndarray, canvas: Size, box: Box | None = None, exact: bool = False
    ) -> np.ndarray:
        """The photo's `values` at the pixels of `box`, with its edge continued. Labels must be `exact`."""
        box = box or Box.whole(canvas)
        height, width = self.height * canvas[0], self.width * canvas[1]
        if not exact and height * width < 0.64 * values.shape[0] * values.shape[1]:
            values = resize_image(values, (max(1, round(height)), max(1, round(width))))
        down, across = height / values.shape[0], width / values.shape[1]
        matrix = [
            [across, 0, self.left * canvas[1] - box.left + (across - 1) / 2],
            [0, down, self.top * canvas[0] - box.top + (down - 1) / 2],
        ]
        return cv2.warpAffine(
            np.ascontiguousarray(values[:, ::-1] if self.mirrored else values),
            np.array(matrix),
            box.shape[::-1],
            flags=cv2.INTER_NEAREST if exact else cv2.INTER_CUBIC,
            borderMode=cv2.BORDER_REPLICATE,
        )


def tints(colours: Floats, owners: Ints, groups: Mask, held: Flags) -> Floats:
    """Poisson blending: what to add to `colours` so that the steps between `owners` vanish.

    Only neighbours of the same group are evened out, and `held` pixels keep their colour.
    """
    calm = colours.copy()
    for owner in np.unique(owners):
        own = owners == owner
        near = (Box.around(own) or Box.whole(own.shape)).slices
        sums = blurred(weighted(colours[near], own[near]), 2)[own[near]]
        calm[own] = sums[:, :-1] / sums[:, -1:]
    links = []
    for axis in (0, 1):
        seam = owners != np.roll(owners, -1, axis)
        steps = (calm - np.roll(calm, -1, axis)) * seam[..., None]
        weights = 1 / (1 + (np.linalg.norm(steps, axis=2) / _ALIKE) ** 4) ** 3
        links.append(Links(steps, weights * ~(seam & (groups != np.roll(groups, -1, axis)))))
    return corrections(~held, links[0], links[1], (_FADE * max(size_of(owners))) ** -2)


def continued(values: Floats, known: Flags | Floats) -> Floats:
    """The known values, carried smoothly over the rest."""
    return spread(weighted(values, known))


def in_floats(samples: Image) -> Floats:
    return np.multiply(samples, 1 / 255, dtype=np.float32)


def eight_bit(colours: Floats) -> Image:
    return np.asarray(cv2.convertScaleAbs(np.maximum(colours, 0), alpha=255), np.uint8)
