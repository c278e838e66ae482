"""A proposed region as a potential in the CRF, which moves its doubtful border to the photo's edges."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Floats, Mask
from scenebrush.crf.expansion import FORBIDDEN, cut
from scenebrush.evidence import Evidence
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
        """The (x, y) deepest inside the part of the region that lacks `label` and that the user has not
        touched. None if there is no such part, or it is a mere rim."""
        (rows, columns), (height, width) = self.logits.shape, self.box.shape
        ys = self.box.top + (2 * np.arange(rows) + 1) * height // (2 * rows)
        xs = self.box.left + (2 * np.arange(columns) + 1) * width // (2 * columns)
        at, region = np.ix_(ys, xs), self.logits > 0
        depth = depths(region & (labels[at] != label) & (evidence.strokes[at] == UNLABELLED))
        for click in evidence.clicks:
            depth[np.ix_(ys == click.y, xs == click.x)] = 0
        row, column = np.unravel_index(depth.argmax(), depth.shape)
        deep = depth[row, column] > min(_RIM, depths(region).max() / 2)
        return (int(xs[column]), int(ys[row])) if deep else None


def adopt(site: Site, move: Move, proposal: Proposal) -> Flags:
    """The pixels that should take the label."""
    # Moving the border by one of the proposal's cells costs the same, however many pixels that is.
    cell = site.zoom * sqrt(proposal.box.shape[0] * proposal.box.shape[1] / proposal.logits.size)
    extra = site.sample(proposal.logits, proposal.box) * np.float32(-_WEIGHT / max(cell, 1))
    extra[move.seeds] = -FORBIDDEN
    free = (extra < _DOUBT) & ~move.has_it & (~move.fixed | move.seeds)
    return cut(extra, site.edges(_CONTRAST, _BIAS), move.labels, move.label, free) | move.seeds
