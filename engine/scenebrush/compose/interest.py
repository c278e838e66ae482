"""What is worth showing of a photo, going by its labels, and which photos are worth showing."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from scenebrush.arrays import Box, Flags, Floats, Image
from scenebrush.compose.regions import BEINGS, of_kinds, parts, union
from scenebrush.edits.fields import blurred
from scenebrush.edits.labelling import Labelled
from scenebrush.lab import to_lab
from scenebrush.projects import Kind
from scenebrush.scaling import resize_image, resize_mask, size_within

_PIXELS = 320 * 240
_WORTH = {
    **{Kind.FACE: 4.0, Kind.PERSON: 2.5, Kind.ANIMAL: 2.5, Kind.OBJECT: 1.5},
    **{Kind.VEGETATION: 0.3, Kind.WATER: 0.3, Kind.GROUND: 0.3, Kind.SKY: 0.1},
}
_OTHER_WORTH = 0.5
_SPECK = 0.002  # of the photo; anything smaller is taken for a mistake in the labels
_HEM = 0.14  # What the photo's edge cuts anyway may fade out there, over this share of its length.
_ROOM = 0.015  # round an object, as a share of the long side


@dataclass(frozen=True, eq=False)
class Subject:
    """A photo at a small size."""

    path: Path
    image: Image
    interest: Floats
    sky: Flags
    whole: Flags
    """The faces and objects that must not be cut, with a little room."""
    edited: Image | None = None
    """The photo as large as it may be drawn, if its file lacks the user's edits."""

    @classmethod
    def of(cls, path: Path, image: Image, labelled: Labelled) -> Self:
        size = size_within(_PIXELS, image.shape)
        image, labels = resize_image(image, size), resize_mask(labelled.labels, size)

        def having(*wanted: Kind) -> Flags:
            return of_kinds(wanted, labelled.classes, labelled.kinds)[labels]

        worth = np.full(size, _OTHER_WORTH, np.float32)
        for kind, value in _WORTH.items():
            worth[having(kind)] = value
        lab = to_lab(image)
        detail = blurred(np.linalg.norm(lab - blurred(lab, 2), axis=2), 4)
        # What runs from side to side, such as a street front, is scenery.
        objects = (part for part in parts(having(Kind.OBJECT), 5 * _SPECK) if part.any(axis=0).mean() < 0.9)
        whole = union((_hemmed(part, 4) for part in objects), size) | union(
            parts(having(Kind.FACE), _SPECK), size
        )
        whole |= union((_hemmed(part, 3) for part in parts(having(*BEINGS), _SPECK)), size)
        room = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(_ROOM * max(size)) + 1,) * 2)
        whole = cv2.dilate(whole.astype(np.uint8), room).astype(bool)
        worth *= 0.5 + np.minimum(detail / 8, 1)
        return cls(path, image, worth, having(Kind.SKY), whole)

    def focus(self) -> Box:
        """The region of interest: every whole object, and most of the rest of the interest."""
        strong = self.interest.astype(np.float64) ** 2
        (left, right), (top, bottom) = (
            np.searchsorted(np.cumsum(strong.sum(axis)), strong.sum() * np.array([0.08, 0.92])).tolist()
            for axis in (0, 1)
        )
        box = Box(left, top, right + 1, bottom + 1)
        return box.joined(Box.around(self.whole) or box)


def _hemmed(part: Flags, sides: int) -> Flags:
    """Without a hem along the first `sides` of bottom, left, right and top, where the photo cuts it."""
    views = [part[::-1], part.T, part.T[::-1], part][:sides]
    hems = [
        round(_HEM * view.any(axis=1).sum()) * (view[0].sum() > 0.1 * view.any(axis=0).sum())
        for view in views
    ]
    for view, hem in zip(views, hems, strict=True):
        view[:hem] = False
    return part


def varied(subjects: Sequence[Subject], count: int) -> list[Subject]:
    """Up to `count`, one by one: each is interesting and looks unlike those before it."""
    if len(subjects) <= count:
        return list(subjects)
    looks = np.array([to_lab(resize_image(each.image, (4, 4))).ravel() for each in subjects])
    worth = np.array([each.interest.mean() ** 0.4 * (1 - 0.6 * each.whole.mean()) for each in subjects])
    novelty, chosen = np.full(len(subjects), 1e6), []
    for _ in range(count):
        chosen.append(best := int(np.argmax(worth * novelty)))
        novelty = np.minimum(novelty, np.linalg.norm(looks - looks[best], axis=1))
        novelty[best] = -1
    return [subjects[at] for at in chosen]
