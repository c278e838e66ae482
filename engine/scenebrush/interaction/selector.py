"""Asking SAM for the region that a click or a box means, and choosing among its answers.

It goes by the labels and the evidence alone, so undo and reopening need no state of its own.
Lengths are in cells of SAM's grid.
"""

from dataclasses import replace

import numpy as np

from scenebrush.arrays import Box, Flags, Floats, Image, Mask
from scenebrush.evidence import Evidence
from scenebrush.interaction.correction import Correction
from scenebrush.interaction.geodesic import depths, straight_distances
from scenebrush.interaction.proposal import Proposal
from scenebrush.interaction.site import cell_of, said_otherwise
from scenebrush.pretrained import sam
from scenebrush.pretrained.sam import GRID, WHOLE, Hint
from scenebrush.scaling import resize_mask

_SIZE = GRID, GRID
_SMALLEST_VIEW, _SMALLEST_BOX = 24, 6  # below these, SAM sees too little of what the user sees
_SLOPPY = 1  # how far another class's stroke or click may reach into a region
_CENTRAL = 0.3  # a click means no region whose middle is much further from a border than the click is
_BY_BORDER = 6  # a click this near a border mends it
_LEAST_QUALITY, _LEAST_STABILITY = 0.2, 0.5
_GOOD_PART, _LARGE_PART = 0.9, 0.3
_VOTES = np.array([1, 2, 1e-3, 1], np.float32)


class Selector:
    def __init__(self, image: Image, wait: bool) -> None:
        self._photo, self._embedding = Box.whole(image.shape), sam.Embedding(image)
        self._embedding.is_ready(wait)

    def is_ready(self) -> bool:
        return self._embedding.is_ready(wait=False)

    def for_box(self, box: Box) -> Proposal | None:
        if self._cells_across(box) < _SMALLEST_BOX:
            return None
        corners = [self._hint(*box[:2], sam.TOP_LEFT), self._hint(*box[2:], sam.BOTTOM_RIGHT)]
        logits = self._embedding.propose(corners).logits[0]
        return Proposal(logits, self._photo) if logits.max() > 0 else None

    def advise(self, click: Correction, labels: Mask, evidence: Evidence, modelled: bool) -> Correction:
        """`click` with SAM's region as its proposal or, where that is doubtful or a model knows the class
        too (`modelled`), as one more potential of the ordinary spread."""
        if self._cells_across(click.view or self._photo) < _SMALLEST_VIEW:
            return click
        x, y = click.box[:2]
        at = cell_of(x, y, self._photo, _SIZE)
        logits, qualities = self._embedding.propose([self._hint(x + 0.5, y + 0.5, sam.INSIDE)])
        regions = logits > 0
        overruled = int(labels[y, x]) if click.through_paint else click.label
        against = said_otherwise(click.label, evidence, self._photo, _SIZE, overruled)
        fitting = ~_contradicted(regions, against)
        if not modelled:
            mistake = resize_mask(labels, _SIZE) == labels[y, x]
            mistake[at] = True
            room = straight_distances(~mistake)[at]
            fitting &= regions[:, at[0], at[1]]
            if room < GRID / 2 * _CENTRAL:
                fitting &= [room >= _CENTRAL * depths(region & mistake).max() for region in regions]
            if (clear := _clear_reading(logits, qualities * fitting)) is not None:
                return replace(click, proposal=Proposal(clear, self._photo))
            if room < _BY_BORDER:
                patch = logits[(qualities * fitting).argmax()] if fitting.any() else _disc(at, room)
                return replace(click, proposal=Proposal(patch, self._photo))
        votes = _VOTES * qualities * fitting
        if not votes.any():
            return click
        chances = 0.5 + 0.5 * np.tanh(logits / 2)
        return replace(click, selected=np.einsum("k,kyx->yx", votes / votes.sum(), chances))

    def _cells_across(self, box: Box) -> int:
        return max(box.scaled(self._photo.shape, _SIZE).shape)

    def _hint(self, x: float, y: float, kind: int) -> Hint:
        return Hint(x / self._photo.right, y / self._photo.bottom, kind)


def _contradicted(regions: Flags, against: Flags) -> Flags:
    return np.array([(each & against).any() and depths(each)[against].max() > _SLOPPY for each in regions])


def _clear_reading(logits: Floats, qualities: Floats) -> Floats | None:
    """Classes are given to whole things, so the whole goes first even if SAM prefers a part. But one that
    fills most of the photo is often all the background, and gives way to a large and good part."""
    sure, likely, possible = (np.array([np.count_nonzero(each > at) for each in logits]) for at in (1, 0, -1))
    qualities = qualities * (sure >= _LEAST_STABILITY * possible)
    parts = qualities * (qualities >= _GOOD_PART) * (likely >= _LARGE_PART * likely[WHOLE])
    parts[WHOLE] = 0
    if qualities[WHOLE] >= _LEAST_QUALITY and not (likely[WHOLE] > GRID**2 / 2 and parts.any()):
        return logits[WHOLE]
    return logits[parts.argmax()] if parts.any() else None


def _disc(centre: tuple[int, int], radius: float) -> Floats:
    rows, columns = np.ogrid[:GRID, :GRID]
    return (radius - np.hypot(rows - centre[0], columns - centre[1])).astype(np.float32)
