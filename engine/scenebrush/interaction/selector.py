"""Asking SAM for the region that a click or a box means, and choosing among its answers.

All that it goes by is the labels and the evidence, so undo and reopening need no state of its own.
"""

import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Image, Mask
from scenebrush.evidence import Evidence
from scenebrush.interaction.corrector import Correction
from scenebrush.interaction.opinion import Opinion
from scenebrush.interaction.proposal import Proposal
from scenebrush.pretrained import sam
from scenebrush.pretrained.sam import GRID, Hint


class Selector:
    def __init__(self, image: Image, wait: bool) -> None:
        self._photo, self._embedding = Box.whole(image.shape), sam.Embedding(image)
        self._embedding.is_ready(wait)

    def is_ready(self) -> bool:
        return self._embedding.is_ready(wait=False)

    def for_box(self, box: Box) -> Proposal | None:
        corners = [
            Hint(box.left / self._photo.right, box.top / self._photo.bottom, sam.TOP_LEFT),
            Hint(box.right / self._photo.right, box.bottom / self._photo.bottom, sam.BOTTOM_RIGHT),
        ]
        return Proposal(self._embedding.propose(corners).logits[0], self._photo)

    def for_click(
        self, correction: Correction, labels: Mask, evidence: Evidence, opinion: Opinion | None
    ) -> Proposal | None:
        x, y = correction.box[:2]
        hint = Hint((x + 0.5) / self._photo.right, (y + 0.5) / self._photo.bottom, sam.INSIDE)
        return Proposal(self._embedding.propose([hint]).logits[1], self._photo)
