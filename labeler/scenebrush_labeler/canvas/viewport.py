"""Where the photo lies on screen."""

import math
from dataclasses import dataclass, replace

import numpy as np

from scenebrush.arrays import Box, Ints

MAX_SCALE = 64.0
MAX_FIT_SCALE = 8.0
MARGIN = 12
DRAFT_PIXELS = 900_000


@dataclass
class Viewport:
    """Screen positions are in device pixels, so that one photo pixel can be hit at any screen scale."""

    shape: tuple[int, int] = (1, 1)
    width: int = 1
    height: int = 1
    scale: float = 1.0
    left: float = 0.0
    top: float = 0.0
    """With `left`, the screen position of the photo's corner."""
    fitted: bool = True
    room: float = 1.0

    def fit(self) -> None:
        self.scale, self.fitted = self.fit_scale / self.room, True
        self._centre(self.shape[1] / 2, self.shape[0] / 2)

    def resize(self, width: int, height: int) -> None:
        centre = self.to_photo(self.width / 2, self.height / 2)
        self.width, self.height = width, height
        if self.fitted:
            self.fit()
        else:
            self._centre(*centre)

    def zoom(self, factor: float, x: float, y: float) -> None:
        """Keep the point under screen position (x, y) where it is."""
        photo_x, photo_y = self.to_photo(x, y)
        self.scale = min(max(self.scale * factor, min(self.fit_scale / 2, 0.25)), MAX_SCALE)
        self.left, self.top = x - photo_x * self.scale, y - photo_y * self.scale
        self.pan(0, 0)

    def pan(self, dx: float, dy: float) -> None:
        """The photo cannot leave the middle of the screen, so it is never lost."""
        self.left = min(max(self.left + dx, self.width / 2 - self.shape[1] * self.scale), self.width / 2)
        self.top = min(max(self.top + dy, self.height / 2 - self.shape[0] * self.scale), self.height / 2)
        self.fitted = False

    def reveal(self, box: Box) -> None:
        if box.clipped(self.visible) != box:
            self._centre((box.left + box.right) / 2, (box.top + box.bottom) / 2)
            self.fitted = False

    def coarser(self, step: int) -> "Viewport":
        """The same view on a screen whose pixels are `step` times as wide."""
        width, height = (math.ceil(side / step) for side in (self.width, self.height))
        scale, left, top = (value / step for value in (self.scale, self.left, self.top))
        return replace(self, width=width, height=height, scale=scale, left=left, top=top)

    def to_photo(self, x: float, y: float) -> tuple[float, float]:
        return (x - self.left) / self.scale, (y - self.top) / self.scale

    def to_screen(self, x: float, y: float) -> tuple[float, float]:
        return x * self.scale + self.left, y * self.scale + self.top

    def screen_box(self, box: Box) -> Box:
        """The screen pixels whose centres lie in `box`."""
        corners = (*self.to_screen(box.left, box.top), *self.to_screen(box.right, box.bottom))
        return Box(*(math.ceil(value - 0.5) for value in corners))

    def pixels_under(self, area: Box) -> tuple[Ints, Ints]:
        """The photo's row for each row of the screen `area`, and its column for each column."""
        rows = (np.arange(area.top, area.bottom) + 0.5 - self.top) / self.scale
        columns = (np.arange(area.left, area.right) + 0.5 - self.left) / self.scale
        return rows.clip(0, self.shape[0] - 1).astype(int), columns.clip(0, self.shape[1] - 1).astype(int)

    @property
    def visible(self) -> Box:
        (left, top), (right, bottom) = self.to_photo(0, 0), self.to_photo(self.width, self.height)
        box = Box(math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom))
        return box.clipped(Box.whole(self.shape))

    @property
    def draft_step(self) -> int:
        """How much more coarsely a large screen is drawn while its picture keeps changing."""
        return max(round(math.sqrt(self.width * self.height / DRAFT_PIXELS)), 1)

    @property
    def fit_scale(self) -> float:
        width, height = (max(side - 2 * MARGIN, 1) for side in (self.width, self.height))
        return min(width / self.shape[1], height / self.shape[0], MAX_FIT_SCALE)

    def _centre(self, x: float, y: float) -> None:
        self.left, self.top = self.width / 2 - x * self.scale, self.height / 2 - y * self.scale
