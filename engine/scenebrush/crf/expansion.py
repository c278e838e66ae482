"""Minimising a Potts energy on a 4-connected grid by alpha-expansion (Boykov, Veksler and Zabih)."""

from typing import NamedTuple

import maxflow
import numpy as np

from scenebrush.arrays import Flags, Floats, Ints, Mask
from scenebrush.parallel import kernel

FORBIDDEN = np.float32(1e6)
"""The cost of a label that a constraint rules out: more than all of a pixel's edges could save."""


class Edges(NamedTuple):
    """What it costs for a pixel to differ from its neighbour. Both are (H, W); the last ones are unused."""

    right: Floats
    down: Floats


def minimise(costs: Floats, edges: Edges, labels: Mask, doubt: float = np.inf) -> None:
    """Improve `labels` in place by offering each label once.

    `costs` is (labels, H, W).
    """
    for label in range(len(costs)):
        expand(costs, edges, labels, label, doubt)


def expand(costs: Floats, edges: Edges, labels: Mask, label: int, doubt: float = np.inf) -> None:
    """Give `label` to the set of pixels that lowers the energy most, in place.

    Pixels that would pay more than `doubt` for it are left out of the move, which makes it quick.
    """
    extra = costs[label] - _own_costs(costs, labels)
    taking = cut(extra, edges, labels, label, (labels != label) & (extra < min(doubt, FORBIDDEN / 2)))
    labels[taking] = label


def cut(extra: Floats, edges: Edges, labels: Mask, label: int, free: Flags) -> Flags:
    """Which `free` pixels should take `label`, if each pays `extra` for that and the rest stay put."""
    taking = np.zeros(labels.shape, np.bool_)
    pulls, first, second, capacities = _graph(extra, edges.right, edges.down, labels, label, free)
    if len(pulls) and pulls.min() < 0:
        graph = maxflow.GraphFloat(len(pulls), len(first))
        nodes = graph.add_nodes(len(pulls))
        graph.add_edges(first, second, capacities, capacities)
        graph.add_grid_tedges(nodes, np.maximum(pulls, 0), np.maximum(-pulls, 0))
        graph.maxflow()
        taking[free] = graph.get_grid_segments(nodes)
    return taking


@kernel
def _own_costs(costs: Floats, labels: Mask) -> Floats:
    own = np.empty(labels.shape, np.float32)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            own[y, x] = costs[labels[y, x], y, x]
    return own


@kernel
def _graph(
    extra: Floats, right: Floats, down: Floats, labels: Mask, label: int, free: Flags
) -> tuple[np.ndarray, Ints, Ints, np.ndarray]:
    """The move as a graph with a node for each free pixel: what switching costs it, and the links.

    Two free pixels that differ now save their edge only if both switch. That is half of it for each,
    and half again if just one does.
    """
    height, width = labels.shape
    node = np.empty((height, width), np.int32)
    pulls = np.empty(height * width, np.float64)
    nodes = 0
    for y in range(height):
        for x in range(width):
            node[y, x] = nodes
            pulls[nodes] = extra[y, x]
            nodes += free[y, x]
    first, second = np.empty(2 * nodes, np.uint32), np.empty(2 * nodes, np.uint32)
    capacities = np.empty(2 * nodes, np.float64)
    links = 0
    for dy, dx, weights in ((0, 1, right), (1, 0, down)):
        for y in range(height - dy):
            for x in range(width - dx):
                if not (free[y, x] or free[y + dy, x + dx]):
                    continue
                here, there = node[y, x], node[y + dy, x + dx]
                weight = np.float64(weights[y, x])
                paid = weight * (labels[y, x] != labels[y + dy, x + dx])
                if not free[y + dy, x + dx]:
                    pulls[here] += weight * (labels[y + dy, x + dx] != label) - paid
                elif not free[y, x]:
                    pulls[there] += weight * (labels[y, x] != label) - paid
                else:
                    pulls[here] -= paid / 2
                    pulls[there] -= paid / 2
                    first[links], second[links], capacities[links] = here, there, weight - paid / 2
                    links += 1
    return pulls[:nodes], first[:links], second[:links], capacities[:links]
