"""Labelling a whole photo from the user's labels alone, with no model."""

import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Floats, Image, Mask
from scenebrush.crf.borders import enlarge_labels
from scenebrush.crf.expansion import FORBIDDEN, minimise
from scenebrush.datasets.mask_file import values_in
from scenebrush.evidence import Evidence
from scenebrush.interaction.geodesic import distances, step_lengths, straight_distances
from scenebrush.interaction.likeness import Likeness
from scenebrush.interaction.site import Site
from scenebrush.parallel import single_blas
from scenebrush.scaling import resize_strokes, size_within
from scenebrush.textons.descriptors import blur

_PIXELS = 70_000
_MOST_COSTS = 16 * _PIXELS  # with more classes than 16, the grid gets coarser

_ROUNDS = 3
_PLAIN = 27.0  # the geodesic length of an even path across the photo
_NOISE = 1.6
_LOOK_EDGES = 150.0  # the length of a step from one class's look to another's
_DISTANCE = 2.2  # the cost of a label grows with the log of the distance to its seeds
_LOOK, _LIKE = 0.4, 7.0
_CONTRAST, _BIAS, _DOUBT = 24.0, 2.0, 12.0
_TRUSTED = 0.03  # how far from its seeds, as a share of the photo, a region teaches its class's look


def can_fill(evidence: Evidence) -> bool:
    """Labels of two classes or more share out the whole photo, unless they are all clicks."""
    if all(layer.min() == UNLABELLED for layer in (evidence.strokes, evidence.base)):
        return False
    return _count(evidence.truth()) > 1


def filled(image: Image, evidence: Evidence, likeness: Likeness | None) -> Mask:
    truth = evidence.truth()
    with single_blas():
        site = Site(image, Box.whole(image.shape), min(_PIXELS, _MOST_COSTS // _count(truth)))
        labels = enlarge_labels(_fill(site, resize_strokes(truth, site.size), likeness), image)
    np.copyto(labels, truth, where=truth != UNLABELLED)
    return labels


def _count(truth: Mask) -> int:
    coarse = resize_strokes(truth, size_within(_PIXELS, truth.shape))
    return len(set(values_in(coarse)) - {UNLABELLED})


def _fill(site: Site, seeds: Mask, likeness: Likeness | None) -> Mask:
    """A label for every pixel of the grid, by how it looks and which seeds it is joined to."""
    painted, span = seeds != UNLABELLED, float(np.sqrt(seeds.size))
    present = np.unique(seeds[painted])
    own = seeds == present[:, None, None]
    near = np.exp(-np.array([straight_distances(flags) for flags in own]) / (_TRUSTED * span))
    edges = site.edges(_CONTRAST, _BIAS)
    examples = _shares(own)
    alike = np.array([likeness.to(site, flags) for flags in own]) if likeness else 0
    for _ in range(_ROUNDS):
        looks = np.array([site.likelihood(weights) for weights in examples])
        beliefs = _LOOK_EDGES * np.exp(looks) / np.exp(looks).sum(axis=0)
        features = np.array([*site.features, *(blur(belief, 0.9) for belief in beliefs)])
        lengths = step_lengths(features, _PLAIN / span, _NOISE)
        gaps = np.array([distances(lengths, flags) for flags in own])
        costs = (_DISTANCE * np.log(gaps + 6) - _LOOK * looks - _LIKE * alike).astype(np.float32)
        costs[painted & ~own] = FORBIDDEN
        labels = costs.argmin(axis=0).astype(np.uint8)
        minimise(costs, edges, labels, _DOUBT)
        examples = _shares(near * (labels == np.arange(len(present))[:, None, None])) + 0.7 * _shares(own)
    return present[labels]


def _shares(weights: np.ndarray) -> Floats:
    """Each class weighs the same, however thick its strokes."""
    return weights / weights.sum(axis=(1, 2), keepdims=True, dtype=np.float32)
