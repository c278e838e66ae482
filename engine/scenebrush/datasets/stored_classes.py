"""What a project's settings remember of its classes: their keys, and the order that older files use."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from scenebrush.datasets.classes import CheckedColour, ClassList, LabelClass
from scenebrush.datasets.colours import default_colour
from scenebrush.datasets.renumbering import keeps_ids, with_keys_of
from scenebrush.errors import ScenebrushError

STORE = ".scenebrush"
"""The folder, beside `masks/`, for all that is not a plain dataset's."""


class StoredClass(BaseModel):
    key: str
    colour: CheckedColour | None = None


class StrayMasks(BaseModel, frozen=True):
    """Other programs' masks that had no photo when the classes changed, and so were left as they were."""

    classes: tuple[LabelClass, ...]
    """What their ids meant. A class that was merged since has its heir's key."""
    digests: frozenset[str]


class OlderIds(NamedTuple):
    """What the ids mean in files that do not record it, where that is no longer the list of classes."""

    classes: ClassList | None = None
    """For all of them, after `classes.txt` was reordered."""
    strays: tuple[StrayMasks, ...] = ()


class _Settings(BaseModel):
    classes: dict[str, StoredClass] = {}
    unrecorded_classes: dict[str, StoredClass] = {}
    stray_masks: tuple[StrayMasks, ...] = ()


def with_stored_keys(classes: ClassList, settings: Path) -> tuple[ClassList, OlderIds]:
    """The classes with the keys that the file `settings` has for them."""
    with suppress(OSError, ValueError, ScenebrushError):  # Opening the project names a damaged file.
        stored = _Settings.model_validate_json(settings.read_bytes())
        saved = _listed(stored.classes, classes)
        keyed = with_keys_of(saved, classes)
        earlier = _listed(stored.unrecorded_classes, classes) or saved
        return keyed, OlderIds(None if keeps_ids(earlier, keyed) else earlier, stored.stray_masks)
    return classes, OlderIds()


def as_stored(classes: Iterable[LabelClass]) -> dict[str, StoredClass]:
    return {each.name: StoredClass(key=each.key, colour=each.colour) for each in classes}


def _listed(stored: dict[str, StoredClass], classes: ClassList) -> ClassList:
    """Format 2 stored no colours. They are those of `classes.txt`, where it states them."""
    stated = {
        each.name: each.colour for id_, each in enumerate(classes) if each.colour != default_colour(id_)
    }
    return ClassList(
        LabelClass(name, each.colour or stated.get(name) or default_colour(id_), each.key)
        for id_, (name, each) in enumerate(stored.items())
    )
