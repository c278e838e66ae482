"""The region that a click or stroke was meant for: one expansion move, with the click as a potential.

The constants were searched for with the simulated user of benchmarks/, counting harm to right pixels extra.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Flags, Floats, Mask
from scenebrush.crf.expansion import FORBIDDEN, cut
from scenebrush.interaction.geodesic import distances, step_lengths, straight_distances
from scenebrush.interaction.site import Site
from scenebrush.textons.descriptors import blur

# Geodesic lengths, in units of Lab.
_PLAIN = 200.0  # of an even path across the view
_NOISE = 0.6  # a step this small is no edge
_LABEL_EDGE = 3.2  # of a step out of the mistaken label
_BELIEF_EDGE = 12.0  # of a step from where the model rules the class out to where it is sure
_SELECTED_EDGE = 12.0  # of a step out of a selector's region
_LIKE_EDGE = 40.0  # of a step from the seeds' pretrained features to unrelated ones
_REACH, _REACH_WITHOUT_MODEL = 46.0, 34.0
_ROOMY = 0.11  # a mistake this deep, as a share of the view, gets the whole reach
_LEAST_REGION = 0.02  # the side, as a share of the view, of a region too small to have been meant
_EVEN_BORDER = 0.3  # with this share of its border on no edge, a region gets `_FURTHER` times the reach
_FURTHER = 3

# Gains, against the CRF's costs.
_CORE, _NEAR, _FAR = 3.0, 0.4, -1.4
_OTHER_LABEL, _NO_LABEL = -0.4, 0.6
_MODEL = 0.4
_LOOK, _LOOK_WITHOUT_MODEL = 0.6, 2.1
_SELECTED, _UNSELECTED, _SELECTED_MODEL = 3.5, -0.5, 0.6
_LIKE, _LIKE_WITHOUT_MODEL = (4.0, 0.7), (8.0, 0.35)  # a weight, and the likeness that gains nothing
_BOOSTS = (1.5, 4.0)
_GUARD = 19.0
_CONTRAST, _BIAS, _DOUBT = 11.0, 3.7, 4.6


@dataclass(frozen=True)
class Move:
    """Giving `label` to the `seeds`. The arrays are on a site's grid."""

    label: int
    seeds: Flags
    labels: Mask
    fixed: Flags
    """Pixels that may not take the label."""
    against: Flags
    """Pixels that the user has said are something else."""
    span: float
    """The size of the user's view, in grid pixels. It sets how far is far."""
    score: Floats | None
    """The model's log probability of the label, if it knows the class."""
    odds: Floats | None
    """That, less the log probability of each pixel's present label."""
    selected: Floats | None = None
    """How sure a selector is that each pixel is part of the thing clicked, from 0 to 1."""
    likeness: Floats | None = None
    """How much each pixel resembles the seeds by pretrained features, up to 1."""


def spread(site: Site, move: Move) -> Flags:
    """The pixels that should take the label: the seeds, and some that are joined to them."""
    has_it = move.labels == move.label
    wrong = move.seeds & ~has_it
    if not wrong.any():
        return move.seeds
    alike = np.isin(move.labels, np.unique(move.labels[wrong]))
    lengths = _lengths(site, move, alike | has_it)
    distance = distances(lengths, wrong)
    room = float(straight_distances(has_it | move.against)[wrong].max()) / move.span
    # Near the label's present border, or the user's word against it, a mistake can only be small.
    reach = (_REACH_WITHOUT_MODEL if move.score is None else _REACH) * min(room / _ROOMY + 1e-3, 1) ** 0.3
    gain = _standing_gain(move, wrong, alike)
    if move.against.any():
        rival = distances(lengths, move.against)
        gain -= _GUARD * np.maximum(distance - 1.13 * rival, 0) / (distance + rival + 1e-3)

    taking = _solve(site, move, gain, distance / reach)
    for boost in _BOOSTS:
        # The user meant more than the pixels touched, even if the photo and the model are against it.
        if np.count_nonzero(taking & ~move.seeds) < (min(room, _LEAST_REGION) * move.span) ** 2:
            taking = _solve(site, move, gain + boost * _bell(distance / reach), distance / reach)
    # A border across a flat area marks where the reach ran out, not where the thing ends.
    left = alike & ~move.fixed
    if _even_share(taking, left, lengths, move.span) > _EVEN_BORDER:
        taking = _solve(site, move, gain, distance / (_FURTHER * reach))
        # If it still does, and no model is holding it back, only edges count and not the way travelled.
        if move.score is None and _even_share(taking, left, lengths, move.span) > _EVEN_BORDER:
            distance = distances(np.maximum(lengths - np.float32(_PLAIN / move.span), 0), wrong)
            taking = taking | _solve(site, move, gain, distance / reach)
    return taking


