"""The unit of undo: a box and the values that were in it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from scenebrush.arrays import Box, Mask
from scenebrush.evidence import Click
from scenebrush.projects import Review, Work


@dataclass
class Patch:
    box: Box
    layers: dict[str, Mask]
    clicks: list[Click]
    review: Review

    @classmethod
    def take(cls, work: Work, box: Box, layers: Iterable[str]) -> Self:
        pixels = {name: work.layers[name][box.slices].copy() for name in layers}
        return cls(box, pixels, list(work.evidence.clicks), work.review)

    @property
    def nbytes(self) -> int:
        return sum(pixels.nbytes for pixels in self.layers.values())

    def swap(self, work: Work) -> None:
        """Exchange contents with `work`: the first call undoes, the next redoes."""
        for name, pixels in self.layers.items():
            region = work.layers[name][self.box.slices]
            self.layers[name] = region.copy()
            region[:] = pixels
        self.clicks, work.evidence.clicks = work.evidence.clicks, self.clicks
        self.review, work.review = work.review, self.review
