"""The work done on one photo."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Self

import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Mask, blank_mask
from scenebrush.datasets.mask_file import values_in
from scenebrush.datasets.masks import looked_up
from scenebrush.datasets.truth import Truth, renumbered_ids
from scenebrush.evidence import FREE, Evidence
from scenebrush.images.fingerprint import Fingerprint

if TYPE_CHECKING:
    from scenebrush.edits import Recipe

CLASS_LAYERS = ("base", "strokes", "labels")
LAYERS = (*CLASS_LAYERS, "held", "ignored")
IGNORED = 0
"""The value in the `ignored` layer of a pixel that is to stay out of the truth. The others are 255."""


class Review(StrEnum):
    UNTOUCHED = "untouched"
    IN_PROGRESS = "in_progress"
    """It has corrections that were not accepted."""
    DONE = "done"


@dataclass
class Work:
    """What the user has said about a photo, and the labels that were shown for it."""

    evidence: Evidence
    labels: Mask
    ignored: Mask
    review: Review = Review.UNTOUCHED
    recipe: Recipe | None = None
    """The edits to the photo itself, if there are any."""
    absent: frozenset[int] = frozenset()
    """The classes that the gaps of a finished photo are known not to be."""
    photo: Fingerprint | None = None
    """Of the photo that it was loaded for, whatever has become of that file since."""

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> Self:
        return cls(Evidence.empty(shape), blank_mask(shape), blank_mask(shape))

    @classmethod
    def of(cls, truth: Truth) -> Self:
        """No work yet on a photo that came with `truth`, which becomes the base."""
        base, ignored = np.require(truth.mask, requirements=["C", "W"]), blank_mask(truth.mask.shape)
        if truth.ignored is not None:
            ignored[truth.ignored & (base == UNLABELLED)] = IGNORED
        evidence = Evidence(base, blank_mask(base.shape), finished=truth.finished)
        return cls(evidence, base.copy(), ignored, absent=truth.absent)

    @property
    def shape(self) -> tuple[int, int]:
        return self.labels.shape[0], self.labels.shape[1]

    @property
    def layers(self) -> dict[str, Mask]:
        layers = (self.evidence.base, self.evidence.strokes, self.labels, self.evidence.held, self.ignored)
        return dict(zip(LAYERS, layers, strict=True))

    def truth(self) -> Truth:
        ignored = self.ignored == IGNORED if self.absent and self.ignored.min() == IGNORED else None
        return Truth(self.evidence.truth(), self.evidence.finished, self.absent, ignored)

    def copy(self) -> Work:
        return replace(
            self, evidence=self.evidence.copy(), labels=self.labels.copy(), ignored=self.ignored.copy()
        )

    def checksum(self) -> int:
        checksum = zlib.crc32(
            repr(
                (
                    self.photo and self.photo.digest,
                    self.evidence.clicks,
                    self.evidence.finished,
                    sorted(self.absent),
                )
            ).encode()
        )
        checksum = zlib.crc32(self.recipe.to_bytes() if self.recipe else b"", checksum)
        for layer in self.layers.values():
            checksum = zlib.crc32(layer.data, checksum)
        return checksum

    def used_ids(self) -> set[int]:
        ids = {id_ for name in CLASS_LAYERS for id_ in values_in(self.layers[name])}
        return (ids | {click.label for click in self.evidence.clicks}) - {UNLABELLED}

    def renumber(self, table: Mask) -> None:
        """By a table of 256 that loses none of the `used_ids`."""
        for name in CLASS_LAYERS:
            looked_up(self.layers[name], table)
        self.evidence.clicks = [each._replace(label=int(table[each.label])) for each in self.evidence.clicks]
        self.absent = renumbered_ids(self.absent, table)

    def finish(self) -> None:
        """Drop the prediction, and make what the user has selected part of the base."""
        evidence = self.evidence
        selected = (evidence.held != FREE) & (evidence.strokes == UNLABELLED) & (self.ignored != IGNORED)
        np.copyto(evidence.base, self.labels, where=selected)
        evidence.finished, self.labels[:] = True, evidence.truth()

    def adopt(self, mask: Mask) -> None:
        """Make `mask` the truth, and show it. Where it differs from the truth so far, it becomes the base."""
        differs = mask != self.evidence.truth()
        if differs.any():
            self.evidence.erase(differs, Box.whole(mask.shape))
            np.copyto(self.evidence.base, mask, where=differs)
        shown = differs | (mask != UNLABELLED)  # undoing a deletion brings labels back under a prediction
        np.copyto(self.labels, mask, where=shown)
        np.copyto(self.ignored, UNLABELLED, where=shown)
