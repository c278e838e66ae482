"""The things that can be done to a photo's labels.

An edit acts twice. `apply` changes the window's own layers at once, so that it shows and is saved whatever
the worker is doing. `infer` then lets the engine work out what follows from it.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Mask
from scenebrush.evidence import Click
from scenebrush.projects import Review, Work

if TYPE_CHECKING:
    from scenebrush import Segmentation

NOWHERE = Box(0, 0, 0, 0)


class Edit:
    writes: ClassVar[tuple[str, ...]] = ()
    """The layers that `apply` may change, within `box`."""
    spreads: ClassVar[bool] = True
    """Whether the worker has anything to add."""
    teaches: ClassVar[bool] = False
    """Whether live learning follows."""

    def box(self, work: Work) -> Box:
        return NOWHERE

    def apply(self, work: Work) -> None:
        pass

    def infer(self, segmentation: Segmentation) -> Box:
        """Return the box in which labels may have changed."""
        return Box.whole(segmentation.labels.shape)


class Predict(Edit):
    """Infer the whole prediction again with the newest model. It never changes the truth."""


@dataclass(frozen=True)
class PixelEdit(Edit):
    writes = ("base", "strokes", "labels")

    x: int
    y: int

    def box(self, work: Work) -> Box:
        return Box(self.x, self.y, self.x + 1, self.y + 1)


@dataclass(frozen=True)
class Assign(PixelEdit):
    """A click that says "this is class `label`"."""

    label: int
    view: Box | None = None

    def apply(self, work: Work) -> None:
        work.evidence.add_click(Click(self.x, self.y, self.label))
        work.labels[self.y, self.x] = self.label
        work.review = Review.IN_PROGRESS

    def infer(self, segmentation: Segmentation) -> Box:
        return segmentation.click(self.x, self.y, self.label, self.view)


@dataclass(frozen=True)
class Reject(PixelEdit):
    """A click that says "this is wrong"."""

    view: Box | None = None
    label: int | None = None
    """The class to forbid, if not whichever is there."""

    def apply(self, work: Work) -> None:
        click = self._click(work.labels)
        if click.label != UNLABELLED:
            work.evidence.add_click(click)
            work.review = Review.IN_PROGRESS
        if work.labels[self.y, self.x] == click.label:
            work.labels[self.y, self.x] = work.evidence.base[self.y, self.x]

    def infer(self, segmentation: Segmentation) -> Box:
        click = self._click(segmentation.labels)
        if click.label == UNLABELLED:
            return NOWHERE
        if segmentation.labels[self.y, self.x] == click.label:
            return segmentation.reject(self.x, self.y, self.view)
        segmentation.evidence.add_click(click)
        return NOWHERE

    def _click(self, labels: Mask) -> Click:
        label = int(labels[self.y, self.x]) if self.label is None else self.label
        return Click(self.x, self.y, label, rejected=True)


@dataclass(frozen=True)
class Unclick(PixelEdit):
    """Forget the clicks on a pixel, without changing what they spread to."""

    spreads = False

    def apply(self, work: Work) -> None:
        clicks = work.evidence.clicks
        work.evidence.clicks = [click for click in clicks if (click.x, click.y) != (self.x, self.y)]
        if work.evidence.base[self.y, self.x] != UNLABELLED:
            work.labels[self.y, self.x] = work.evidence.base[self.y, self.x]
        work.review = Review.IN_PROGRESS


@dataclass(frozen=True, eq=False)
class Footprint:
    """The pixels that a tool passed over, one bit each."""

    box: Box
    bits: Mask

    @classmethod
    def of(cls, where: Flags, box: Box) -> Footprint:
        return cls(box, np.packbits(where, axis=1))

    def unpacked(self) -> Flags:
        return np.unpackbits(self.bits, axis=1, count=self.box.shape[1]).view(np.bool_)


@dataclass(frozen=True)
class Paint(Edit):
    writes = ("strokes", "labels")
    teaches = True

    footprint: Footprint
    label: int
    view: Box | None = None

    def box(self, work: Work) -> Box:
        return self.footprint.box

    def apply(self, work: Work) -> None:
        where, box = self.footprint.unpacked(), self.footprint.box
        work.evidence.add_strokes(self._patch(where), box)
        np.copyto(work.labels[box.slices], self.label, where=where)
        work.review = Review.IN_PROGRESS

    def infer(self, segmentation: Segmentation) -> Box:
        return segmentation.paint(self._patch(self.footprint.unpacked()), self.footprint.box, self.view)

    def _patch(self, where: Flags) -> Mask:
        return np.where(where, np.uint8(self.label), np.uint8(UNLABELLED))


@dataclass(frozen=True)
class Erase(Edit):
    writes = ("base", "strokes", "labels")
    teaches = True

    footprint: Footprint

    def box(self, work: Work) -> Box:
        return self.footprint.box

    def apply(self, work: Work) -> None:
        where, box = self.footprint.unpacked(), self.footprint.box
        work.evidence.erase(where, box)
        np.copyto(work.labels[box.slices], UNLABELLED, where=where)
        work.review = Review.IN_PROGRESS

    def infer(self, segmentation: Segmentation) -> Box:
        return segmentation.erase(self.footprint.unpacked(), self.footprint.box)


class Accept(Edit):
    """Make the labels on screen the base."""

    writes = ("base",)
    spreads = False
    teaches = True

    def box(self, work: Work) -> Box:
        return Box.whole(work.labels.shape)

    def apply(self, work: Work) -> None:
        work.evidence.base[:] = work.labels
        work.review = Review.DONE
