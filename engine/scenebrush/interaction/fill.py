"""Labelling a whole photo from the user's labels alone, with no model."""

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Floats, Image, Mask
from scenebrush.crf.borders import enlarge_labels
from scenebrush.crf.expansion import FORBIDDEN, Edges, minimise
from scenebrush.datasets.mask_file import values_in
from scenebrush.evidence import FREE, Evidence
from scenebrush.interaction.flood import joined_to
from scenebrush.interaction.geodesic import distances, step_lengths, straight_distances
from scenebrush.interaction.likeness import Likeness
from scenebrush.interaction.site import Site
from scenebrush.parallel import single_blas
from scenebrush.scaling import labelled_box, resize_strokes, size_within
from scenebrush.textons.descriptors import blur

_PIXELS = 70_000
_MOST_COSTS = 16 * _PIXELS  # with more classes than 16, the grid gets coarser

_ROUNDS = 3
_PLAIN = 27.0  # the geodesic length of an even path across the photo
_NOISE = 1.6
_LOOK_EDGES = 150.0  # the length of a step from one class's look to another's
_JUMP, _JUMP_AWAY = 30.0, 1000.0  # of a jump into a hole, and more for lying outside the seeds or unlike them
_DISTANCE = 2.2  # the cost of a label grows with the log of the distance to its seeds
_LOOK, _LIKE = 0.4, 7.0
_CONTRAST, _BIAS, _DOUBT = 24.0, 2.0, 12.0
_ISLAND, _OFFSHORE = 1.0, 0.02  # the cost of a ringed class's islands that lie this far outside its seeds
_TRUSTED = 0.03  # how far from its seeds, as a share of the photo, a region teaches its class's look


def can_fill(evidence: Evidence) -> bool:
    """Labels of two classes or more share out the whole photo, unless all are clicks or exact strokes."""
    if evidence.finished or (evidence.base.min() == UNLABELLED and not _has_spreading_strokes(evidence)):
        return False
    return _count(evidence.truth()) > 1


def filled(image: Image, evidence: Evidence, likeness: Likeness | None) -> Mask:
    truth = evidence.truth()
    with single_blas():
        site = Site(image, Box.whole(image.shape), min(_PIXELS, _MOST_COSTS // _count(truth)))
        labels = enlarge_labels(_fill(site, resize_strokes(truth, site.size), likeness), image)
    np.copyto(labels, truth, where=truth != UNLABELLED)
    return labels


def _has_spreading_strokes(evidence: Evidence) -> bool:
    box = labelled_box(evidence.strokes)
    return bool(
        box and ((evidence.strokes[box.slices] != UNLABELLED) & (evidence.held[box.slices] == FREE)).any()
    )


def _count(truth: Mask) -> int:
    coarse = resize_strokes(truth, size_within(_PIXELS, truth.shape))
    return len(set(values_in(coarse)) - {UNLABELLED})


def _fill(site: Site, seeds: Mask, likeness: Likeness | None) -> Mask:
    """A label for every pixel of the grid, by how it looks and which seeds it is joined to."""
    painted, span = seeds != UNLABELLED, float(np.sqrt(seeds.size))
    present = np.unique(seeds[painted])
    own = seeds == present[:, None, None]
    near = np.exp(-np.array([straight_distances(flags) for flags in own]) / (_TRUSTED * span))
    outside = np.array([straight_distances(_hull(flags)) / np.float32(span) for flags in own])
    edges = site.edges(_CONTRAST, _BIAS)
    examples = _shares(own)
    alike = np.array([likeness.to(site, flags) for flags in own]) if likeness else 0
    for _ in range(_ROUNDS):
        looks = np.array([site.likelihood(weights) for weights in examples])
        beliefs = np.array([blur(belief, 0.9) for belief in np.exp(looks) / np.exp(looks).sum(axis=0)])
        lengths = step_lengths(np.concatenate([site.features, _LOOK_EDGES * beliefs]), _PLAIN / span, _NOISE)
        gaps = np.array([distances(lengths, flags) for flags in own])
        # A class may show through a hole in another, where no path leads to it.
        gaps = np.minimum(gaps, _JUMP + _JUMP_AWAY * (outside + 1 - beliefs))
        costs = (_DISTANCE * np.log(gaps + 6) - _LOOK * looks - _LIKE * alike).astype(np.float32)
        costs[painted & ~own] = FORBIDDEN
        labels = _cheapest(costs, edges)
        examples = _shares(near * (labels == np.arange(len(present))[:, None, None])) + 0.7 * _shares(own)
    if (islands := _islands(labels, own, outside)).any():
        labels = _cheapest(costs + np.float32(_ISLAND) * islands, edges)
    return present[labels]


def _cheapest(costs: Floats, edges: Edges) -> Mask:
    labels = costs.argmin(axis=0).astype(np.uint8)
    minimise(costs, edges, labels, _DOUBT)
    return labels


def _islands(labels: Mask, own: Flags, outside: Floats) -> Flags:
    """For each class that the user has ringed with another, and so means as one thing, its far-off parts."""
    islands = np.zeros_like(own)
    for label, seeds in enumerate(own):
        if (np.median(np.delete(outside[:, seeds], label, axis=0), axis=1) == 0).any():
            region = labels == label
            islands[label] = region & ~joined_to(region, region & (outside[label] <= _OFFSHORE))
    return islands


def _hull(seeds: Flags) -> Flags:
    corners = cv2.convexHull(cv2.findNonZero(seeds.view(np.uint8)))
    return cv2.fillConvexPoly(np.zeros(seeds.shape, np.uint8), corners, (1,)) > 0


def _shares(weights: np.ndarray) -> Floats:
    """Each class weighs the same, however thick its strokes."""
    return weights / weights.sum(axis=(1, 2), keepdims=True, dtype=np.float32)
