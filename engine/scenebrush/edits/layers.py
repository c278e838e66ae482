"""Applying a change through a matte.

A pixel on a border is a mix, I = a F + (1 - a) B, of the target's colour F and another. Only F is changed:
I + a (change(F) - F). Fading between I and change(I) would leave a halo instead.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from scenebrush.arrays import Box, Floats, Mask
from scenebrush.edits.fields import Field, spread, weighted_means
from scenebrush.edits.light import Space, tiles
from scenebrush.edits.mattes import Matte
from scenebrush.parallel import in_parts, kernel
from scenebrush.scaling import Size, size_of

Change = Callable[[Floats, Box], Floats]
"""From the target's colours in a box of the frame to new ones. It must not write to the old."""

PURE = (np.arange(256, dtype=np.float32) / 255) ** 16
"""For each value of a matte, how far the pixel can be trusted to hold only the target's colour."""

_STRIP_PIXELS = 1 << 16
_COLOUR_CELLS = 300  # along the photo's long side


@dataclass(frozen=True)
class Frame:
    """A box of the photo, drawn at some size."""

    box: Box
    size: Size

    @property
    def scale(self) -> float:
        return max(self.size) / max(self.box.shape)

    def rows(self, part: Box) -> Floats:
        """Where the middles of the rows of a part of the frame are in the photo."""
        return _middles(part.top, part.bottom, self.box.top, self.box.shape[0] / self.size[0])

    def columns(self, part: Box) -> Floats:
        return _middles(part.left, part.right, self.box.left, self.box.shape[1] / self.size[1])

    def fitted(self, pixels: np.ndarray) -> np.ndarray:
        """The frame's part of an array of the photo's size."""
        part = pixels[self.box.slices]
        if size_of(part) == self.size:
            return part
        return cv2.resize(part, self.size[::-1], interpolation=cv2.INTER_AREA)


class Layer:
    """The light of a frame before an edit, and the edit's matte there."""

    def __init__(self, light: Floats, frame: Frame, matte: Matte, opacity: Mask) -> None:
        self.light, self.frame, self.matte, self.opacity = light, frame, matte, opacity
        self.space: Space = matte.scene.space
        self.long_side = matte.scene.long_side * frame.scale
        """Of the whole photo, in the frame's pixels."""

    def apply(self, change: Change, result: Floats) -> None:
        """`result` may be the layer's own light."""
        colours = self._colours

        def apply_to(strip: Box) -> None:
            if result is not self.light:
                result[strip.slices] = self.light[strip.slices]
            left, _, width, _ = cv2.boundingRect(self.opacity[strip.slices])
            if width:
                part = Box(left, strip.top, left + width, strip.bottom)
                old = self._unmixed(colours, part)
                new = np.ascontiguousarray(change(old, part))
                _add_change(old, new, self.opacity, part.left, part.top, result)

        in_strips(apply_to, self.frame.size)

    def isolate(self, result: Floats) -> None:
        """Take the colour of the rest out of the target's border."""
        colours = self._colours

        def isolate_in(strip: Box) -> None:
            result[strip.slices] = self._unmixed(colours, strip)

        in_strips(isolate_in, self.frame.size)

    def _unmixed(self, colours: Field, part: Box) -> Floats:
        own = self.light[part.slices].copy()
        if self.matte.unmixing:
            strength = np.float32(self.matte.unmixing)
            _unmix(own, self.opacity, *colours, strength, part.left, part.top)
        return own

    @cached_property
    def _colours(self) -> Field:
        """The local colours of the target and of the rest, (h, w, 6)."""
        step = max(2, round(self.long_side / _COLOUR_CELLS))
        if not self.matte.unmixing:
            return Field(np.zeros((1, 1, 6), np.float32), step)
        sides = [
            spread(weighted_means(self.light, self.opacity, weights, step, 1 + step // 4))
            for weights in (PURE, PURE[::-1].copy())
        ]
        return Field(np.dstack(sides), step)


def in_strips(function: Callable[[Box], None], size: Size) -> None:
    """Call `function` on runs of rows that fit the cache. Threads take turns, so that they share the work."""
    strips = tiles(Box.whole(size), max(1, _STRIP_PIXELS // size[1]))
    waiting = iter(strips)
    in_parts(lambda start, stop: [function(strip) for strip in waiting], len(strips))


def _middles(start: int, stop: int, origin: int, step: float) -> Floats:
    return (origin + (np.arange(start, stop) + 0.5) * step).astype(np.float32)


@kernel
def _unmix(
    own: Floats, opacity: Mask, colours: Floats, step: int, strength: float, left: int, top: int
) -> None:
    """Replace each mixed pixel by the target's local colour, plus its share of what is left over."""
    rows, columns = colours.shape[:2]
    local = np.empty(6, np.float32)
    for y in range(own.shape[0]):
        row = min(max((top + y + 0.5) / step - 0.5, 0), rows - 1)
        above, down = int(row), np.float32(row - int(row))
        below, shares = min(above + 1, rows - 1), opacity[top + y, left:]
        for x in range(own.shape[1]):
            if shares[x] == 0 or shares[x] == 255:
                continue
            column = min(max((left + x + 0.5) / step - 0.5, 0), columns - 1)
            first, across = int(column), np.float32(column - int(column))
            second, share = min(first + 1, columns - 1), shares[x] * np.float32(1 / 255)
            for c in range(6):
                upper = colours[above, first, c] + across * (
                    colours[above, second, c] - colours[above, first, c]
                )
                lower = colours[below, first, c] + across * (
                    colours[below, second, c] - colours[below, first, c]
                )
                local[c] = upper + down * (lower - upper)
            for c in range(3):
                mix = own[y, x, c]
                rest = mix - share * local[c] - (1 - share) * local[c + 3]
                colour = min(max(local[c] + share * rest, 0), mix / share, max(mix, 1))
                own[y, x, c] = mix + strength * (colour - mix)


@kernel
def _add_change(old: Floats, new: Floats, opacity: Mask, left: int, top: int, light: Floats) -> None:
    for y in range(old.shape[0]):
        shares, row = opacity[top + y, left:], light[top + y, left:]
        for x in range(old.shape[1]):
            share = shares[x] * np.float32(1 / 255)
            for c in range(3):
                row[x, c] = max(row[x, c] + share * (new[y, x, c] - old[y, x, c]), np.float32(0))
