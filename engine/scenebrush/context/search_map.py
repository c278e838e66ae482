"""Where to look for a class in and round one photo, and the drawing of that."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import Box, Flags, Floats, Image
from scenebrush.images.lettering import Entry, can_write, legend
from scenebrush.scaling import Size, resize_image, size_of, size_with

_DRAWN_PIXELS = 640 * 480
_BEYOND_COLOUR = 48
_MOST_OPAQUE = 0.7


@dataclass(frozen=True, eq=False)
class SearchMap:
    chances: Floats
    """Of the class being in each cell, summing to one. The grid is twice as high and twice as wide as the
    photo, which is in its middle."""

    @property
    def frame(self) -> Box:
        """The cells of the photo itself."""
        return _middle(self.chances.shape)

    @property
    def inside(self) -> Flags:
        flags = np.zeros(self.chances.shape, bool)
        flags[self.frame.slices] = True
        return flags

    def best(self, beyond: bool = False) -> tuple[float, float]:
        """The likeliest (x, y) inside the frame, or beyond it, as shares of the photo's width and height."""
        rows, columns = self.chances.shape
        row, column = divmod(int(np.where(self.inside != beyond, self.chances, -1).argmax()), columns)
        return (2 * column + 1) / columns - 0.5, (2 * row + 1) / rows - 0.5

    def directions(self) -> dict[str, float]:
        """The chance in the frame, and past each of its sides. A corner is past two sides."""
        frame, chances = self.frame, self.chances
        parts = {
            "inside": chances[frame.slices],
            "left": chances[:, : frame.left],
            "right": chances[:, frame.right :],
            "above": chances[: frame.top],
            "below": chances[frame.bottom :],
        }
        return {name: float(part.sum()) for name, part in parts.items()}

    def overlay(self, size: Size) -> NDArray[np.uint8]:
        """The whole map at `size`, RGBA with straight alpha: clear where the class is less likely than
        on average, then from purple to yellow."""
        odds = np.log(np.maximum(self.chances * self.chances.size, 1e-6))
        odds = cv2.resize(odds, size[::-1], interpolation=cv2.INTER_CUBIC)
        heat = np.clip(odds / max(odds.max(), 0.5), 0, 1)
        return np.dstack([_colours(heat), (255 * _MOST_OPAQUE * np.minimum(2 * heat, 1)).astype(np.uint8)])

    def draw(self, image: Image, name: str = "") -> Image:
        """The photo amid its unseen surroundings under the overlay, with a legend for the class `name`.

        Rings mark the best place inside the frame and the best beyond it, unless they are below average.
        """
        height, width = size_with(_DRAWN_PIXELS, self.chances.shape, 2)
        canvas = np.full((2 * height, 2 * width, 3), _BEYOND_COLOUR, np.uint8)
        frame = _middle(canvas.shape)
        canvas[frame.slices] = resize_image(image, (height, width))
        overlay = self.overlay((2 * height, 2 * width))
        opacity = overlay[..., 3:] / np.float32(255)
        canvas = (canvas * (1 - opacity) + overlay[..., :3] * opacity).astype(np.uint8)
        cv2.rectangle(canvas, frame[:2], frame[2:], (255, 255, 255), 2)
        band = legend(_entries(name), size_of(canvas))
        canvas[len(canvas) - len(band) :] = band
        likely = self.chances > self.chances.mean()
        for x, y in (self.best(beyond) for beyond in (False, True) if likely[self.inside != beyond].any()):
            _ring(canvas, (round(frame.left + x * width), round(frame.top + y * height)))
        return canvas


def _entries(name: str) -> list[Entry]:
    ring = np.full((48, 48, 3), _BEYOND_COLOUR, np.uint8)
    _ring(ring, (24, 24))
    low, high = _colours(np.array([[0.25, 1]], np.float32)).reshape(2, 1, 1, 3)
    return [
        (None, f"Where to look for {name if name and can_write(name) else 'the class'}:"),
        (high, "likeliest"),
        (low, "above average"),
        (ring, "best place inside the frame, and beyond it"),
    ]


def _colours(heat: Floats) -> Image:
    return np.asarray(cv2.applyColorMap((255 * heat).astype(np.uint8), cv2.COLORMAP_PLASMA), np.uint8)[
        ..., ::-1
    ]


def _ring(canvas: Image, centre: tuple[int, int]) -> None:
    for colour, thickness in (((0, 0, 0), 7), ((255, 255, 255), 3)):
        cv2.circle(canvas, centre, 18, colour, thickness, cv2.LINE_AA)


def _middle(shape: tuple[int, ...]) -> Box:
    return Box(shape[1] // 4, shape[0] // 4, shape[1] - shape[1] // 4, shape[0] - shape[0] // 4)
