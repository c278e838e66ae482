"""COCO's run lengths: counts of pixels down the columns, by turns outside and inside a region.

pycocotools converts only to and from whole masks, which for each small region of a large photo is slow.
"""

import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import Flags, Mask

Counts = NDArray[np.int64]


def counts_of(left: int, top: int, pixels: Flags, shape: tuple[int, ...]) -> Counts:
    """The counts for a region whose box is at (left, top) in a photo of `shape`."""
    columns, rows = np.nonzero(np.diff(pixels.T, axis=1, prepend=False, append=False))
    # A run that reaches the bottom of one column and goes on at the top of the next is one run.
    edges, times = np.unique((columns + left) * shape[0] + rows + top, return_counts=True)
    counts = np.diff(edges[times == 1], prepend=0, append=shape[0] * shape[1])
    return counts if counts[-1] else counts[:-1]


def decompressed(text: str | bytes) -> Counts:
    """Each count is signed, in five bits a character, and from the fourth on is added to the last but one."""
    codes = np.frombuffer(text.encode() if isinstance(text, str) else text, np.uint8).astype(np.int64) - 48
    if not len(codes) or codes.min() < 0 or codes.max() > 63 or codes[-1] & 32:
        return np.empty(0, np.int64)
    ends = np.flatnonzero(codes < 32)
    starts = np.r_[0, ends[:-1] + 1]
    shifts = 5 * (np.arange(len(codes)) - np.repeat(starts, ends - starts + 1))
    counts = np.add.reduceat((codes & 31) << shifts, starts) - ((codes[ends] & 16) << shifts[ends] + 1)
    counts[1::2], counts[2::2] = counts[1::2].cumsum(), counts[2::2].cumsum()
    return counts


def paint(columns: Mask, counts: Counts, id_: int) -> None:
    """Paint a region on a mask whose columns lie end to end."""
    runs = counts[1 : len(counts) // 2 * 2]
    inside = np.repeat(np.arange(len(runs)) % 2 == 0, runs)
    np.copyto(columns[counts[0] : counts[0] + len(inside)], id_, where=inside)
