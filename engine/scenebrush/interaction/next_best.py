"""The class that takes over where the user rejects a label."""

import numpy as np

from scenebrush.arrays import UNLABELLED, Mask
from scenebrush.evidence import Click, Evidence
from scenebrush.interaction.opinion import Opinion
from scenebrush.scaling import resize_mask, size_within

_PIXELS = 160 * 120


def next_best(click: Click, labels: Mask, evidence: Evidence, opinion: Opinion | None) -> int:
    """The likeliest class that no click there rules out: by the model, else the nearest in the labels."""
    merits = np.full(UNLABELLED + 1, -np.inf)
    merits[UNLABELLED] = -1e9
    if opinion:
        scores = opinion.scores_at(click.x, click.y)
        merits[opinion.ids] = scores
    else:
        coarse = resize_mask(labels, size_within(_PIXELS, labels.shape))
        zoom = len(coarse) / len(labels), coarse.shape[1] / labels.shape[1]
        ys, xs = np.indices(coarse.shape)
        np.maximum.at(merits, coarse, -np.hypot(ys - click.y * zoom[0], xs - click.x * zoom[1]))
    merits[[other.label for other in evidence.clicks if other[:2] == click[:2]]] = -np.inf
    return int(merits.argmax())
