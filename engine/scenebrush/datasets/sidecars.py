"""A folder with one file for each of some photos: their masks, or the work on them."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from scenebrush.datasets.folders import files_in, relative_name, stem_of
from scenebrush.datasets.layout import Layout
from scenebrush.datasets.matching import Claim, Matches, match
from scenebrush.errors import ScenebrushError
from scenebrush.images.fingerprint import Fingerprint, file_fingerprint
from scenebrush.stamps import Stamp, stamp

LONGEST_NAME = 255  # bytes
DETACHED = "detached"
"""The store's folder for files that had to give up their names."""


@dataclass(frozen=True)
class SidecarKind:
    suffix: str
    replaces_suffix: bool
    """Whether `a.jpg` has `a` and the suffix, where it can, and not `a.jpg` and the suffix."""
    read: Callable[[Path], tuple[Fingerprint | None, str]]
    """What a file records of its photo, as a `Claim` has it."""


@dataclass
class _Survey:
    matches: Matches[Path]
    stamps: dict[Path, Stamp]
    """Of the files, and of the photos that they are named after or belong to."""
    owners: dict[str, Path | None]
    """By recorded digest."""


class Sidecars:
    """Files are found by what they record, wherever they lie in `folder` or in `detached`.

    So a file is never lost by being moved, and moving them to their photos' names can stop at any point.
    """

    def __init__(
        self, kind: SidecarKind, folder: Path, detached: Path, layout: Layout, photos: Sequence[Path]
    ) -> None:
        self.trusts_names = False
        """Until the first `survey`, look for a photo's file only under its name."""
        self._arguments = kind, folder, detached, layout, photos
        self._kind, self._folder, self._detached, self._layout, self._photos = self._arguments
        self._survey: _Survey | None = None

    def __reduce__(self) -> tuple[type, tuple]:
        return Sidecars, self._arguments

    def all(self) -> list[Path]:
        return [path for top in (self._folder, self._detached) for path in files_in(top, self._kind.suffix)]

    def survey(self) -> Matches[Path]:
        """Match every file now. Only files that have changed are read again."""
        self._layout.forget()
        claims, stamps = {}, {}
        for path in self.all():
            stamps[path] = stamp(path)
            fingerprint, name = self._kind.read(path)
            # `a.jpg` may have been converted to `a.png`, which only a fingerprint can confirm.
            namesakes = self._namesakes(path) or (
                self._namesakes(path.with_suffix("")) if fingerprint else []
            )
            claims[path] = Claim(namesakes, fingerprint, name, (stamps[path] or (0,))[0])
        # `a.jpg.png` goes before `a.png`.
        matches = match(dict(sorted(claims.items(), key=lambda each: -len(each[0].name))), self._photos)
        stamps |= {photo: stamp(photo) for photo in (*matches.files, *matches.changed)}
        photo_of = {path: photo for photo, path in matches.files.items()}
        owners = {
            each.fingerprint.digest: photo_of.get(at) for at, each in claims.items() if each.fingerprint
        }
        self._survey = _Survey(replace(matches, files=dict(matches.files)), stamps, owners)
        return matches

    def find(self, photo: Path) -> Path | None:
        """The photo's file, if it has one."""
        named = [path for path in self._names(photo) if stamp(path)]
        for path in named:
            fingerprint, name = self._kind.read(path)
            if fingerprint and fingerprint.is_file(photo) and name == ascii(photo.name):
                return path
        if self.trusts_names and not self._survey:
            claims = {
                path: Claim([photo], *self._kind.read(path), (stamp(path) or (0,))[0])
                for path in reversed(named)
            }
            return match(claims, ()).files.get(photo)
        return self._matches_for(photo).files.get(self._as_listed(photo))

    def find_for(self, photo: Path, fingerprint: Fingerprint) -> Path | None:
        """The file of the picture that was at `photo`, even if that has since been moved or replaced."""
        if fingerprint.is_file(photo):
            return self.find(photo)
        recorded = ((path, self._kind.read(path)[0]) for path in (*self._names(photo), *self.all()))
        return next((path for path, each in recorded if each and each.digest == fingerprint.digest), None)

    def place_for(self, photo: Path, fingerprint: Fingerprint) -> Path:
        """Where to write that picture's file."""
        found = self.find_for(photo, fingerprint)
        return found or (self.make_room(photo) if fingerprint.is_file(photo) else self.free_name(photo))

    def set_aside(self, photo: Path) -> Path | None:
        """The file of the photo's name, if it was made for another picture and the photo has no other."""
        if self.find(photo) or (self.trusts_names and not self._survey):
            return None
        return self._matches_for(photo).changed.get(self._as_listed(photo))

    def free_name(self, photo: Path) -> Path:
        return next(path for path in self._choices(photo) if not stamp(path))

    def make_room(self, photo: Path) -> Path:
        """Where to write the first file of a photo. One of that name that belongs to no photo makes way."""
        path = next(self._choices(photo))
        if stamp(path) and self._kind.read(path)[0]:
            matches = self._matches_for(photo)
            if path in (matches.changed.get(self._as_listed(photo)), *matches.strays):
                self._detach(path)
        return self.free_name(photo)

    def written(self, path: Path, photo: Path) -> None:
        """Tell of our own change, which then needs no new survey."""
        if self._survey:
            self._survey.stamps |= {path: stamp(path), photo: stamp(photo)}
            fingerprint = self._kind.read(path)[0] if stamp(path) else None
            if fingerprint and fingerprint.is_file(photo):
                self._survey.matches.files[photo], self._survey.owners[fingerprint.digest] = path, photo
            else:
                self._survey = None

    def misplaced(self, matches: Matches[Path]) -> dict[Path, Path]:
        """The files that do not have their photos' names, by photo."""
        return {
            photo: path
            for photo, path in matches.files.items()
            if path not in self._names(photo) and photo not in self._namesakes(path)
        }

    def tidy(self) -> None:
        """Give each file its photo's name, which is all that other programs go by."""
        moved = {photo: self._detach(path) for photo, path in self.misplaced(self.survey()).items()}
        for photo, path in moved.items():
            target = self.make_room(photo)
            _move(path, target)
            self.written(target, photo)

    def _matches_for(self, photo: Path) -> Matches[Path]:
        """The last survey's, unless something has changed that bears on this photo."""
        survey, photo = self._survey, self._as_listed(photo)
        if survey:
            watched = [*self._names(photo), *filter(None, [survey.matches.files.get(photo)])]
            watched += [photo] if photo in survey.stamps else []
            if survey.owners and (digest := file_fingerprint(photo).digest) in survey.owners:
                watched.append(survey.owners[digest] or photo)
            if all(stamp(path) == survey.stamps.get(path) for path in watched):
                return survey.matches
        matches = self.survey()
        if self._survey:
            self._survey.stamps |= {path: stamp(path) for path in (photo, *self._names(photo))}
        return matches

    def _as_listed(self, photo: Path) -> Path:
        root = self._layout.root
        return photo if photo.is_absolute() == root.is_absolute() else root / relative_name(photo, root)

    def _names(self, photo: Path) -> list[Path]:
        """The short one first."""
        name = self._layout.name_of(photo)
        stems = [stem_of(name), name] if self._kind.replaces_suffix else [name]
        return [self._folder / _shortened(stem, self._kind.suffix) for stem in stems]

    def _choices(self, photo: Path) -> Iterator[Path]:
        names = self._names(photo)
        yield from names[-1:] if len(names) > 1 and self._layout.has_namesakes(photo) else names
        name = self._layout.name_of(photo)
        yield from (self._folder / _shortened(f"{name} ({number})", self._kind.suffix) for number in count(2))

    def _namesakes(self, path: Path) -> list[Path]:
        if path.parts[: len(self._detached.parts)] == self._detached.parts:
            return []
        return self._layout.named(stem_of(relative_name(path, self._folder)))

    def _detach(self, path: Path) -> Path:
        target = self._detached / _shortened(f"{secrets.token_hex(4)}-{path.stem}", self._kind.suffix)
        _move(path, target)
        if self._survey:
            self._survey.stamps |= {path: None, target: stamp(target)}
            self._survey.matches.changed = {
                photo: each for photo, each in self._survey.matches.changed.items() if each != path
            }
        return target


def _shortened(name: str, suffix: str) -> str:
    """`name` with `suffix`, within the length that disks allow."""
    folder, slash, last = name.rpartition("/")
    if len(os.fsencode(last + suffix)) <= LONGEST_NAME:
        return name + suffix
    return f"{folder}{slash}{last[:40]}-{hashlib.sha256(os.fsencode(last)).hexdigest()[:12]}{suffix}"


def _move(path: Path, target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, target)
    except OSError as error:
        raise ScenebrushError(f"Cannot move {path} to {target}: {error.strerror}.") from error
