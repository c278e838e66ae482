"""What sort of thing a class is, going by its name."""

from collections.abc import Mapping

from scenebrush.datasets import LabelClass
from scenebrush.datasets.words import kind_named
from scenebrush.projects import Kind

Kinds = Mapping[str, Kind]
"""The kinds that a user has chosen, by class key."""

ALIVE = (Kind.PERSON, Kind.FACE, Kind.ANIMAL)


def kind_of(label_class: LabelClass, chosen: Kinds | None = None) -> Kind | None:
    """The chosen kind, or else the one that its name suggests."""
    if chosen and label_class.key in chosen:
        return chosen[label_class.key]
    named = kind_named(label_class.name)
    return Kind(named) if named else None
