"""Optical flow from one frame back to an earlier one, and how far to believe it."""

import cv2
import numpy as np

from scenebrush.arrays import Floats, Image, Mask
from scenebrush.scaling import Size, resize_image, resize_scores, size_of, size_with

_COARSE_PIXELS = 240 * 180
_SHORTEST_SIDE = 32  # OpenCV's flow fails on much less.
_CHANNELS_AT_ONCE = 4  # The limit of OpenCV's remap, in some versions.
_CHANGED_LEVELS = 20
"""A mean difference in R, G and B at which a place is as likely as not to show something else."""
_CUT = 0.7
"""The share of fine detail that motion fails to explain: under 0.4 within a shot, over 0.8 across a cut."""
_NOISE = 4.0


def flow_view(image: Image, pixels: int = _COARSE_PIXELS, shape: tuple[int, ...] | None = None) -> Image:
    """`image` at a size to find its motion in, in the proportions of `shape` or its own."""
    height, width = size_with(pixels, shape or image.shape)
    return resize_image(image, (max(height, _SHORTEST_SIDE), max(width, _SHORTEST_SIDE)))


class Motion:
    """Where each place of the view `now` was in the view `before`. `fine` flow takes ten times as long."""

    def __init__(self, before: Image, now: Image, fine: bool = False) -> None:
        solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        solver.setFinestScale(0 if fine else 1)
        self._flow = np.asarray(solver.calc(_grey(now), _grey(before), None), np.float32)  # type: ignore[call-overload]
        self._now, sources = now, self.sources(size_of(now))
        self._moved = _remap(before, sources, cv2.INTER_LINEAR)
        difference = cv2.blur(cv2.absdiff(self._moved, now) @ np.full(3, 1 / 3, np.float32), (5, 5))
        inside = cv2.inRange(sources, (-1, -1), size_of(now)[::-1]) > 0
        self.trust: Floats = inside / (1 + np.square(np.square(difference / _CHANGED_LEVELS)))
        """(h, w): 1 where `now` looks like `before` moved, and 0 where it shows something new."""

    @property
    def is_cut(self) -> bool:
        """Whether the two views show different scenes. For views of the usual size."""
        moved, now = _detail(self._moved), _detail(self._now)
        return bool(np.square(moved - now).mean() > _CUT * ((moved * moved + now * now).mean() + _NOISE))

    def sources(self, size: Size) -> Floats:
        """For each pixel of a grid of `size`, the (x, y) that it came from on that grid."""
        sources = resize_scores(self._flow, size).copy()
        for axis, places in ((0, np.arange(size[0])[:, None]), (1, np.arange(size[1]))):
            sources[..., 1 - axis] *= size[axis] / self._flow.shape[axis]
            sources[..., 1 - axis] += places.astype(np.float32)
        return sources

    def trust_on(self, size: Size) -> Floats:
        """(h, w, 1)."""
        return resize_scores(self.trust[..., None], size)

    def moved_labels(self, labels: Mask) -> Mask:
        """Labels of `before`, of any size, where they are now."""
        return _remap(labels, self.sources(size_of(labels)), cv2.INTER_NEAREST)

    def moved_scores(self, scores: Floats) -> Floats:
        """The same for (h, w, n)."""
        sources = self.sources(size_of(scores))
        parts = np.split(scores, range(_CHANNELS_AT_ONCE, scores.shape[2], _CHANNELS_AT_ONCE), axis=2)
        return np.dstack([_remap(part, sources, cv2.INTER_LINEAR) for part in parts])


def _remap(array: np.ndarray, sources: Floats, method: int) -> np.ndarray:
    return cv2.remap(array, sources, None, method, borderMode=cv2.BORDER_REPLICATE)


def _grey(image: Image) -> np.ndarray:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def _detail(image: Image) -> Floats:
    grey = _grey(image).astype(np.float32)
    return grey - cv2.blur(grey, (7, 7))
