"""The things that can be done to a photo's labels, and to the recipe that depends on them.

An edit acts twice. `apply` changes the window's own layers at once, so that it shows and is saved whatever
the worker is doing. `infer` then lets the engine work out what follows from it.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import cv2
import numpy as np

from scenebrush.arrays import UNLABELLED, Box, Flags, Mask, put
from scenebrush.evidence import FREE, Click
from scenebrush.projects import IGNORED, LAYERS, Review, Work
from scenebrush_labeler.footprint import Footprint

if TYPE_CHECKING:
    from scenebrush import Recipe, Segmentation

NOWHERE = Box(0, 0, 0, 0)


def among(labels: Mask, ids: frozenset[int]) -> Flags:
    table = np.isin(np.arange(256), list(ids)).view(np.uint8)
    return np.asarray(cv2.LUT(labels, table)).view(np.bool_)


class LabelEdit:
    writes: ClassVar[tuple[str, ...]] = ()
    """The layers that `apply` may change, within `boxes`."""
    spreads: ClassVar[bool] = True
    """Whether the worker has anything to add."""
    teaches: ClassVar[bool] = False
    """Whether live learning follows."""
    kept: frozenset[int] = frozenset()
    """The classes that it must not spread over."""

    def boxes(self, work: Work) -> list[Box]:
        return [NOWHERE]

    def apply(self, work: Work) -> None:
        pass

    def infer(self, segmentation: Segmentation) -> Box:
        """Return the box in which labels may have changed."""
        return Box.whole(segmentation.labels.shape)


class Predict(LabelEdit):
    """Infer the whole prediction again with the newest model. It never changes the truth."""


class Reopen(LabelEdit):
    """Let the model fill the gaps of a finished photo."""

    spreads = False
    teaches = True

    def apply(self, work: Work) -> None:
        work.evidence.finished, work.absent, work.review = False, frozenset(), Review.IN_PROGRESS


@dataclass(frozen=True)
class PixelEdit(LabelEdit):
    writes = LAYERS

    x: int
    y: int

    def boxes(self, work: Work) -> list[Box]:
        return [Box(self.x, self.y, self.x + 1, self.y + 1)]


@dataclass(frozen=True)
class Assign(PixelEdit):
    """A click that says "this is class `label`"."""

    label: int
    view: Box | None = None
    kept: frozenset[int] = frozenset()

    def apply(self, work: Work) -> None:
        work.evidence.add_click(Click(self.x, self.y, self.label))
        work.labels[self.y, self.x], work.ignored[self.y, self.x] = self.label, UNLABELLED
        work.review = Review.IN_PROGRESS

    def infer(self, segmentation: Segmentation) -> Box:
        return segmentation.click(self.x, self.y, self.label, self.view)


@dataclass(frozen=True)
class Enclose(LabelEdit):
    """A dragged box that says "the thing in here is class `label`". The worker adds a click on that thing."""

    box: Box
    label: int
    view: Box | None = None
    kept: frozenset[int] = frozenset()

    def apply(self, work: Work) -> None:
        work.review = Review.IN_PROGRESS

    def infer(self, segmentation: Segmentation) -> Box:
        return segmentation.select_box(self.box, self.label, self.view)


@dataclass(frozen=True)
class Reject(PixelEdit):
    """A click that says "this is wrong"."""

    view: Box | None = None
    label: int | None = None
    """The class to forbid, if not whichever is there."""
    kept: frozenset[int] = frozenset()

    def apply(self, work: Work) -> None:
        click = self._click(work.labels)
        if click.label == UNLABELLED:
            return
        work.evidence.add_click(click)
        work.review = Review.IN_PROGRESS
        if work.labels[self.y, self.x] == click.label:
            accepted = work.evidence.base[self.y, self.x]
            work.labels[self.y, self.x] = accepted if click.allows(accepted) else UNLABELLED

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
    """Forget the clicks on a pixel, and let go of what they selected."""

    def apply(self, work: Work) -> None:
        clicks = work.evidence.clicks
        work.evidence.clicks = [click for click in clicks if (click.x, click.y) != (self.x, self.y)]
        if work.evidence.base[self.y, self.x] != UNLABELLED:
            work.labels[self.y, self.x] = work.evidence.base[self.y, self.x]
        work.review = Review.IN_PROGRESS

    def infer(self, segmentation: Segmentation) -> Box:
        return segmentation.remove_click(self.x, self.y)


@dataclass(frozen=True)
class AreaEdit(LabelEdit):
    teaches = True

    footprint: Footprint

    def boxes(self, work: Work) -> list[Box]:
        return list(self.footprint.bits)

    def apply(self, work: Work) -> None:
        for where, box in self.footprint.pieces():
            self._apply_within(work, where, box)
        work.review = Review.IN_PROGRESS

    def _apply_within(self, work: Work, where: Flags, box: Box) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class Paint(AreaEdit):
    """A stroke that spreads through the prediction."""

    writes = ("strokes", "labels", "held", "ignored")

    label: int
    view: Box | None = None
    kept: frozenset[int] = frozenset()

    def infer(self, segmentation: Segmentation) -> Box:
        return segmentation.paint(self._patch(self.footprint.unpacked()), self.footprint.box, self.view)

    def _apply_within(self, work: Work, where: Flags, box: Box) -> None:
        work.evidence.add_strokes(self._patch(where), box, exact=not self.spreads)
        put(work.labels[box.slices], self.label, where)
        put(work.ignored[box.slices], UNLABELLED, where)

    def _patch(self, where: Flags) -> Mask:
        return (where.view(np.uint8) - np.uint8(1)) | np.uint8(self.label)  # false wraps to 255


class Cover(Paint):
    """Paint that changes only the pixels under it: the brush, a polygon or a fill."""

    spreads = False


@dataclass(frozen=True)
class Erase(AreaEdit):
    writes = LAYERS

    kept: frozenset[int] = frozenset()

    def infer(self, segmentation: Segmentation) -> Box:
        return segmentation.erase(self.footprint.unpacked(), self.footprint.box)

    def _apply_within(self, work: Work, where: Flags, box: Box) -> None:
        work.evidence.erase(where, box)
        for layer in (work.labels, work.ignored):
            put(layer[box.slices], UNLABELLED, where)


class Ignore(AreaEdit):
    """Keep pixels out of the truth, even when the photo is accepted."""

    writes = ("base", "strokes", "held", "ignored")
    spreads = False

    def _apply_within(self, work: Work, where: Flags, box: Box) -> None:
        work.evidence.erase(where, box)
        put(work.ignored[box.slices], IGNORED, where)


class WholeEdit(LabelEdit):
    """Replaces any layer, anywhere in the photo."""

    writes = LAYERS
    spreads = False
    teaches = True

    def boxes(self, work: Work) -> list[Box]:
        return [Box.whole(work.shape)]


@dataclass(frozen=True, eq=False)
class Adopt(WholeEdit):
    """Take the mask that another program wrote as the truth."""

    mask: Mask

    def apply(self, work: Work) -> None:
        work.adopt(self.mask)


@dataclass(frozen=True, eq=False)
class Restore(WholeEdit):
    """Put back work that was set aside."""

    work: Work

    def apply(self, work: Work) -> None:
        for name, layer in work.layers.items():
            layer[:] = self.work.layers[name]
        work.evidence.clicks, work.evidence.finished = (
            list(self.work.evidence.clicks),
            self.work.evidence.finished,
        )
        work.absent, work.recipe, work.review = self.work.absent, self.work.recipe, Review.IN_PROGRESS


@dataclass(frozen=True)
class Accept(LabelEdit):
    """Make the labels on screen the base, and finish the photo. The void of a brought mask stays ignored."""

    spreads = False
    teaches = True

    absent: frozenset[int]
    """The classes that the user has looked for, so that the gaps are none of these."""
    unseen: frozenset[int] = frozenset()
    """The classes whose predictions are hidden, and so are not accepted."""

    @property
    def writes(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("base", "labels") if self.unseen else ("base",)

    def boxes(self, work: Work) -> list[Box]:
        return [Box.whole(work.shape)]

    def apply(self, work: Work) -> None:
        evidence, labels = work.evidence, work.labels
        if self.unseen:
            put(labels, evidence.truth(), among(labels, self.unseen) & (evidence.held == FREE))
        np.maximum(
            np.invert(work.ignored, out=evidence.base), labels, out=evidence.base
        )  # an ignored 0 inverts to 255
        if work.absent or not evidence.finished:
            work.absent |= self.absent
        evidence.finished, work.review = True, Review.DONE


@dataclass(frozen=True)
class SetRecipe(LabelEdit):
    """Replace the edits to the photo itself. One history holds both, so Undo means the same everywhere."""

    spreads = False

    recipe: Recipe

    def apply(self, work: Work) -> None:
        work.recipe = self.recipe if self.recipe.edits else None
