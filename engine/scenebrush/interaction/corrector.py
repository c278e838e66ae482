"""Carrying out one correction on the full-size labels: where it is solved, and how it is written back."""

from dataclasses import dataclass, replace
from math import sqrt
from typing import NamedTuple

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Floats, Image, Mask, blank_mask
from scenebrush.crf.borders import enlarge_labels
from scenebrush.datasets.mask_file import values_in
from scenebrush.evidence import Evidence
from scenebrush.interaction.likeness import Likeness
from scenebrush.interaction.opinion import Opinion
from scenebrush.interaction.proposal import PIXELS, Proposal, adopt
from scenebrush.interaction.site import Site
from scenebrush.interaction.spread import Move, spread
from scenebrush.scaling import resize_mask, resize_strokes

_SMALLEST_VIEW = 48
_WORTH_ZOOMING = 1.6
_STRAIGHT = 0.15  # as a share of a site's side, the longest border that may lie along its edge


@dataclass(frozen=True)
class Correction:
    """The true pixels of `where`, which covers `box`, are to get `label`."""

    label: int
    where: Flags
    box: Box
    view: Box | None = None
    """What the user was looking at, if not the whole photo."""
    clicked: bool = False
    """Whether its region is remembered, so that a new model does not undo it."""
    through_base: bool = False
    only: int | None = None
    """The one label that may be replaced."""
    proposal: Proposal | None = None
    """The region that was meant, if a box or a selector says so."""
    selected: Floats | None = None
    """Or, as mere advice, how likely each place of the photo is to be in it."""


class _Solution(NamedTuple):
    site: Site
    move: Move
    taking: Flags


