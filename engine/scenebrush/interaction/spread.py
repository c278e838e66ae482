"""The region that a click or stroke was meant for: one expansion move, with the click as a potential.

The constants were searched for with the simulated user of benchmarks/, counting harm to right pixels extra.
"""

from math import log, sqrt

import numpy as np

from scenebrush.arrays import UNLABELLED, Flags, Floats
from scenebrush.crf.expansion import FORBIDDEN, Edges, cut
from scenebrush.interaction.even import carried_on
from scenebrush.interaction.flood import joined_to
from scenebrush.interaction.geodesic import distances, step_lengths, straight_distances
from scenebrush.interaction.move import ROOMY, Move
from scenebrush.interaction.opinion import Belief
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
_LEAST_REGION = 0.02  # the side, as a share of the view, of a region too small to have been meant

# Gains, against the CRF's costs.
_CORE, _NEAR, _FAR, _FAR_BY_MODEL = 3.0, 0.4, -1.4, -2.0
_OTHER_LABEL, _NO_LABEL = -0.4, 0.6
_BETWEEN = 0.6  # for the log of how much nearer a pixel is to the label's present area than the seeds are
_MODEL, _SCORE, _KIN, _OTHER_BY_MODEL = 0.4, 0.25, 3.0, -0.3
_MODELLED, _ROOM, _APART = 0.8, 0.35, -0.5  # a bias, and weights of the logs of two straight distances
_LOOK, _LOOK_WITHOUT_MODEL = 0.8, 2.1
_SELECTED, _UNSELECTED, _SELECTED_MODEL = 3.5, -0.5, 0.6
_LIKE, _LIKE_WITHOUT_MODEL = (4.0, 0.7), (8.0, 0.35)  # a weight, and the likeness that gains nothing
_BOOSTS = (1.5, 4.0)
_GUARD = 19.0
_CONTRAST, _BIAS, _DOUBT = 11.0, 3.7, 4.6
_OLD_BORDER = 0.2  # what is left of the cost of a border between two other labels


def spread(site: Site, move: Move) -> Flags:
    """The pixels that should take the label: the seeds, and some that are joined to them."""
    if not move.wrong.any():
        return move.seeds
    lengths = _lengths(site, move)
    edges = _edges(site, move) if move.selected is None else site.edges(_CONTRAST, _BIAS)
    distance = distances(lengths, move.wrong)
    reach = (_REACH if move.belief else _REACH_WITHOUT_MODEL) * min(move.room / ROOMY + 1e-3, 1) ** 0.3
    far, gain = np.minimum(distance / reach, 20), _standing_gain(move)
    distant = _FAR_BY_MODEL if move.belief and move.selected is None else _FAR
    gain += distant + (_NEAR - distant) / (1 + far**2 / 3.2) + _CORE * _bell(far / 0.18)
    if move.against.any():
        rival = distances(lengths, move.against)
        gain -= _GUARD * np.maximum(distance - 1.13 * rival, 0) / (distance + rival + 1e-3)

    taking = _solve(site, move, gain, far, edges)
    for boost in _BOOSTS:
        # The user meant more than the pixels touched, even if the photo and the model are against it.
        if np.count_nonzero(taking & ~move.seeds) < (min(move.room, _LEAST_REGION) * move.span) ** 2:
            taking = _solve(site, move, gain + boost * _bell(far), far, edges)
    edges_only = np.maximum(lengths - np.float32(0.99 * _PLAIN / move.span), 0)
    return carried_on(site, move, taking, edges, edges_only)


def _standing_gain(move: Move) -> Floats:
    """What a pixel gains by the label, however it is joined to the seeds."""
    apart = straight_distances(move.wrong) / np.float32(move.span)
    others = ~move.mistaken & (move.labels != UNLABELLED)
    gain = np.float32(_NO_LABEL) * (move.labels == UNLABELLED) + others * (_OTHER_LABEL - 2 * apart**2)
    liking: Floats | float = 0
    if belief := move.belief:
        liking = _liking(belief, move.wrong)
        gain += _MODEL * liking + 0.03 * others * np.minimum(belief.odds, 0)
    if move.likeness is not None:
        weight, neutral = _LIKE if move.belief else _LIKE_WITHOUT_MODEL
        gain += weight * (move.likeness - neutral)
    if move.selected is None:
        return gain + _extent_gain(move, apart, others)
    return gain + (1 - move.selected) * _UNSELECTED + move.selected * (_SELECTED + _SELECTED_MODEL * liking)