def _standing_gain(move: Move, wrong: Flags, alike: Flags) -> Floats:
    """What a pixel gains by the label, however it is joined to the seeds."""
    gain = np.float32(_NO_LABEL) * (move.labels == UNLABELLED)
    others = ~alike & (move.labels != UNLABELLED)
    gain += others * (_OTHER_LABEL - 2 * (straight_distances(wrong) / move.span) ** 2)
    liking: Floats | float = 0
    if move.odds is not None:
        # The model is wrong at the seeds, so it is mostly asked where it likes the label more than there.
        at_seeds = float(move.odds[wrong].mean())
        liking = np.clip(move.odds - at_seeds + max(0.23 * at_seeds, -1.2), -7, 3.4)
        gain += _MODEL * liking
        gain += 0.03 * np.minimum(move.odds, 0) * others
    if move.likeness is not None:
        weight, neutral = _LIKE_WITHOUT_MODEL if move.score is None else _LIKE
        gain += weight * (move.likeness - neutral)
    if move.selected is not None:
        gain += (1 - move.selected) * _UNSELECTED + move.selected * (_SELECTED + _SELECTED_MODEL * liking)
    return gain


def _solve(site: Site, move: Move, gain: Floats, far: Floats) -> Flags:
    """`far` is the distance from the seeds, in reaches.

    What the label looks like here, and what its surroundings do, is fitted again to a first cut.
    """
    has_it, far = move.labels == move.label, np.minimum(far, 20)
    gain = gain + _FAR + (_NEAR - _FAR) / (1 + far**2 / 3.2) + _CORE * _bell(far / 0.18)
    around = np.exp(-far / 4.7)
    ours = np.where(has_it, 0.38 * around, _bell(far / 1.9))
    theirs = around * (1 - _bell(far)) * ~has_it
    edges, wrong = site.edges(_CONTRAST, _BIAS), move.seeds & ~has_it

    def solve(ours: Floats, theirs: Floats) -> Flags:
        look = np.clip(site.likelihood(ours) - site.likelihood(theirs), -3, 3)
        extra = -(gain + (_LOOK_WITHOUT_MODEL if move.score is None else _LOOK) * look).astype(np.float32)
        extra[move.seeds] = -FORBIDDEN
        free = (extra < _DOUBT) & ~has_it & (~move.fixed | move.seeds)
        return joined_to(cut(extra, edges, move.labels, move.label, joined_to(free, wrong)), move.seeds)

    first = solve(ours, theirs)
    return solve(ours / 2 + around * first, theirs / 2 + around * ~(first | has_it))


def _even_share(taking: Flags, left: Flags, lengths: Floats, span: float) -> float:
    """How much of the region's new border lies where the photo shows no edge at all."""
    left = left & ~taking
    across = (taking[:, 1:] & left[:, :-1]) | (left[:, 1:] & taking[:, :-1])
    down = (taking[1:] & left[:-1]) | (left[1:] & taking[:-1])
    steps = np.concatenate([lengths[0, :, 1:][across], lengths[2, 1:][down]])
    return np.count_nonzero(steps < _PLAIN / span + 0.05) / max(len(steps), span / 10)


def joined_to(region: Flags, seeds: Flags) -> Flags:
    """The seeds, and the connected parts of `region` that touch them."""
    count, parts = cv2.connectedComponents((region | seeds).view(np.uint8))
    touched = np.bincount(parts[seeds], minlength=count) > 0
    return touched[np.asarray(parts, np.int32)]


def _lengths(site: Site, move: Move, inside: Flags) -> Floats:
    planes = [*(blur(plane, 0.9) for plane in site.features), np.float32(_LABEL_EDGE) * inside]
    if move.score is not None:
        planes.append(np.float32(_BELIEF_EDGE) * np.exp(move.score / 2))
    if move.selected is not None:
        planes.append(np.float32(_SELECTED_EDGE) * move.selected)
    if move.likeness is not None:
        planes.append(np.float32(_LIKE_EDGE) * move.likeness)
    # On a finer grid the same slope makes smaller steps.
    return step_lengths(np.array(planes, np.float32), _PLAIN / move.span, _NOISE * min(200 / move.span, 1))


def _bell(values: Floats) -> Floats:
    return np.exp(-(np.minimum(values, 6) ** 2))
