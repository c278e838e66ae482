"""The bag of texton pairs: how often one texton lies at some displacement from another."""

import numpy as np

from scenebrush.arrays import Floats, Ints
from scenebrush.context.textons import cell_shares

GRID = 8

DISPLACEMENTS = {
    "same cell": (range(1), range(1)),
    "right": (range(1), range(1, 3)),
    "far right": (range(-1, 2), range(3, GRID)),
    "below": (range(1, 3), range(-1, 2)),
    "far below": (range(3, GRID), range(-2, 3)),
}
"""The rows down and the columns across that count as one. Left and above are the same pairs, swapped."""


def _cell_pairs() -> Floats:
    """For each displacement, equal weights on the pairs of cells that have it, which sum to one."""
    down, across = (place - place[:, None] for place in np.indices((GRID, GRID)).reshape(2, -1))
    pairs = np.array(
        [np.isin(down, rows) & np.isin(across, columns) for rows, columns in DISPLACEMENTS.values()],
        np.float32,
    )
    return pairs / pairs.sum(axis=(1, 2), keepdims=True)


_CELL_PAIRS = _cell_pairs()


def pair_shares(textons: Ints, size: int) -> Floats:
    """The share of each ordered pair of textons among the pairs of points at each displacement,
    (displacements, size, size). Points count as lying at the centre of their cell."""
    cells = cell_shares(textons, size, (GRID, GRID))
    return cells.T @ (_CELL_PAIRS @ cells)
