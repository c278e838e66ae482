"""A proposed region as a potential in the CRF, which moves its doubtful border to the photo's edges."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Floats, Mask
from scenebrush.crf.expansion import FORBIDDEN, cut
from scenebrush.evidence import FREE, Evidence
from scenebrush.interaction.geodesic import depths
from scenebrush.interaction.move import Move
from scenebrush.interaction.site import Site
from scenebrush.scaling import size_of

PIXELS = 90_000
_RIM = 2  # in cells of a proposal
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

    def heart(self, labels: Mask, evidence: Evidence, label: int) -> tuple[int, int] | None:
        """The (x, y) deepest inside the part of the region that lacks `label` or, if that is a mere rim,
        inside all of it. None if clicks and spreading strokes leave no place."""
        (rows, columns), (height, width) = self.logits.shape, self.box.shape
        ys = self.box.top + (2 * np.arange(rows) + 1) * height // (2 * rows)
        xs = self.box.left + (2 * np.arange(columns) + 1) * width // (2 * columns)
        at, region = np.ix_(ys, xs), self.logits > 0
        free = region & ((evidence.strokes[at] == UNLABELLED) | (evidence.held[at] != FREE))
        depth, overall = depths(free & (labels[at] != label)), depths(free)
        depth = depth if depth.max() > min(_RIM, overall.max() / 2) else overall
        for click in evidence.clicks:
            depth[np.ix_(ys == click.y, xs == click.x)] *= click[2:] == (label, False)
        row, column = np.unravel_index(depth.argmax(), depth.shape)
        return (int(xs[column]), int(ys[row])) if depth[row, column] else None


def adopt(site: Site, move: Move, proposal: Proposal, whole: bool) -> Flags:
    """The pixels that should take the label. The `whole` region includes those that have it."""
    # Moving the border by one of the proposal's cells costs the same, however many pixels that is.
    cell = site.zoom * sqrt(proposal.box.shape[0] * proposal.box.shape[1] / proposal.logits.size)
    extra = site.sample(proposal.logits, proposal.box) * np.float32(-_WEIGHT / max(cell, 1))
    extra[move.seeds] = -FORBIDDEN
    free = (extra < _DOUBT) & ~move.has_it & (~move.fixed | move.seeds)
    taking = cut(extra, site.edges(_CONTRAST, _BIAS), move.labels, move.label, free) | move.seeds
    return taking | (move.has_it & (extra < 0)) if whole else taking
