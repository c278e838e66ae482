"""Carrying a region on through an even area: a border there shows where the reach ran out, not the thing."""

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Flags, Floats
from scenebrush.crf.expansion import Edges, cut
from scenebrush.interaction.flood import joined_to
from scenebrush.interaction.geodesic import distances, straight_distances
from scenebrush.interaction.move import ROOMY, Move
from scenebrush.interaction.opinion import Belief
from scenebrush.interaction.site import Site
from scenebrush.textons.descriptors import blur

_ROUNDS = 3
# As shares of the view.
_LONG_BORDER, _BAND, _ROOMY_AGAINST_MODEL = 0.1, 0.04, 0.2
_EVEN_SHARE = 0.3  # of its new border, what a region that a model chose must have in an even area
# In units of Lab.
_SLOPE, _STEEPEST, _SLOPE_AGAINST_MODEL = 120.0, 200.0, 50.0  # of an even gradient, across the view
_GRAIN, _FINEST, _COARSEST = 2.2, 4.0, 12.0  # a grainy area's colours stray this many times their median
# In log probability.
_RULED_OUT, _LESS_LIKED, _AS_COMMON = -6.5, -3, -0.7
_SELECTED, _ALIKE = 0.5, 0.5  # networks see where a thing ends even if the colours do not
_GAIN, _BAND_GAIN = 2.0, 0.05


def carried_on(site: Site, move: Move, taking: Flags, edges: Edges, lengths: Floats) -> Flags:
    """`taking`, and the rest of the even area that it stops in, if it does.

    Only the mistaken label gives way, and only where `lengths` put it nearer to the seeds than to the user's
    word against them.
    """
    left, long = move.mistaken & ~move.fixed, _LONG_BORDER * move.span
    mistake = joined_to(left, move.wrong)
    # A model says nothing of a class that it rules out, and may have learned an accepted mistake.
    belief = move.belief if move.belief and move.belief.score[move.wrong].mean() > _RULED_OUT else None
    smaller = np.count_nonzero(mistake) < np.count_nonzero(move.has_it)
    roomy = _ROOMY_AGAINST_MODEL if move.belief and not smaller else ROOMY
    if block := smaller and (move.accepted or not belief) and _is_cut_out(site, move, mistake):
        belief = None
    elif move.from_label[move.wrong].max() < roomy and UNLABELLED not in move.labels[move.wrong]:
        return taking  # a touch to the border of an area that is likely to be right
    if move.selected is not None:
        left &= move.selected > _SELECTED
    if move.likeness is not None:
        left &= move.likeness > _ALIKE
    for attempt in range(_ROUNDS):
        rim = _dilated(taking) & left & ~taking
        if np.count_nonzero(rim) < long:
            break
        even = _flat(site, move, belief) if belief else _even(site, move, taking)
        if block:
            even |= blur(site.likelihood(move.has_it) - site.likelihood(mistake), 1.5) > _AS_COMMON
        if not attempt and not even[move.wrong].any():
            break  # the user meant a thing in the even area, and took a little of that by accident
        even &= left & ~taking
        needed = max(long, _EVEN_SHARE * np.count_nonzero(rim)) if belief else long
        if np.count_nonzero(rim & even) < (long / 4 if block else needed):
            break
        if move.against.any():
            left &= distances(lengths, move.wrong) < distances(lengths, move.against)
        even = joined_to(even & left, rim & even & left)
        free = (straight_distances(even) < _BAND * move.span) & left & ~taking
        extra = np.where(even, np.float32(-_GAIN), _unlike(site, even | taking, move.span))
        more = cut(extra, edges, np.where(taking, np.uint8(move.label), move.labels), move.label, free)
        before, taking = np.count_nonzero(taking), joined_to(taking | more, move.seeds)
        if np.count_nonzero(taking) < 1.1 * before:
            break
    return taking


def _is_cut_out(site: Site, move: Move, mistake: Flags) -> bool:
    """Whether the photo shows no border between the mistake and the label's area."""
    border = _dilated(move.has_it) & mistake
    if not border.any():
        return False
    inner, outer = (
        _local_means(site.features, area, move.span)[:, border] for area in (mistake, move.has_it)
    )
    return bool(np.median(np.linalg.norm(inner - outer, axis=0)) < _FINEST)


def _flat(site: Site, move: Move, belief: Belief) -> Flags:
    """Where neither the photo nor the model gives any ground for a border."""
    liked = belief.odds > belief.odds[move.wrong].mean() + _LESS_LIKED
    return (site.slope * move.span < _SLOPE_AGAINST_MODEL) & liked


def _even(site: Site, move: Move, taking: Flags) -> Flags:
    """Where the photo is a gentle gradient, or has the colour of a region that is all of one grain."""
    slope, sample = site.slope * move.span, np.flatnonzero(taking)[:: np.count_nonzero(taking) // 1000 + 1]
    usual = np.median(site.colours.reshape(3, -1)[:, sample], axis=1)
    stray = np.linalg.norm(site.colours - usual[:, None, None], axis=0)
    grain = _GRAIN * np.median(stray.take(sample))
    gentle = np.clip(1.5 * np.median(slope.take(sample)), _SLOPE, _STEEPEST)
    return (slope < gentle) | ((stray < max(grain, _FINEST)) & (grain < _COARSEST))


def _unlike(site: Site, area: Flags, span: float) -> Floats:
    """The cost of a pixel beside `area`, by how far its colour is from what the area has there."""
    colours = site.features[:3]
    gaps = np.linalg.norm(_local_means(colours, area, span) - colours, axis=0)
    return np.clip(gaps / _COARSEST - 1, -_BAND_GAIN, _GAIN)


def _local_means(planes: Floats, area: Flags, span: float) -> Floats:
    """Round each pixel, over the part of `area` that is there."""
    side = (2 * round(_BAND * span) + 1,) * 2
    sums = np.array([cv2.blur(plane * area, side) for plane in planes])
    return sums / (cv2.blur(area.astype(np.float32), side) + np.float32(1e-6))


def _dilated(flags: Flags) -> Flags:
    return cv2.dilate(flags.view(np.uint8), np.ones((3, 3), np.uint8)).view(np.bool_)
