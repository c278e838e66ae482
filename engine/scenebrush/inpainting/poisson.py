"""Poisson blending, as the smooth correction that hides the steps between copied pieces."""

from typing import NamedTuple

import numpy as np

from scenebrush.arrays import Flags, Floats


class Links(NamedTuple):
    """Between each pixel and the next one along an axis. The last ones are unused."""

    steps: Floats
    """(H, W, C): by how much the next pixel's correction should exceed this one's."""
    weights: Floats
    """(H, W)"""


def corrections(free: Flags, down: Links, right: Links, stiffness: float | Floats) -> Floats:
    """The least-squares answer, (H, W, C), which is zero where a pixel is not `free`.

    `stiffness` is positive and pulls towards zero: a correction fades over `stiffness ** -0.5` pixels.
    """
    from scipy.sparse import coo_array, diags_array
    from scipy.sparse.linalg import splu

    count = int(free.sum())
    number = np.full(free.shape, count, np.int32)  # All fixed pixels are one node, which is dropped.
    number[free] = np.arange(count)
    starts, ends, steps, weights = [], [], [], []
    for links, here, there in ((down, np.s_[:-1], np.s_[1:]), (right, np.s_[:, :-1], np.s_[:, 1:])):
        used = free[here] | free[there]
        starts.append(number[here][used])
        ends.append(number[there][used])
        steps.append(links.steps[here][used])
        weights.append(links.weights[here][used])
    weight = np.concatenate(weights)
    rows, signs = np.tile(np.arange(len(weight)), 2), np.repeat([-1.0, 1.0], len(weight))
    difference = coo_array((signs, (rows, np.concatenate(starts + ends))), (len(weight), count + 1))
    difference = difference.tocsc()[:, :count]
    weighted = difference.T @ diags_array(weight)
    system = weighted @ difference + diags_array(np.broadcast_to(stiffness, free.shape)[free])
    solver = splu(system.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    result = np.zeros(down.steps.shape, np.float32)
    result[free] = solver.solve(weighted @ np.concatenate(steps))
    return result
