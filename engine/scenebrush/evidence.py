"""What the user has said about one photo: the label layers that no model may change."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Mask, blank_mask, put

FREE, HELD, OUTLINED = UNLABELLED, 0, 1
"""A new model may change a free pixel's label. The user has selected the others. An outline may not grow."""


class Click(NamedTuple):
    """Pixel (x, y) is class `label` or, if `rejected`, is not."""

    x: int
    y: int
    label: int
    rejected: bool = False

    def allows(self, label: int) -> bool:
        return bool(label == self.label) != self.rejected

    def lies_in(self, where: Flags, box: Box) -> bool:
        """On a true pixel of `where`, which covers `box`."""
        return box.holds(self.x, self.y) and bool(where[self.y - box.top, self.x - box.left])


@dataclass
class Evidence:
    """Strokes and clicks over a base (an accepted segmentation or an imported mask), at full size.

    Where they meet on a pixel the later action wins.
    """

    base: Mask
    strokes: Mask
    clicks: list[Click] = field(default_factory=list)
    held: Mask = field(default_factory=lambda: blank_mask((0, 0)))
    """`FREE`, `HELD` or `OUTLINED` for each pixel. A stroke that is held is exact, and never spreads."""
    finished: bool = False
    """Whether the base's gaps are deliberate. Nothing is then predicted, and corrections change the base."""

    def __post_init__(self) -> None:
        if not self.held.size:
            self.held = blank_mask(np.shape(self.base))

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> Self:
        return cls(blank_mask(shape), blank_mask(shape))

    def copy(self) -> "Evidence":
        return Evidence(
            self.base.copy(), self.strokes.copy(), list(self.clicks), self.held.copy(), self.finished
        )

    def add_click(self, click: Click) -> None:
        """Rejections of one pixel add up; any other click replaces what was said there."""
        self.clicks = [
            earlier
            for earlier in self.clicks
            if earlier[:2] != click[:2] or (earlier.rejected and click.rejected and earlier != click)
        ]
        self.clicks.append(click)
        self.strokes[click.y, click.x] = UNLABELLED

    def add_strokes(self, patch: Mask, box: Box, exact: bool = False) -> None:
        """Paint `patch`, which covers `box` and is 255 where the brush did not pass."""
        painted = patch != UNLABELLED
        put(self.strokes[box.slices], patch, painted)
        put(self.held[box.slices], HELD if exact else FREE, painted)
        self._drop_clicks(painted, box)

    def erase(self, where: Flags, box: Box) -> None:
        """Remove every layer's labels from the true pixels of `where`, which covers `box`."""
        put(self.strokes[box.slices], UNLABELLED, where)
        put(self.base[box.slices], UNLABELLED, where)
        put(self.held[box.slices], FREE, where)
        self._drop_clicks(where, box)

    def truth(self) -> Mask:
        """The layers merged: what is saved, trained on and exported. A click counts at its own pixel."""
        truth = np.where(self.strokes == UNLABELLED, self.base, self.strokes)
        for click in self.clicks:
            if not click.rejected:
                truth[click.y, click.x] = click.label
            elif truth[click.y, click.x] == click.label:
                truth[click.y, click.x] = UNLABELLED
        return truth

    def _drop_clicks(self, where: Flags, box: Box) -> None:
        self.clicks = [click for click in self.clicks if not click.lies_in(where, box)]
