"""How the labels are shown, and which of them the tools must leave alone."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from scenebrush.arrays import UNLABELLED, Box, Flags
from scenebrush.datasets import ClassList
from scenebrush.evidence import FREE
from scenebrush.projects import Work
from scenebrush_labeler.label_edits import among


@dataclass(frozen=True)
class Look:
    truth: bool = True
    prediction: bool = True
    uncertainty: bool = False
    outlines_only: bool = False
    opacity: float = 0.35
    brightness: float = 0.0
    contrast: float = 0.0
    """With `brightness`, from -1 to 1. They change only the view."""
    hidden: frozenset[str] = frozenset()
    locked: frozenset[str] = frozenset()
    """With `hidden`, the keys of classes."""
    only_unlabelled: bool = False


class Layers(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.look = Look()

    def set(self, **fields: Any) -> None:
        self.look = replace(self.look, **fields)
        self.changed.emit()

    def reset_view(self) -> None:
        self.look = Look(locked=self.look.locked, only_unlabelled=self.look.only_unlabelled)
        self.changed.emit()

    def toggle(self, field: str) -> None:
        self.set(**{field: not getattr(self.look, field)})

    def toggle_class(self, field: str, key: str) -> None:
        self.set(**{field: getattr(self.look, field) ^ {key}})

    def protected(self, classes: ClassList) -> frozenset[int]:
        """The classes whose pixels no tool changes. What cannot be seen is not painted over either."""
        return ids_with(self.look.locked | self.look.hidden, classes)

    def unseen(self, classes: ClassList) -> frozenset[int]:
        """The classes whose predictions are not on screen."""
        return ids_with(self.look.hidden, classes) if self.look.prediction else frozenset(range(len(classes)))

    def looked_for(self, classes: ClassList) -> frozenset[int]:
        """The classes that the user can have checked the photo for."""
        return frozenset(range(len(classes))) - ids_with(self.look.hidden, classes)

    def editable(
        self, work: Work, classes: ClassList, where: Flags, box: Box, erasing: bool = False
    ) -> Flags:
        """Clear from `where`, which covers `box`, the pixels that a tool may not change, and return it."""
        if protected := self.protected(classes):
            where &= ~among(work.labels[box.slices], protected)
        if self.look.only_unlabelled and not erasing:
            where &= unlabelled(work, box)
        return where


def ids_with(keys: frozenset[str], classes: ClassList) -> frozenset[int]:
    return frozenset(id_ for id_, each in enumerate(classes) if each.key in keys)


def unlabelled(work: Work, box: Box) -> Flags:
    """The pixels of `box` that are not painted, selected, accepted or ignored."""
    evidence = work.evidence
    layers = evidence.base[box.slices] & evidence.strokes[box.slices]
    layers &= work.ignored[box.slices]
    if evidence.clicks:
        layers &= evidence.held[box.slices] | (work.labels[box.slices] == UNLABELLED) * np.uint8(FREE)
    return np.equal(layers, UNLABELLED, out=layers.view(np.bool_))
