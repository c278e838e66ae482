"""One correction, and how it is written to the full-size layers once its region is found on a grid."""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Floats, Image, Mask
from scenebrush.crf.borders import enlarge_labels
from scenebrush.crf.specks import LEAST_REGION
from scenebrush.datasets.mask_file import values_in
from scenebrush.evidence import FREE, HELD, Evidence
from scenebrush.interaction.proposal import Proposal
from scenebrush.interaction.site import Site
from scenebrush.parallel import in_parts, kernel

_ANY = -1
JUST_TAKEN = 2
"""In the held layer, while a correction is under way: the pixels that it has selected."""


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
    through_paint: bool = False
    """With `through_base`, whether the clicked label gives way in the base, and in exact strokes."""
    only: int | None = None
    """The one label that may be replaced."""
    proposal: Proposal | None = None
    """The region that was meant, if a box or a selector says so."""
    selected: Floats | None = None
    """Or, as mere advice, how likely each place of the photo is to be in it."""
    boxed: bool = False
    """Whether the proposal is a box's, which also says that the thing goes no further."""

    @property
    def is_outline(self) -> bool:
        return self.label != UNLABELLED and (self.proposal is not None or self.selected is not None)


@dataclass(frozen=True)
class Layers:
    """What a correction reads and changes, at full size."""

    image: Image
    labels: Mask
    evidence: Evidence


def replaced_by(correction: Correction, before: Mask, taking: Flags) -> int:
    """The label that most of the region had. Only for a box can that be the correction's own."""
    counts = np.bincount(before[taking], minlength=UNLABELLED + 1)
    counts[correction.label] *= correction.boxed
    return int(counts.argmax()) if counts.any() else correction.label


def write(correction: Correction, site: Site, before: Mask, taking: Flags, layers: Layers) -> Box:
    """Give the label to the cells that are `taking` it in place of `before`. Returns the box that changed.

    A click's pixels are left `JUST_TAKEN`.
    """
    label, labels, evidence = correction.label, layers.labels, layers.evidence
    cells = (Box.around(taking) or Box.whole(site.size)).grown(3).clipped(Box.whole(site.size))
    box, near = site.in_photo(cells).joined(correction.box), taking[cells.slices].astype(np.uint8)
    least = min(LEAST_REGION, int(taking.sum()) // 2)  # the region that was meant is no speck
    coarse, outside = before[cells.slices].copy(), _ANY
    if correction.boxed:  # The outline has a border of its own, also against its own label.
        outside = min(set(range(UNLABELLED)) - {label, *values_in(coarse)}, default=label)
        coarse[coarse == label] = outside
    wanted = enlarge_labels(np.where(near, np.uint8(label), coarse), layers.image, box, least)
    if site.zoom < 1:
        near = np.asarray(cv2.dilate(near, np.ones((5, 5), np.uint8)), np.uint8)
    for click in evidence.clicks:
        if box.holds(click.x, click.y) and not click.allows(
            wanted[at := (click.y - box.top, click.x - box.left)]
        ):
            wanted[at] = labels[click.y, click.x]

    seeds, where = correction.box.slices, correction.where
    replaced, mistaken = replaced_by(correction, before, taking), int(labels[seeds][where][0])
    only = _ANY if correction.only is None else correction.only
    rules = label, replaced, mistaken, only, outside
    through = correction.through_base, correction.through_paint, evidence.finished, correction.clicked
    arrays = wanted, near, labels, evidence.strokes, evidence.base, evidence.held
    changed = correction.box
    for rows, columns in in_parts(
        partial(_merge, *arrays, box.top, box.left, *rules, *through), box.shape[0]
    ):
        if part := Box.spanning(rows, columns):
            changed = changed.joined(part.moved(box.left, box.top))
    labels[seeds][where] = label
    if correction.clicked:
        evidence.held[seeds][where] = JUST_TAKEN
    if correction.through_base:
        evidence.base[seeds][where & ((evidence.base[seeds] != UNLABELLED) | evidence.finished)] = label
    return changed


@kernel
def _merge(
    wanted: Mask,
    near: Mask,
    labels: Mask,
    strokes: Mask,
    base: Mask,
    held: Mask,
    top: int,
    left: int,
    label: int,
    replaced: int,
    mistaken: int,
    only: int,
    outside: int,
    through_base: bool,
    through_paint: bool,
    finished: bool,
    remembered: bool,
    start: int,
    stop: int,
) -> tuple[Flags, Flags]:
    """Copy rows of `wanted`, which lies at (`left`, `top`), to the layers, in the cells that are `near`.

    Returns which of its rows and columns changed.
    """
    height, width = wanted.shape
    rows, columns = np.zeros(height, np.bool_), np.zeros(width, np.bool_)
    cell_columns = (2 * np.arange(width) + 1) * near.shape[1] // (2 * width)
    allowed, cell_row = np.empty(width, np.bool_), -1
    none, new_label = np.uint8(UNLABELLED), np.uint8(label)
    for y in range(start, stop):
        if cell_row != (2 * y + 1) * len(near) // (2 * height):
            cell_row = (2 * y + 1) * len(near) // (2 * height)
            for x in range(width):
                allowed[x] = near[cell_row, cell_columns[x]]
        shown, painted = labels[top + y, left:], strokes[top + y, left:]
        based, holds = base[top + y, left:], held[top + y, left:]
        wants, any_changed = wanted[y], False
        for x in range(width):
            old, new, accepted, paint, hold = shown[x], wants[x], based[x], painted[x], holds[x]
            gains = new == new_label
            # The replaced label must not stay as a rim between the region and its other neighbours.
            ousted = (old == np.uint8(replaced)) & (new != none) & (new != old) & (new != outside)
            takes = ousted | (gains & ((only == _ANY) | (old == np.uint8(only))))
            # What the user settled may be too thin for the grid. Only the very label corrected gives way.
            mended = gains & ((old == np.uint8(mistaken)) | ((old == new) & (outside != _ANY)))
            takes &= mended | (hold == FREE) | (old == none)
            takes &= (accepted == none) | (mended & through_base)
            takes &= ((paint == none) | (mended & through_paint & (hold != FREE))) & allowed[x]
            shown[x] = new if takes else old
            holds[x] = (np.uint8(JUST_TAKEN if gains else HELD) if remembered else none) if takes else hold
            based[x] = new if takes & ((accepted != none) | finished) else accepted
            painted[x] = new if takes & (paint != none) else paint
            columns[x] |= takes
            any_changed |= takes
        rows[y] = any_changed
    return rows, columns
