"""A part of the photo on a grid small enough to solve at once, with what corrections need to know of it."""

from functools import cached_property
from math import sqrt

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Floats, Image, Ints, Mask
from scenebrush.crf.expansion import Edges
from scenebrush.crf.potentials import edge_costs
from scenebrush.evidence import Evidence
from scenebrush.lab import to_lab
from scenebrush.scaling import Size, resize_image, resize_mask, resize_strokes, size_within
from scenebrush.textons.descriptors import blur
from scenebrush.textons.dictionary import k_means, nearest

PIXELS = 40_000
_LOOKS = 64
_LOOK_SAMPLE = 3000
_LIGHT = 0.6  # shadows change lightness within one object
_TEXTURE = 4.0


class Site:
    def __init__(self, image: Image, box: Box, pixels: int = PIXELS) -> None:
        self.box = box
        self.size = size_within(pixels, box.shape)
        self._lab = to_lab(resize_image(image[box.slices], self.size))
        self._evenness = edge_costs(self._lab, 1, 0)

    @cached_property
    def features(self) -> Floats:
        """Colour and texture, (4, h, w)."""
        lab = self._lab
        light = np.ascontiguousarray(lab[..., 0])
        roughness = _TEXTURE * np.log(blur(np.abs(light - blur(light, 1)), 1.5) + 0.5)
        return np.array([_LIGHT * light, lab[..., 1], lab[..., 2], roughness])

    @cached_property
    def smooth_features(self) -> Floats:
        return np.array([blur(plane, 0.9) for plane in self.features])

    @cached_property
    def colours(self) -> Floats:
        """With the grain blurred away, (3, h, w)."""
        return np.array([blur(plane, 1.5) for plane in self.features[:3]])

    @cached_property
    def slope(self) -> Floats:
        """How much `colours` change from one pixel to the next, round each pixel."""
        squares = sum(
            np.diff(self.colours, axis=axis, append=self.colours.take([-1], axis)) ** 2 for axis in (1, 2)
        )
        return blur(np.sqrt(np.sum(squares, axis=0)), 1.5)

    @cached_property
    def _looks(self) -> tuple[Ints, Floats]:
        """A cluster of colour and texture for each pixel, and how alike the clusters are."""
        points = self.features.reshape(4, -1).T
        rng = np.random.default_rng(0)
        centres = k_means(points[rng.integers(len(points), size=_LOOK_SAMPLE)], _LOOKS, rng, 4)
        gaps = np.square(centres[:, None] - centres).sum(axis=2)
        kinship = np.exp(-gaps / (np.median(np.sort(gaps)[:, 1]) + 1e-3))
        return nearest(points, centres).reshape(self.size), kinship / kinship.sum(axis=0)

    @property
    def zoom(self) -> float:
        """Grid pixels to a pixel of the photo."""
        return sqrt(self.size[0] * self.size[1] / (self.box.shape[0] * self.box.shape[1]))

    def edges(self, contrast: float, bias: float) -> Edges:
        return Edges(*(contrast * evenness + bias for evenness in self._evenness))

    def likelihood(self, weights: Floats | Flags) -> Floats:
        """How likely each pixel's look is among the pixels that `weights` picks out, as a log."""
        looks, kinship = self._looks
        counts = kinship @ np.bincount(looks.ravel(), weights.ravel(), _LOOKS)
        return np.log(counts / (counts.sum() + 1e-9) + 0.05 / _LOOKS).astype(np.float32).take(looks)

    def cell(self, x: int, y: int) -> tuple[int, int]:
        return cell_of(x, y, self.box, self.size)

    def in_photo(self, cells: Box) -> Box:
        return cells.scaled(self.size, self.box.shape).moved(self.box.left, self.box.top)

    def under(self, places: Flags, size: Size, photo: Box) -> Ints:
        """The cells of another grid, of `size` over the photo, that `places` lie in, as flat indices."""
        ys, xs = np.divmod(np.flatnonzero(places), self.size[1])
        ys = (self.box.top + (ys + 0.5) * self.box.shape[0] / self.size[0]) * size[0] // photo.bottom
        xs = (self.box.left + (xs + 0.5) * self.box.shape[1] / self.size[1]) * size[1] // photo.right
        return np.unique(ys * size[1] + xs).astype(np.intp)

    def labels(self, labels: Mask) -> Mask:
        return resize_mask(labels[self.box.slices], self.size)

    def sample(self, plane: Floats, covered: Box) -> Floats:
        """A plane of any size that covers a part of the photo, interpolated onto the grid."""
        across, down = plane.shape[1] / covered.shape[1], plane.shape[0] / covered.shape[0]
        x_step, y_step = across * self.box.shape[1] / self.size[1], down * self.box.shape[0] / self.size[0]
        to_plane = [
            [x_step, 0, across * (self.box.left - covered.left) + (x_step - 1) / 2],
            [0, y_step, down * (self.box.top - covered.top) + (y_step - 1) / 2],
        ]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        sampled = cv2.warpAffine(
            plane, np.array(to_plane), self.size[::-1], None, flags, cv2.BORDER_REPLICATE
        )
        return np.asarray(sampled, np.float32)


def cell_of(x: int, y: int, box: Box, size: Size) -> tuple[int, int]:
    """The row and column that hold a pixel of the photo, on a grid of `size` over `box`."""
    height, width = box.shape
    return (2 * (y - box.top) + 1) * size[0] // (2 * height), (2 * (x - box.left) + 1) * size[1] // (
        2 * width
    )


def said_otherwise(label: int, evidence: Evidence, box: Box, size: Size, overruled: int) -> Flags:
    """Where a stroke or a click rules `label` out, on a grid of `size` over `box`.

    Strokes of the class `overruled` do not count.
    """
    strokes = resize_strokes(evidence.strokes[box.slices], size)
    against = (strokes != UNLABELLED) & (strokes != label) & (strokes != overruled)
    for click in evidence.clicks:
        if box.holds(click.x, click.y) and not click.allows(label):
            against[cell_of(click.x, click.y, box, size)] = True
    return against
