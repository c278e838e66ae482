"""A photo's mask, with what its gaps mean."""

from dataclasses import dataclass

from scenebrush.arrays import UNLABELLED, Flags, Mask


@dataclass(frozen=True, eq=False)
class Truth:
    """A pixel has a class, is none of these, is ignored, or is not labelled yet. The last three are 255."""

    mask: Mask
    finished: bool = True
    """Whether the photo was accepted or imported. If not, its gaps are not labelled yet."""
    absent: frozenset[int] = frozenset()
    """The classes that a finished photo's gaps are known not to be. With none, the gaps are ignored."""
    ignored: Flags | None = None
    """The gaps that say nothing even so."""

    def none_of_these(self) -> Flags | None:
        """The pixels that have none of the `absent` classes, or None if the gaps say nothing."""
        if not (self.finished and self.absent):
            return None
        gaps = self.mask == UNLABELLED
        return gaps if self.ignored is None else gaps & ~self.ignored

    def with_none_as(self, id_: int) -> Mask:
        """The mask with an id for "none of these". It is `mask` itself if that changes nothing."""
        none = self.none_of_these()
        return self.mask if none is None else self.mask ^ none * self.mask.dtype.type(UNLABELLED ^ id_)


def renumbered_ids(ids: frozenset[int], table: Mask) -> frozenset[int]:
    return frozenset(int(table[id_]) for id_ in ids) - {UNLABELLED}
