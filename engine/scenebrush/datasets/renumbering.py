"""Following classes through changes to their list, such as a `classes.txt` that was sorted by hand."""

from collections.abc import Iterable
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache

import numpy as np

from scenebrush.arrays import UNLABELLED, Mask
from scenebrush.datasets.classes import ClassList
from scenebrush.datasets.colours import default_colour
from scenebrush.errors import ScenebrushError


@lru_cache(64)
def renumbering(earlier: ClassList, now: ClassList) -> Mask:
    """A read-only table of 256 from the ids of `earlier` to those of `now`; 255 for a class that has gone.

    A class is found by its key or its name. One that was renamed is found by a colour that was chosen for
    it, or else by its place among the others.
    """
    found = {old: int(new) for old, new in enumerate(now.ids_of(earlier)[: len(earlier)]) if new < len(now)}
    for old in (old for old in range(len(earlier)) if old not in found):
        alike = [new for new, each in enumerate(now) if each.colour == earlier[old].colour]
        if (
            len(alike) == 1
            and alike[0] not in found.values()
            and now[alike[0]].colour != default_colour(alike[0])
        ):
            found[old] = alike[0]
    for old, new in _in_the_same_places(found, len(earlier), len(now)):
        if old not in found and new not in found.values():
            found[old] = new
    left = set(range(len(earlier))).difference(found)
    if len(left) == 1 and left == set(range(len(now))).difference(found.values()):
        found |= {id_: id_ for id_ in left}
    table = np.full(256, UNLABELLED, np.uint8)
    table[list(found)] = list(found.values())
    table.flags.writeable = False
    return table


def with_keys_of(earlier: ClassList, now: ClassList) -> ClassList:
    """`now`, each class with the key that it had in `earlier`."""
    keys = {int(new): each.key for each, new in zip(earlier, renumbering(earlier, now), strict=False)}
    return ClassList(replace(each, key=keys.get(id_, each.key)) for id_, each in enumerate(now))


def keeps_ids(earlier: ClassList, now: ClassList) -> bool:
    """Whether every id of `earlier` still means the same class."""
    return bool((renumbering(earlier, now)[: len(earlier)] == np.arange(len(earlier))).all())


def checked_renumbering(name: object, used: Iterable[int], earlier: ClassList, now: ClassList) -> Mask:
    """The `renumbering` for the file `name`, which must lose none of the ids that it has `used`."""
    table = renumbering(earlier, now)
    for id_ in used:
        if id_ != UNLABELLED and table[id_] == UNLABELLED:
            what = f'the class "{earlier[id_].name}"' if id_ < len(earlier) else f"class id {id_}"
            raise ScenebrushError(f"{name} uses {what}, which is not in classes.txt. Add it again.")
    return table


def _in_the_same_places(found: dict[int, int], before: int, after: int) -> Iterable[tuple[int, int]]:
    if all(old == new for old, new in found.items()):
        return ((id_, id_) for id_ in range(min(before, after)))
    matcher = SequenceMatcher(None, [found.get(old, -1) for old in range(before)], range(after), False)
    return (
        pair
        for kind, start, stop, new_start, new_stop in matcher.get_opcodes()
        if kind == "replace" and stop - start == new_stop - new_start
        for pair in zip(range(start, stop), range(new_start, new_stop), strict=True)
    )