def _extent_gain(move: Move, apart: Floats, others: Flags) -> Floats:
    """How far the thing is likely to go, where no selector says. `apart` is the distance from the seeds."""
    outward = np.log(np.minimum(move.from_label, 0.3) + 0.01)
    gain = _BETWEEN * (outward[move.wrong].mean() - outward)
    if belief := move.belief:
        # The user has overruled a model that thinks the label very unlikely at the seeds.
        score = belief.score - min(belief.score[move.wrong].mean() + 4, 0)
        gain += _SCORE * np.clip(score + 3, -9, 3) + _KIN * (belief.kinship - 0.9) + _OTHER_BY_MODEL * others
        # A class that the view shows only as specks is likely to be small here too.
        room = min(move.room, sqrt(np.count_nonzero(move.has_it)) / move.span / 2 or 1, 0.3)
        gain += _ROOM * log(room + 0.01) + _APART * np.log(apart + 0.02) + _MODELLED
    return gain


def _liking(belief: Belief, seeds: Flags) -> Floats:
    """A model that is wrong at the seeds is mostly asked where it likes the label more than there.

    One that is right there, as under an imported mask, need be no surer elsewhere."""
    at_seeds = min(float(belief.odds[seeds].mean()), 1)
    return np.clip(belief.odds - at_seeds + max(0.23 * at_seeds, -1.2), -7, 3.4)


def _solve(site: Site, move: Move, gain: Floats, far: Floats, edges: Edges) -> Flags:
    """`far` is the distance from the seeds, in reaches.

    What the label looks like here, and what its surroundings do, is fitted again to a first guess.
    """
    weight = _LOOK if move.belief else _LOOK_WITHOUT_MODEL
    has_it, around = move.has_it, np.exp(-far / 4.7)
    unsettled = ~has_it & (~move.fixed | move.seeds)

    def costs(ours: Floats, theirs: Floats) -> Floats:
        look = np.clip(site.likelihood(ours) - site.likelihood(theirs), -3, 3)
        return -(gain + weight * look)

    def region(extra: Floats) -> Flags:
        extra[move.seeds] = -FORBIDDEN
        free = joined_to((extra < _DOUBT) & unsettled, move.wrong)
        return joined_to(cut(extra, edges, move.labels, move.label, free), move.seeds)

    ours, theirs = np.where(has_it, 0.38 * around, _bell(far / 1.9)), around * (1 - _bell(far)) * ~has_it
    extra = costs(ours, theirs)
    # A model's gains are smooth enough for the guess to need no cut.
    first = joined_to((blur(extra, 1.5) < 0) & unsettled, move.seeds) if move.belief else region(extra)
    return region(costs(ours / 2 + around * first, theirs / 2 + around * ~(first | has_it)))


def _edges(site: Site, move: Move) -> Edges:
    """If borders between other labels cost in full, a region would run along them just to remove them."""
    edges, labels, lacks = site.edges(_CONTRAST, _BIAS), move.labels, ~move.has_it
    for costs, label, lack in ((edges.down, labels, lacks), (edges.right.T, labels.T, lacks.T)):
        costs[:-1][(label[:-1] != label[1:]) & lack[:-1] & lack[1:]] *= _OLD_BORDER
    return edges


def _lengths(site: Site, move: Move) -> Floats:
    planes = [*site.smooth_features, np.float32(_LABEL_EDGE) * (move.mistaken | move.has_it)]
    if move.belief:
        planes.append(np.float32(_BELIEF_EDGE) * np.exp(move.belief.score / 2))
    if move.selected is not None:
        planes.append(np.float32(_SELECTED_EDGE) * move.selected)
    if move.likeness is not None:
        planes.append(np.float32(_LIKE_EDGE) * move.likeness)
    # On a finer grid the same slope makes smaller steps.
    return step_lengths(np.array(planes, np.float32), _PLAIN / move.span, _NOISE * min(200 / move.span, 1))


def _bell(values: Floats) -> Floats:
    return np.exp(-(np.minimum(values, 6) ** 2))
