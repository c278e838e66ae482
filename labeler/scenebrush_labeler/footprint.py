"""The pixels that a tool passed over."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from scenebrush.arrays import Box, Flags, Mask

TILE = 128


@dataclass(frozen=True, eq=False)
class Footprint:
    """One bit a pixel, in runs of tiles: a long thin stroke costs little, and a fill has few pieces."""

    box: Box
    bits: dict[Box, Mask]

    @classmethod
    def of(cls, where: Flags, box: Box) -> Self:
        """Of the true pixels of `where`, which covers `box`."""
        bits, step = {}, TILE // 8
        for top in range(0, box.shape[0], TILE):
            band = np.packbits(where[top : top + TILE], axis=1)
            used = np.maximum.reduceat(band.max(axis=0), np.arange(0, band.shape[1], step)) > 0
            edges = np.flatnonzero(np.diff(used, prepend=False, append=False))
            for start, stop in edges.reshape(-1, 2).tolist():
                run = Box(start * TILE, top, stop * TILE, top + TILE).moved(box.left, box.top)
                bits[run.clipped(box)] = band[:, start * step : stop * step].copy()
        return cls(box, bits)

    def pieces(self) -> Iterator[tuple[Flags, Box]]:
        for run, bits in self.bits.items():
            yield np.unpackbits(bits, axis=1, count=run.shape[1]).view(np.bool_), run

    def unpacked(self) -> Flags:
        whole = np.zeros(self.box.shape, np.bool_)
        for where, run in self.pieces():
            whole[run.moved(-self.box.left, -self.box.top).slices] = where
        return whole
