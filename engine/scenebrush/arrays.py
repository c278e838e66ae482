"""The array layouts that the whole library shares."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scenebrush.errors import ScenebrushError

Image = NDArray[np.uint8]
"""Upright sRGB, (H, W, 3)."""

Mask = NDArray[np.uint8]
"""Class ids, (H, W)."""

Floats = NDArray[np.float32]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]

UNLABELLED = 255


def checked_image(pixels: Image) -> Image:
    """For what callers pass in: kernels trust their input."""
    array = np.asarray(pixels)
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] != 3 or not array.size:
        raise ScenebrushError(
            f"An image is uint8 of shape (height, width, 3), not {array.dtype} of shape {array.shape}. "
            "scenebrush.read_image makes one from a file."
        )
    return np.ascontiguousarray(array)


def blank_mask(shape: tuple[int, ...]) -> Mask:
    return np.full(shape[:2], UNLABELLED, np.uint8)


def put(mask: Mask, labels: Mask | int, where: Flags) -> None:
    """As `np.copyto`, but with no branch for each pixel, which is several times faster."""
    difference = mask ^ labels
    difference *= where
    mask ^= difference


class Box(NamedTuple):
    """A rectangle of pixels; `right` and `bottom` lie just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def whole(cls, shape: tuple[int, ...]) -> Self:
        return cls(0, 0, shape[1], shape[0])

    @classmethod
    def around(cls, flags: Flags) -> Self | None:
        """The smallest box that holds every true pixel, if there is one."""
        rows = flags.any(axis=1)
        return cls.spanning(rows, flags.any(axis=0)) if rows.any() else None

    @classmethod
    def spanning(cls, rows: ArrayLike, columns: ArrayLike) -> Self | None:
        """From the first true row and column to the last, if there are any."""
        ys, xs = np.flatnonzero(rows), np.flatnonzero(columns)
        return cls(int(xs[0]), int(ys[0]), int(xs[-1]) + 1, int(ys[-1]) + 1) if len(ys) else None

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.right - self.left

    def holds(self, x: int, y: int) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom

    def moved(self, dx: int, dy: int) -> "Box":
        return Box(self.left + dx, self.top + dy, self.right + dx, self.bottom + dy)

    def scaled(self, old: tuple[int, int], new: tuple[int, int]) -> "Box":
        """The same part of an image whose (height, width) changes from `old` to `new`."""
        left, right = (round(x * new[1] / old[1]) for x in (self.left, self.right))
        top, bottom = (round(y * new[0] / old[0]) for y in (self.top, self.bottom))
        return Box(left, top, right, bottom)

    def grown(self, margin: int) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def clipped(self, bounds: "Box") -> "Box":
        """The part inside `bounds`; it has no area if they do not meet."""
        left, right = (min(max(x, bounds.left), bounds.right) for x in (self.left, self.right))
        top, bottom = (min(max(y, bounds.top), bounds.bottom) for y in (self.top, self.bottom))
        return Box(left, top, right, bottom)

    def joined(self, other: "Box") -> "Box":
        return Box(
            min(self.left, other.left),
            min(self.top, other.top),
            max(self.right, other.right),
            max(self.bottom, other.bottom),
        )
