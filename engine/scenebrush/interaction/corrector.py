"""Carrying out one correction on the full-size labels: where it is solved, and how it is written back."""

from dataclasses import dataclass
from math import sqrt

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Image, Mask, blank_mask
from scenebrush.crf.borders import enlarge_labels
from scenebrush.datasets.mask_file import values_in
from scenebrush.evidence import Evidence
from scenebrush.interaction.opinion import Opinion
from scenebrush.interaction.proposal import PIXELS, Proposal, adopt
from scenebrush.interaction.site import Site
from scenebrush.interaction.spread import Move, spread
from scenebrush.scaling import resize_mask, resize_strokes

_SMALLEST_VIEW = 48
_WORTH_ZOOMING = 1.6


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

    def apply(self, correction: Correction, labels: Mask, evidence: Evidence, opinion: Opinion | None) -> Box:
        """Change `labels`, and the base if the correction may, in place. Returns where.

        The correction is solved on the view and, if its region is small, again on that region in more detail.
        """
        view = (correction.view or self._photo).clipped(self._photo).joined(correction.box)
        side = max(sqrt(view.shape[0] * view.shape[1]), _SMALLEST_VIEW)
        if correction.proposal:
            extent = correction.proposal.extent().joined(correction.box.grown(2))
            site = Site(self._image, extent.clipped(self._photo), PIXELS)
            move = self._move(site, correction, labels, evidence, None, side)
            return self._write(
                site, move, adopt(site, move, correction.proposal), correction, labels, evidence
            )
        site = self._site_of(view.grown(round(side / 2)).clipped(self._photo))
        move = self._move(site, correction, labels, evidence, opinion, side)
        taking = spread(site, move)
        found = site.in_photo(_around(taking, 0))
        closer = found.grown(round(max(found.shape) / 3 + side / 12)).clipped(site.box)
        if (
            site.zoom < 0.8
            and site.box.shape[0] * site.box.shape[1] > _WORTH_ZOOMING**2 * closer.shape[0] * closer.shape[1]
        ):
            site = Site(self._image, closer)
            move = self._move(site, correction, labels, evidence, opinion, side)
            taking = spread(site, move)
        return self._write(site, move, taking, correction, labels, evidence)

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
        return Move(label, seeds, current, fixed, against, side * site.zoom, ours, odds)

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
