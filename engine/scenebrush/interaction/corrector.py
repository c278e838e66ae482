"""Carrying out one correction: where it is solved, and what the solver is told of that place."""

from math import sqrt

import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Image, Mask, put
from scenebrush.evidence import HELD, OUTLINED
from scenebrush.interaction.correction import JUST_TAKEN, Correction, Layers, replaced_by, write
from scenebrush.interaction.likeness import Likeness
from scenebrush.interaction.move import Move
from scenebrush.interaction.opinion import Opinion
from scenebrush.interaction.proposal import PIXELS, adopt
from scenebrush.interaction.remnants import clear_remnants
from scenebrush.interaction.site import Site, said_otherwise
from scenebrush.interaction.spread import spread
from scenebrush.scaling import resize_strokes

_SMALLEST_VIEW = 48
_WORTH_ZOOMING = 1.6
_STRAIGHT = 0.15  # as a share of a site's side, the longest border that may lie along its edge


class Corrector:
    def __init__(self, image: Image) -> None:
        self._image = image
        self._photo = Box.whole(image.shape)
        self._site: Site | None = None

    def apply(
        self, correction: Correction, layers: Layers, opinion: Opinion | None, likeness: Likeness | None
    ) -> Box:
        """Change the labels, and the base if the correction may, in place. Returns where.

        The correction is solved on the view. If a click's region runs off that, it is solved on a wider one;
        and a small region is solved again in more detail.
        """
        view = (correction.view or self._photo).clipped(self._photo).joined(correction.box)
        side = max(sqrt(view.shape[0] * view.shape[1]), _SMALLEST_VIEW)
        if proposal := correction.proposal:
            extent = proposal.extent().joined(correction.box.grown(2)).clipped(self._photo)
            site = Site(self._image, extent, PIXELS)
            move = _move(site, correction, layers, None, None, side)
            return _finish(
                correction, site, move.labels, adopt(site, move, proposal, correction.boxed), layers
            )

        def solve(site: Site) -> tuple[Site, Mask, Flags]:
            move = _move(site, correction, layers, opinion, likeness, side)
            return site, move.labels, spread(site, move)

        site, before, taking = solve(self._site_of(view.grown(round(side / 2)).clipped(self._photo)))
        while correction.clicked and self._runs_off(site, taking):
            side = min(2 * side, sqrt(self._photo.right * self._photo.bottom))
            wider = site.box.grown(max(site.box.shape)).clipped(self._photo)
            site, before, taking = solve(Site(self._image, wider))
        found = site.in_photo(Box.around(taking) or Box.whole(site.size))
        closer = found.grown(round(max(found.shape) / 3 + side / 12)).clipped(site.box)
        if site.zoom < 0.8 and np.prod(site.box.shape) > _WORTH_ZOOMING**2 * np.prod(closer.shape):
            detailed = solve(Site(self._image, closer))
            if not self._runs_off(detailed[0], detailed[2]):
                site, before, taking = detailed
        return _finish(correction, site, before, taking, layers)

    def _site_of(self, box: Box) -> Site:
        """The last one is kept, as the next correction is usually made in the same view."""
        if self._site is None or self._site.box != box:
            self._site = Site(self._image, box)
        return self._site

    def _runs_off(self, site: Site, taking: Flags) -> bool:
        """Whether the region ends in a straight border at the site's edge. A pole may cross it."""
        rims = taking[:, :2].T, taking[:2], taking[:, -2:].T, taking[-2:]
        along = sum(
            np.count_nonzero(rim.any(axis=0))
            for rim, site_side, photo_side in zip(rims, site.box, self._photo, strict=True)
            if site_side != photo_side
        )
        return bool(along > _STRAIGHT * min(site.size))


def _finish(correction: Correction, site: Site, before: Mask, taking: Flags, layers: Layers) -> Box:
    changed = taken = write(correction, site, before, taking, layers)
    if correction.clicked:
        if (replaced := replaced_by(correction, before, taking)) != UNLABELLED:
            changed = clear_remnants(correction, replaced, taken, layers)
        held = layers.evidence.held[taken.slices]
        put(held, OUTLINED if correction.is_outline else HELD, held == JUST_TAKEN)
    return changed


def _move(
    site: Site,
    correction: Correction,
    layers: Layers,
    opinion: Opinion | None,
    likeness: Likeness | None,
    side: float,
) -> Move:
    label, evidence, photo = correction.label, layers.evidence, Box.whole(layers.labels.shape)
    seeds, current = _seeded(site, correction, layers.labels)
    mistaken = int(current[site.cell(*correction.box[:2])])
    overruled = mistaken if correction.through_paint else label
    against = said_otherwise(label, evidence, site.box, site.size, overruled) & ~seeds
    fixed = against.copy()
    # A region pays for its border at the site's edge too, unless the photo ends there.
    edges = fixed[:, 0], fixed[0], fixed[:, -1], fixed[-1]
    for edge, site_side, photo_side in zip(edges, site.box, photo, strict=True):
        edge[:] |= site_side != photo_side
    based = site.labels(evidence.base) != UNLABELLED
    accepted = bool(based[seeds].all()) or correction.through_paint
    if correction.through_base:
        based &= current != mistaken
    fixed |= based
    if correction.only is not None:
        fixed |= current != correction.only

    belief = opinion.belief(site, label, seeds, current) if opinion else None
    selected = None if correction.selected is None else site.sample(correction.selected, photo)
    alike = likeness.to(site, seeds, against) if likeness and likeness.resolves(side) else None
    return Move(label, seeds, current, fixed, against, side * site.zoom, accepted, belief, selected, alike)


def _seeded(site: Site, correction: Correction, labels: Mask) -> tuple[Flags, Mask]:
    """The seeds and the labels on the grid. A seed's cell shows what the seed shows, however thin that is."""
    box, where, none = correction.box, correction.where, np.uint8(UNLABELLED)
    (top, left), (bottom, right) = site.cell(box.left, box.top), site.cell(box.right - 1, box.bottom - 1)
    cells, under = Box(left, top, right + 1, bottom + 1), labels[box.slices]
    seeds, current = np.zeros(site.size, np.bool_), site.labels(labels)
    seeds[cells.slices] = resize_strokes(np.where(where, np.uint8(0), none), cells.shape) == 0
    wrong = resize_strokes(np.where(where & (under != correction.label), under, none), cells.shape)
    np.copyto(current[cells.slices], wrong, where=wrong != UNLABELLED)
    return seeds, current
