"""Telling when a label is only the guess of the texton starter, which misses most people."""

import zlib
from collections.abc import Iterable

from scenebrush.datasets import ClassList
from scenebrush.models.model import Model

_CHECKSUMS = {0x44E5A882}
"""Of the leaves of each released `resources/starter.model`, which projects keep inside their own models."""


def is_texton_starter(model: Model) -> bool:
    return zlib.crc32(model.trees.leaves.tobytes()) in _CHECKSUMS


def only_guesses(model: Model, classes: ClassList, ids: Iterable[int]) -> bool:
    """Whether it knows one of these `ids` of `classes` not at all, or only from the texton starter."""
    known = model.knows(classes)
    if model.prior and is_texton_starter(model.prior):
        own = model.classes.ids_of(classes)
        return not all(known[id_] and model.locations[..., own[id_]].any() for id_ in ids)
    return is_texton_starter(model) or not all(known[id_] for id_ in ids)
