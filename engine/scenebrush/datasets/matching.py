"""Which photo each mask or work file belongs to: by the fingerprint that it records, or else by its name."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from scenebrush.errors import ScenebrushError
from scenebrush.images import image_size
from scenebrush.images.fingerprint import Fingerprint, file_fingerprint, fingerprint_of
from scenebrush.stamps import stamp

Key = TypeVar("Key", bound=Hashable)


class Claim(NamedTuple):
    """What a file says of its photo."""

    namesakes: Sequence[Path]
    """The photos that it is named after."""
    fingerprint: Fingerprint | None = None
    name: str = ""
    """The `ascii` of the name that its photo had, if it records that."""
    written: int = 0
    """When it was written, in nanoseconds."""


@dataclass
class Matches(Generic[Key]):
    files: dict[Path, Key] = field(default_factory=dict)
    """For each photo that has one."""
    changed: dict[Path, Key] = field(default_factory=dict)
    """For a photo with none, a file of its name that was made for another picture."""
    resaved: list[Path] = field(default_factory=list)
    """The photos that were recognised by their picture, as their bytes have changed."""
    strays: list[Key] = field(default_factory=list)
    """The other files."""

    def over(self, lower: "Matches[Key]") -> "Matches[Key]":
        """With those of a folder that counts only where this one has nothing."""
        files = lower.files | self.files
        changed = {photo: key for photo, key in (lower.changed | self.changed).items() if photo not in files}
        return Matches(files, changed, self.resaved, lower.strays + self.strays)


def match(claims: Mapping[Key, Claim], photos: Sequence[Path]) -> Matches[Key]:
    """Give each file to at most one photo, and each photo at most one file. The surest evidence goes first.

    A file whose photo is not where its name says is looked for among `photos`.
    """
    matches, waiting = Matches[Key](), dict(claims)

    def settle(owner_of: Callable[[Key, Claim, list[Path]], Path | None]) -> None:
        for key, claim in list(waiting.items()):
            free = [photo for photo in claim.namesakes if photo not in matches.files]
            free.sort(key=lambda photo: ascii(photo.name) != claim.name)
            if owner := owner_of(key, claim, free):
                matches.files[owner] = key
                del waiting[key]

    def in_place(key: Key, claim: Claim, free: list[Path]) -> Path | None:
        return next(filter(claim.fingerprint.is_file, free), None) if claim.fingerprint else None

    def moved(key: Key, claim: Claim, free: list[Path]) -> Path | None:
        if not claim.fingerprint:
            return None
        copies = of_size(claim.fingerprint.file_size).get(claim.fingerprint.digest, ())
        copies = [photo for photo in copies if photo not in matches.files]
        return min(copies, key=lambda photo: ascii(photo.name) != claim.name, default=None)

    def resaved(key: Key, claim: Claim, free: list[Path]) -> Path | None:
        for photo in free:
            if claim.fingerprint and claim.fingerprint.is_picture(photo, neighbours(photo), claim.written):
                matches.resaved.append(photo)
                return photo
            if claim.fingerprint and not fingerprint_of(photo).cells:
                return photo  # It is damaged, which is told when it is read.
        return None

    def retagged(key: Key, claim: Claim, free: list[Path]) -> Path | None:
        if not (claim.fingerprint and claim.fingerprint.tail):
            return None
        alike = (photo for photo in by_tail().get(claim.fingerprint.tail, ()) if photo not in matches.files)
        if photo := next(filter(claim.fingerprint.is_retagged, alike), None):
            matches.resaved.append(photo)
        return photo

    def by_name(key: Key, claim: Claim, free: list[Path]) -> Path | None:
        named_after_it = _is_named_after(claim)
        if claim.fingerprint and (named_after_it or claim.fingerprint.digest not in taken):
            return None  # unless the user has copied another photo's mask to this name
        if named_after_it:
            free = [photo for photo in free if ascii(photo.name).lower() == claim.name.lower()]
        return _likeliest(key, free) if len(free) > 1 else next(iter(free), None)

    @cache
    def by_size() -> dict[int, list[Path]]:
        sizes = defaultdict(list)
        for photo in photos:
            if photo not in matches.files and (seen := stamp(photo)):
                sizes[seen[1]].append(photo)
        return sizes

    @cache
    def of_size(size: int) -> dict[str, list[Path]]:
        digests = defaultdict(list)
        for photo in by_size().get(size, ()):
            digests[file_fingerprint(photo).digest].append(photo)
        return digests

    @cache
    def by_tail() -> dict[str, list[Path]]:
        tails = defaultdict(list)
        for photo in photos:
            if photo not in matches.files:
                tails[file_fingerprint(photo).tail].append(photo)
        return tails

    @cache
    def places() -> dict[Path, int]:
        return {photo: place for place, photo in enumerate(photos)}

    def neighbours(photo: Path) -> list[Path]:
        place = places().get(photo, -2)
        return [photos[other] for other in (place - 1, place + 1) if 0 <= other < len(photos)]

    for step in (in_place, moved, resaved):
        settle(step)
    taken = {each.digest for key in matches.files.values() if (each := claims[key].fingerprint)}
    for step in (by_name, retagged):
        settle(step)
    for key, claim in waiting.items():
        free = (photo for photo in claim.namesakes if photo not in matches.files)
        if photo := next((photo for photo in free if photo not in matches.changed), None):
            matches.changed[photo] = key
        else:
            matches.strays.append(key)
    return matches


def _is_named_after(claim: Claim) -> bool:
    """Whether the file still has the name of the photo that it records, whatever the suffix."""
    stem = claim.name.rpartition(".")[0]
    return bool(stem) and any(ascii(photo.name).rpartition(".")[0] == stem for photo in claim.namesakes)


def _likeliest(file: object, photos: list[Path]) -> Path:
    """For another program's mask: the photo of its size; of several, the one in `images/`, or the first."""
    size = _size(file) if isinstance(file, Path) else None
    return min(
        photos, key=lambda photo: (_size(photo) != size, -len(photo.parts), photo.stat().st_ctime_ns, photo)
    )


def _size(path: Path) -> tuple[int, int] | None:
    with suppress(ScenebrushError):
        return image_size(path)
    return None