class Corrector:
    def __init__(self, image: Image) -> None:
        self._image = image
        self._photo = Box.whole(image.shape)
        self._site: Site | None = None
        self.clicked = blank_mask(image.shape)
        """The label that a click spread to each pixel. It counts for as long as the pixel has that label."""

    def _site_of(self, box: Box) -> Site:
        """The last one is kept, as the next correction is usually made in the same view."""
        if self._site is None or self._site.box != box:
            self._site = Site(self._image, box)
        return self._site

    def apply(
        self,
        correction: Correction,
        labels: Mask,
        evidence: Evidence,
        opinion: Opinion | None,
        likeness: Likeness | None,
    ) -> Box:
        """Change `labels`, and the base if the correction may, in place. Returns where.

        The correction is solved on the view. If a click's region runs off that, it is solved on a wider one;
        and a small region is solved again in more detail.
        """
        view = (correction.view or self._photo).clipped(self._photo).joined(correction.box)
        side = max(sqrt(view.shape[0] * view.shape[1]), _SMALLEST_VIEW)

        def solve(site: Site) -> _Solution:
            move = self._move(site, correction, labels, evidence, opinion, side)
            if likeness and likeness.resolves(side):
                move = replace(move, likeness=likeness.to(site, move.seeds, move.against))
            return _Solution(site, move, spread(site, move))

        if proposal := correction.proposal:
            extent = proposal.extent().joined(correction.box.grown(2)).clipped(self._photo)
            site = Site(self._image, extent, PIXELS)
            move = self._move(site, correction, labels, evidence, None, side)
            return self._write(site, move, adopt(site, move, proposal), correction, labels, evidence)
        solution = solve(self._site_of(view.grown(round(side / 2)).clipped(self._photo)))
        while correction.clicked and self._runs_off(solution):
            side = min(2 * side, sqrt(self._photo.right * self._photo.bottom))
            wider = solution.site.box.grown(max(solution.site.box.shape))
            solution = solve(Site(self._image, wider.clipped(self._photo)))
        site = solution.site
        found = site.in_photo(_around(solution.taking, 0))
        closer = found.grown(round(max(found.shape) / 3 + side / 12)).clipped(site.box)
        if (
            site.zoom < 0.8
            and site.box.shape[0] * site.box.shape[1] > _WORTH_ZOOMING**2 * closer.shape[0] * closer.shape[1]
            and not self._runs_off(detailed := solve(Site(self._image, closer)))
        ):
            solution = detailed
        return self._write(*solution, correction, labels, evidence)

    def _runs_off(self, solution: _Solution) -> bool:
        """Whether the region ends in a straight border at the site's edge. A pole may cross it."""
        site, _, taking = solution
        rims = taking[:, :2].T, taking[:2], taking[:, -2:].T, taking[-2:]
        along = sum(
            np.count_nonzero(rim.any(axis=0))
            for rim, site_side, photo_side in zip(rims, site.box, self._photo, strict=True)
            if site_side != photo_side
        )
        return bool(along > _STRAIGHT * min(site.size))

    def _move(
        self,
        site: Site,
        correction: Correction,
        labels: Mask,
        evidence: Evidence,
        opinion: Opinion | None,
        side: float,
    ) -> Move:
        label, current = correction.label, site.labels(labels)
        seeds = np.zeros(site.size, np.bool_)
        top, left = site.cell(correction.box.left, correction.box.top)
        bottom, right = site.cell(correction.box.right - 1, correction.box.bottom - 1)
        cells = Box(left, top, right + 1, bottom + 1)
        # A seed's cell shows what the seed shows, even if that is too thin for the grid.
        under = labels[correction.box.slices]
        seeds[cells.slices] = (
            resize_strokes(np.where(correction.where, np.uint8(0), np.uint8(UNLABELLED)), cells.shape) == 0
        )
        wrong = resize_strokes(
            np.where(correction.where & (under != label), under, np.uint8(UNLABELLED)), cells.shape
        )
        np.copyto(current[cells.slices], wrong, where=wrong != UNLABELLED)

        strokes = site.strokes(evidence.strokes)
        against = (strokes != UNLABELLED) & (strokes != label)
        for click in evidence.clicks:
            if site.box.holds(click.x, click.y) and (click.label == label) == click.rejected:
                against[site.cell(click.x, click.y)] = True
        against &= ~seeds
        fixed = against.copy()
        # A region pays for its border at the site's edge too, unless the photo ends there.
        edges = np.s_[:, 0], np.s_[0], np.s_[:, -1], np.s_[-1]
        for edge, site_side, photo_side in zip(edges, site.box, self._photo, strict=True):
            fixed[edge] |= site_side != photo_side
        based = site.labels(evidence.base) != UNLABELLED
        if correction.through_base:
            based &= current != current[top, left]
        fixed |= based
        if correction.only is not None:
            fixed |= current != correction.only

        ours = odds = None
        if opinion and (plane := opinion.score_of(label)) is not None:
            ours, odds = site.sample(plane, self._photo), np.zeros(site.size, np.float32)
            for other in values_in(current):
                if (plane := opinion.score_of(other)) is not None:
                    np.subtract(ours, site.sample(plane, self._photo), out=odds, where=current == other)
        selected = None if correction.selected is None else site.sample(correction.selected, self._photo)
        return Move(label, seeds, current, fixed, against, side * site.zoom, ours, odds, selected)

    def _write(
        self, site: Site, move: Move, taking: Flags, correction: Correction, labels: Mask, evidence: Evidence
    ) -> Box:
        cells = _around(taking, 3)
        box = site.in_photo(cells).joined(correction.box)
        region = taking[cells.slices]
        wanted = enlarge_labels(
            np.where(region, np.uint8(move.label), move.labels[cells.slices]), self._image[box.slices]
        )
        patch = labels[box.slices]
        if site.zoom < 1:
            region = cv2.dilate(region.view(np.uint8), np.ones((3, 3), np.uint8), iterations=2).view(np.bool_)
        changing = resize_mask(region.view(np.uint8), box.shape).view(np.bool_)
        # The replaced label must not stay as a rim between the region and its other neighbours.
        replaced = np.bincount(move.labels[taking]).argmax().astype(np.uint8)
        ousted, gaining = (patch == replaced) & (wanted != UNLABELLED), wanted == move.label
        changing &= ousted | (gaining if correction.only is None else gaining & (patch == correction.only))
        changing &= evidence.strokes[box.slices] == UNLABELLED
        # What the user settled earlier may be too thin for the grid. Only the very label corrected gives way.
        base, clicked = evidence.base[box.slices], self.clicked[box.slices]
        mistaken = gaining & (patch == labels[correction.box.slices][correction.where][0])
        changing &= mistaken | (clicked != patch) | (patch == UNLABELLED)
        changing &= (base == UNLABELLED) | mistaken if correction.through_base else base == UNLABELLED
        for click in evidence.clicks:
            if box.holds(click.x, click.y):
                at = click.y - box.top, click.x - box.left
                changing[at] &= click.allows(wanted[at])
        seeds = correction.box.moved(-box.left, -box.top).slices
        changing[seeds] |= correction.where
        wanted[seeds][correction.where] = move.label
        np.copyto(patch, wanted, where=changing)
        if correction.clicked:
            np.copyto(clicked, wanted, where=changing)
        if correction.through_base:
            np.copyto(base, wanted, where=changing & (base != UNLABELLED))
        return box


def _around(flags: Flags, margin: int) -> Box:
    whole = Box.whole(flags.shape)
    return (Box.around(flags) or whole).grown(margin).clipped(whole)
