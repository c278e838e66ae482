"""A boosted classifier, and its evaluation on every cell of an image."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scenebrush.arrays import Floats
from scenebrush.boosting.filters import Filters, Integrals, Planes, integrate, spans
from scenebrush.boosting.lanes import LANES, add_lanes, padded
from scenebrush.parallel import in_parts, kernel

_CELLS_AT_ONCE = 2048  # their scores stay in the processor's cache


@dataclass(frozen=True)
class Trees:
    """Each tree asks the same few questions everywhere; one question makes it a stump.

    Question d is whether its filter's response exceeds its threshold, and gives bit d of the leaf.
    """

    filters: Filters
    """(trees, depth, 5)."""
    thresholds: Floats
    """(trees, depth)."""
    leaves: Floats
    """(trees, 2 ** depth, classes): what is added to the scores."""

    @classmethod
    def joined(cls, parts: Sequence["Trees"]) -> "Trees":
        return cls(
            np.concatenate([part.filters for part in parts]),
            np.concatenate([part.thresholds for part in parts]),
            np.concatenate([part.leaves for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.leaves)

    def scores(self, planes: Planes) -> Floats:
        """(rows, columns, classes). Separable trees are evaluated on one row and one column, and added."""
        if not self._separated:
            return self._scores(planes, planes.shape[1])
        of_columns, of_rows = self._separated
        turned = np.ascontiguousarray(planes.transpose(0, 2, 1))
        return of_columns._scores(planes, 1) + of_rows._scores(turned, 1).transpose(1, 0, 2)

    @cached_property
    def _separated(self) -> "tuple[Trees, Trees] | None":
        """If all trees are separable: those of the columns, and those of the rows turned on their side."""
        upright = spans(self.filters, 0)
        if not (upright | spans(self.filters, 1)).all():
            return None
        turned = np.ascontiguousarray(self.filters[~upright][..., [0, 2, 1, 4, 3]])
        return (
            Trees(self.filters[upright], self.thresholds[upright], self.leaves[upright]),
            Trees(turned, self.thresholds[~upright], self.leaves[~upright]),
        )

    def _scores(self, planes: Planes, rows: int) -> Floats:
        """Of the first `rows` rows."""
        columns = planes.shape[2]
        margin = int(np.abs(self.filters[..., [2, 4]]).max(initial=0))
        integrals = integrate(planes, margin)
        scores = np.zeros((rows, columns, self._wide_leaves.shape[2]), np.float32)

        def fill(start: int, stop: int) -> None:
            step = max(1, _CELLS_AT_ONCE // columns)
            for top in range(start, stop, step):
                band = scores[top : min(top + step, stop)]
                _add_scores(integrals, margin, self.filters, self.thresholds, self._wide_leaves, top, band)

        in_parts(fill, rows)
        return scores[..., : self.leaves.shape[2]]

    @cached_property
    def _wide_leaves(self) -> Floats:
        return padded(self.leaves)


@kernel
def _add_scores(
    integrals: Integrals,
    margin: int,
    filters: Filters,
    thresholds: Floats,
    leaves: Floats,
    first: int,
    band: Floats,
) -> None:
    height, columns, width = band.shape
    rows, stride = integrals.shape[1] - 1, integrals.shape[2]
    sums = integrals.reshape(-1)
    reached: NDArray[np.int32] = np.empty(height * columns, np.int32)
    limits = np.empty(columns, np.float32)
    for tree in range(len(leaves)):
        reached[:] = 0
        for level in range(filters.shape[1]):
            plane, up, back, down, forth = filters[tree, level]
            bit = np.int32(1 << level)
            for x in range(columns):
                across = min(max(x + forth, 0), columns) - min(max(x + back, 0), columns)
                limits[x] = thresholds[tree, level] * np.float32(np.int32(across))
            for y in range(height):
                top, bottom = min(max(first + y + up, 0), rows), min(max(first + y + down, 0), rows)
                tall = np.float32(bottom - top)
                upper = (plane * (rows + 1) + top) * stride + margin
                lower = (plane * (rows + 1) + bottom) * stride + margin
                for x in range(columns):
                    total = sums[np.uint64(lower + forth + x)] - sums[np.uint64(lower + back + x)]
                    total -= sums[np.uint64(upper + forth + x)] - sums[np.uint64(upper + back + x)]
                    above = np.float32(np.int32(total)) > limits[x] * tall
                    reached[np.uint64(y * columns + x)] |= bit if above else np.int32(0)
        for lane in range(0, width, LANES):
            for cell in range(len(reached)):
                add_lanes(
                    band, cell * width + lane, leaves, (tree * leaves.shape[1] + reached[cell]) * width + lane
                )
