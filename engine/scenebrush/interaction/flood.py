"""Connected regions."""

import cv2
import numpy as np

from scenebrush.arrays import Box, Flags, Ints, Mask
from scenebrush.parallel import kernel


def joined_to(region: Flags, seeds: Flags) -> Flags:
    """The seeds, and the connected parts of `region` that touch them."""
    count, parts = cv2.connectedComponents((region | seeds).view(np.uint8))
    touched = np.bincount(parts[seeds], minlength=count) > 0
    return touched.take(np.asarray(parts, np.int32))


def run_starts(flags: Flags, box: Box, labels: Mask) -> Ints:
    """Seeds for the true pixels of `flags`, which covers `box`: the first of each run of one label."""
    under, starts = labels[box.slices], flags.copy()
    starts[:, 1:] &= ~flags[:, :-1] | (under[:, 1:] != under[:, :-1])
    return np.column_stack(np.divmod(np.flatnonzero(starts), box.shape[1])) + np.array([box.top, box.left])


def departures(labels: Mask, prediction: Mask, seeds: Ints) -> tuple[Box, Flags]:
    """Where `labels` depart from `prediction` in the regions of one label that hold `seeds`, (n, 2) of y, x.

    A region ends where the two agree. The flags cover the box, which may be empty.
    The cost follows the regions' area, not the photo's.
    """
    reached = np.zeros(labels.shape, np.bool_)
    box = Box(*_flood(labels, np.ascontiguousarray(prediction), np.ascontiguousarray(seeds), reached))
    return box, reached[box.slices]


@kernel
def _flood(labels: Mask, prediction: Mask, seeds: Ints, reached: Flags) -> tuple[int, int, int, int]:
    """Fill 8-connected runs along rows, and return the sides of the box round them."""
    height, width = labels.shape
    left, top, right, bottom = width, height, 0, 0

    def is_open(y: int, x: int, label: int) -> bool:
        return (labels[y, x] == label) & ~reached[y, x] & (prediction[y, x] != label)

    for seed in range(len(seeds)):
        label, pending = labels[seeds[seed, 0], seeds[seed, 1]], [(seeds[seed, 0], seeds[seed, 1])]
        while pending:
            y, start = pending.pop()
            if not is_open(y, start, label):
                continue
            stop = start + 1
            while start > 0 and is_open(y, start - 1, label):
                start -= 1
            while stop < width and is_open(y, stop, label):
                stop += 1
            reached[y, start:stop] = True
            left, top, right, bottom = min(left, start), min(top, y), max(right, stop), max(bottom, y + 1)
            for row in (y - 1, y + 1):
                was_open = False
                for x in range(max(start - 1, 0), min(stop + 1, width) if 0 <= row < height else 0):
                    now_open = is_open(row, x, label)
                    if now_open and not was_open:
                        pending.append((row, x))
                    was_open = now_open
    return min(left, right), min(top, bottom), right, bottom
