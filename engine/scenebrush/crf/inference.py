"""From a classifier's scores to the labels that the whole CRF prefers."""

from dataclasses import dataclass

import numpy as np

from scenebrush.arrays import Floats, Mask
from scenebrush.crf.expansion import minimise
from scenebrush.crf.potentials import ColourClusters, edge_costs
from scenebrush.scaling import resize_scores, size_of


@dataclass(frozen=True)
class CrfWeights:
    """Each potential's weight against the classifier's log probability, at the model's working scale."""

    contrast: float
    bias: float
    colour: float
    location: float


def infer(scores: Floats, lab: Floats, weights: CrfWeights) -> Mask:
    """Labels of the size of `lab`, from `scores` (h, w, classes) of any size that include location.

    Only classes that win somewhere take part. The colour potential is learned from the first solution.
    """
    present = np.flatnonzero(np.bincount(scores.argmax(axis=2).ravel())).astype(np.uint8)
    costs = -np.ascontiguousarray(resize_scores(scores[..., present], size_of(lab)).transpose(2, 0, 1))
    labels = costs.argmin(axis=0).astype(np.uint8)
    edges = edge_costs(lab, weights.contrast, weights.bias)
    doubt = weights.contrast + weights.bias
    minimise(costs, edges, labels, doubt=doubt)
    if weights.colour and len(present) > 1:
        costs += ColourClusters(lab).costs(labels, len(present), weights.colour)
        minimise(costs, edges, labels, doubt=doubt)
    return present[labels]
