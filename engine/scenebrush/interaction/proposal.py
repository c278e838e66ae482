"""A proposed region as a potential in the CRF, which moves its doubtful border to the photo's edges."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Floats, Mask
from scenebrush.crf.expansion import FORBIDDEN, cut
from scenebrush.interaction.geodesic import depths
from scenebrush.interaction.site import Site
from scenebrush.interaction.spread import Move
from scenebrush.scaling import size_of

PIXELS = 90_000
_WEIGHT = 3.0
_CONTRAST, _BIAS, _DOUBT = 3.0, 0.3, 4.0


class Proposal(NamedTuple):
    logits: Floats
    """On any grid; positive in the region."""
    box: Box
    """The part of the photo that the grid covers."""

    def extent(self) -> Box:
        """Round the region and the band in which its border may move. It may reach beyond the photo."""
        cells = (Box.around(self.logits > 0) or Box.whole(self.logits.shape)).grown(4)
        return cells.scaled(size_of(self.logits), self.box.shape).moved(self.box.left, self.box.top)

    def heart(self, labels: Mask, strokes: Mask, label: int) -> tuple[int, int] | None:
        """The (x, y) deepest inside the region that is neither painted nor has `label`, if there is one."""
        (rows, columns), (height, width) = self.logits.shape, self.box.shape
        ys = self.box.top + (2 * np.arange(rows) + 1) * height // (2 * rows)
        xs = self.box.left + (2 * np.arange(columns) + 1) * width // (2 * columns)
        at = np.ix_(ys, xs)
        open_to_it = (self.logits > 0) & (labels[at] != label) & (strokes[at] == UNLABELLED)
        row, column = np.unravel_index(depths(open_to_it).argmax(), open_to_it.shape)
        return (int(xs[column]), int(ys[row])) if open_to_it.any() else None


def adopt(site: Site, move: Move, proposal: Proposal) -> Flags:
    """The pixels that should take the label."""
    # Moving the border by one of the proposal's cells costs the same, however many pixels that is.
    cell = site.zoom * sqrt(proposal.box.shape[0] * proposal.box.shape[1] / proposal.logits.size)
    extra = site.sample(proposal.logits, proposal.box) * np.float32(-_WEIGHT / max(cell, 1))
    extra[move.seeds] = -FORBIDDEN
    free = (extra < _DOUBT) & (move.labels != move.label) & (~move.fixed | move.seeds)
    return cut(extra, site.edges(_CONTRAST, _BIAS), move.labels, move.label, free) | move.seeds
