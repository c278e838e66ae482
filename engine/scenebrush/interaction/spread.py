"""The region that a click or stroke was meant for: one expansion move, with the click as a potential."""

from dataclasses import dataclass

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Flags, Floats, Mask
from scenebrush.crf.expansion import FORBIDDEN, Edges, cut
from scenebrush.interaction.geodesic import distances, step_lengths
from scenebrush.interaction.site import Site
from scenebrush.textons.descriptors import blur


@dataclass(frozen=True)
class Weights:
    plain: float = 120.0
    """The geodesic length of a path through an even area, for a path as long as the view is wide."""
    noise: float = 0.8
    belief_edges: float = 5.0
    reach: float = 40.0
    room: float = 0.15
    room_power: float = 0.5
    pull: float = 2.0
    fade: float = 1.0
    model: float = 0.4
    relative: float = 0.5
    look: float = 0.6
    other_label: float = 1.0
    unknown: float = 0.3
    guard: float = 2.0
    contrast: float = 3.0
    bias: float = 0.3
    kin: float = 0.3
    near: float = 0.5
    crossing: float = 5.0
    thin: float = 0.2
    blind: float = 1.5
    virgin: float = 1.5
    blind_look: float = 1.5
    around: float = 3.0
    rival: float = 0.7
    floor: float = 2.0
    blur: float = 0.7


W = Weights()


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
    odds: Floats | None
    """The model's log odds of the label against each pixel's present one, and its probability."""
    belief: Floats | None
    span: float
    """The size of the user's view, in grid pixels. It sets how far is far."""


def spread(site: Site, move: Move) -> Flags:
    """The pixels that should take the label: the seeds, and some that are joined to them."""
    has_it = move.labels == move.label
    wrong = move.seeds & ~has_it
    if not wrong.any():
        return move.seeds
    victims = np.zeros(256, np.bool_)
    victims[move.labels[wrong]] = True
    alike = victims[move.labels]

    # The nearer the label already is, or the user's word against it, the smaller the mistake must be.
    clearance = cv2.distanceTransform((~(has_it | move.against)).view(np.uint8), cv2.DIST_L2, 3)
    room = min(float(clearance[wrong].max()) / move.span, W.room) / W.room
    depth = cv2.distanceTransform(alike.view(np.uint8), cv2.DIST_L2, 3)
    room *= (min(float(depth[wrong].max()) / move.span, W.room) / W.room) ** W.thin
    reach = W.reach * max(room, 0.01) ** W.room_power
    if move.belief is None:
        reach *= W.blind
    if victims[UNLABELLED]:
        reach *= W.virgin

    extras = [W.crossing * (alike | has_it).astype(np.float32)]
    if move.belief is not None:
        extras.append(W.belief_edges * move.belief)
    features = np.concatenate([[blur(plane, W.blur) for plane in site.features], np.array(extras, np.float32)])
    lengths = step_lengths(features, W.plain / move.span, W.noise * 200 / max(move.span, 200))
    distance = distances(lengths, wrong)
    far = distance / np.float32(reach)

    gain = W.pull * (1 - (1 + W.floor) * far**W.fade / (far**W.fade + W.floor))
    gain -= W.other_label * (~alike & (move.labels != UNLABELLED))
    gain += W.unknown * (move.labels == UNLABELLED)
    if move.odds is not None:
        gain += W.model * np.clip(move.odds - W.relative * move.odds[wrong].mean(), -4, 4)
    if move.against.any():
        rival = distances(lengths, move.against)
        gain -= W.guard * np.maximum(distance - rival * W.rival, 0) / (distance + rival + 1e-3) * 2

    inside = np.exp(-np.minimum(far / W.near, 9) ** 2)
    around = np.exp(-np.minimum(far / W.around, 20))
    edges = Edges(*(W.contrast * edge + W.bias for edge in site.edges))
    taking = move.seeds
    ours = inside * ~has_it + W.kin * around * has_it
    theirs = around * (1 - np.exp(-np.minimum(far, 9) ** 2)) * ~has_it
    for last in (False, True):
        look = np.clip(site.likelihood(ours) - site.likelihood(theirs), -3, 3)
        extra = -(gain + W.look * (W.blind_look if move.belief is None else 1) * look).astype(np.float32)
        extra[move.seeds] = -FORBIDDEN
        free = (extra < 1.5 + 0.3 * W.contrast) & ~has_it & (~move.fixed | move.seeds)
        taking = joined_to(cut(extra, edges, move.labels, move.label, free), move.seeds)
        if not last:
            ours = 0.5 * ours + around * taking
            theirs = 0.5 * theirs + around * ~(taking | has_it)
    return taking


def joined_to(region: Flags, seeds: Flags) -> Flags:
    """The seeds, and the connected parts of `region` that touch them."""
    region = region | seeds
    count, parts = cv2.connectedComponents(region.view(np.uint8))
    touched = np.zeros(count, np.bool_)
    touched[parts[seeds]] = True
    return touched[parts]
