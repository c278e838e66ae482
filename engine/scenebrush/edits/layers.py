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
from scenebrush.edits.fields import Field, blurred, ramp, spread, weighted_means
from scenebrush.edits.light import Space, averaged, tiles
from scenebrush.edits.mattes import Matte
from scenebrush.parallel import in_parts, kernel
from scenebrush.scaling import Size

Change = Callable[[Floats, Box], Floats]
"""From the target's colours in a box of the frame to new ones. It must not write to the old."""

PURE = (np.linspace(0, 1, 256) ** 16).astype(np.float32)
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
        return averaged(pixels[self.box.slices], self.size)


class Layer:
    """The light of a frame before an edit, and the edit's matte there."""

    def __init__(self, light: Floats, frame: Frame, matte: Matte, opacity: Mask) -> None:
        self._parts: dict[Box, tuple[Floats, Floats]] = {}
        self.light, self.frame, self.matte, self.opacity = light, frame, matte, opacity
        self.space: Space = matte.scene.space
        self.long_side = matte.scene.long_side * frame.scale
        """Of the whole photo, in the frame's pixels."""

    def apply(self, change: Change, result: Floats) -> None:
        """`result` may be the layer's own light. If not, the layer keeps its work for the next change."""
        colours = self._colours

        def apply_to(strip: Box) -> None:
            if result is not self.light:
                result[strip.slices] = self.light[strip.slices]
            left, _, width, _ = cv2.boundingRect(self.opacity[strip.slices])
            if width:
                part = Box(left, strip.top, left + width, strip.bottom)
                old, shares = self._parts.get(part) or self._unmixed(colours, part)
                if result is not self.light:
                    self._parts[part] = old, shares
                _add_change(
                    old, np.ascontiguousarray(change(old, part)), shares, left, result[part.slices[0]]
                )

        in_strips(apply_to, self.frame.size)

    def isolate(self, result: Floats) -> None:
        """Take the colour of the rest out of the target's border."""
        colours = self._colours

        def isolate_in(strip: Box) -> None:
            result[strip.slices] = self._unmixed(colours, strip)[0]

        in_strips(isolate_in, self.frame.size)

    def _unmixed(self, colours: Field, part: Box) -> tuple[Floats, Floats]:
        """The target's colours, and its share of each channel."""
        own = self.light[part.slices].copy()
        shares = np.empty_like(own)
        _unmix(own, shares, self.opacity, *colours, np.float32(self.matte.unmixing), part.left, part.top)
        return own, shares

    @cached_property
    def _colours(self) -> Field:
        """The local colours of the target and of the rest, and how far the rest's is known, (h, w, 7)."""
        step = max(2, round(self.long_side / _COLOUR_CELLS))
        if not self.matte.unmixing:
            return Field(np.zeros((1, 1, 7), np.float32), step)
        ours, theirs = (
            weighted_means(self.light, self.opacity, weights, step, min(step, 6))
            for weights in (PURE, PURE[::-1].copy())
        )
        known = ramp(blurred(theirs[..., 3], 0.7), 0.02, 0.15)  # A twig has no pixel to itself.
        return Field(np.dstack([spread(ours), spread(theirs), known]), step)


def in_strips(function: Callable[[Box], None], size: Size) -> None:
    """Call `function` on runs of rows that fit the cache. Threads take turns, so that they share the work."""
    strips = tiles(Box.whole(size), max(1, _STRIP_PIXELS // size[1]))
    waiting = iter(strips)

    def take_turns(start: int, stop: int) -> None:
        for strip in waiting:
            function(strip)

    in_parts(take_turns, len(strips))


def _middles(start: int, stop: int, origin: int, step: float) -> Floats:
    return (origin + (np.arange(start, stop) + 0.5) * step).astype(np.float32)


@kernel
def _unmix(
    own: Floats,
    shares: Floats,
    opacity: Mask,
    colours: Floats,
    step: int,
    strength: np.float32,
    left: int,
    top: int,
) -> None:
    """Explain each mixed pixel by the local colours of the two sides.

    What that leaves is texture of both. Beside a clipped sky, each channel has a share of its own.
    """
    rows, columns = colours.shape[:2]
    zero, one, local = np.float32(0), np.float32(1), np.empty(7, np.float32)
    for y in range(own.shape[0]):
        row = min(max((top + y + 0.5) / step - 0.5, 0), rows - 1)
        above, below, down = colours[int(row)], colours[min(int(row) + 1, rows - 1)], np.float32(row % 1)
        levels = opacity[top + y, left:]
        for x in range(own.shape[1]):
            shares[y, x, 0] = shares[y, x, 1] = shares[y, x, 2] = levels[x] * np.float32(1 / 255)
        for x in range(own.shape[1] if strength else 0):
            if levels[x] == 0 or levels[x] == 255:
                continue
            column = min(max((left + x + 0.5) / step - 0.5, 0), columns - 1)
            first, second = np.uint32(column), np.uint32(min(column + 1, columns - 1))
            across, whole = np.float32(column - first), shares[y, x, 0]
            for c in range(7):
                upper = above[first, c] + across * (above[second, c] - above[first, c])
                lower = below[first, c] + across * (below[second, c] - below[first, c])
                local[c] = upper + down * (lower - upper)
            clipped = min(max(np.float32(8) * max(local[0], local[1], local[2]) - np.float32(6.6), zero), one)
            for c in range(3):
                mix, gap = own[y, x, c], local[c] - local[c + 3]
                rest, noise = mix - local[c + 3] - whole * gap, np.float32(0.1) * mix + np.float32(1e-4)
                shift = clipped * local[6] * rest * gap / (gap * gap + noise * noise)
                shift = min(max(shift, np.float32(-0.9) * min(whole, one - whole)), whole, one - whole)
                colour = min(max(local[c] + rest - shift * gap, zero), mix / (whole + shift), max(mix, one))
                own[y, x, c] = mix + strength * (colour - mix)
                shares[y, x, c] = whole + strength * shift


@kernel
def _add_change(old: Floats, new: Floats, shares: Floats, left: int, light: Floats) -> None:
    for y in range(len(old)):
        before, after, share = old[y].reshape(-1), new[y].reshape(-1), shares[y].reshape(-1)
        row = light[y].reshape(-1)[3 * left :]
        for i in range(len(before)):
            row[i] = max(row[i] + share[i] * (after[i] - before[i]), np.float32(0))
