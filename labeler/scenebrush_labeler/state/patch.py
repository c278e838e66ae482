"""The unit of undo: a box and the values that were in it."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from threading import Lock
from typing import TYPE_CHECKING, Self

import numpy as np

from scenebrush.arrays import Box, Mask
from scenebrush.evidence import Click
from scenebrush.projects import Review, Work
from scenebrush_labeler.workers.packing import pack, unpack

if TYPE_CHECKING:
    from scenebrush import Recipe

Pixels = Mask | bytes | int
"""As they are, compressed, or the one value that they all have."""
Places = set[tuple[str, Box]]
"""Boxes, each with the name of its layer."""


def extent(places: Places) -> Box | None:
    return reduce(Box.joined, (box for _, box in places)) if places else None


@dataclass
class Patch:
    box: Box
    layers: dict[str, Pixels]
    clicks: list[Click]
    review: Review
    recipe: Recipe | None
    finished: bool
    absent: frozenset[int]

    @classmethod
    def take(cls, work: Work, box: Box, layers: Iterable[str]) -> Self:
        pixels = {name: _kept(work.layers[name][box.slices]) for name in layers}
        return cls(
            box,
            pixels,
            list(work.evidence.clicks),
            work.review,
            work.recipe,
            work.evidence.finished,
            work.absent,
        )

    @property
    def nbytes(self) -> int:
        return sum(map(sys.getsizeof, self.layers.values()))

    @property
    def places(self) -> Places:
        return {(name, self.box) for name in self.layers if all(self.box.shape)}

    def value(self, layer: str) -> int:
        """For a patch of one pixel."""
        pixels = self.layers[layer]
        assert isinstance(pixels, int)
        return pixels

    def compress(self, changing: Lock) -> None:
        """For another thread than the one that swaps, which does so while it holds `changing`."""
        for name, pixels in list(self.layers.items()):
            if isinstance(pixels, np.ndarray):
                compressed = pack(pixels)
                with changing:
                    if self.layers[name] is pixels:
                        self.layers[name] = compressed

    def paste(self, layers: dict[str, Mask]) -> None:
        """Write its pixels into those of `layers` that it has."""
        for name in self.layers.keys() & layers.keys():
            pixels = self.layers[name]
            layers[name][self.box.slices] = (
                unpack(pixels, self.box.shape) if isinstance(pixels, bytes) else pixels
            )

    def swap(self, work: Work) -> None:
        """Exchange contents with `work`: the first call undoes, the next redoes."""
        present = Patch.take(work, self.box, self.layers)
        self.paste(work.layers)
        self.layers = present.layers
        self.clicks, work.evidence.clicks = work.evidence.clicks, self.clicks
        self.review, work.review = work.review, self.review
        self.recipe, work.recipe = work.recipe, self.recipe
        self.finished, work.evidence.finished = work.evidence.finished, self.finished
        self.absent, work.absent = work.absent, self.absent


def _kept(region: Mask) -> Pixels:
    lowest = int(region.min(initial=255))
    return lowest if lowest >= region.max(initial=0) else region.copy()
