"""A dataset and its store."""

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from scenebrush.arrays import UNLABELLED, Mask, blank_mask
from scenebrush.atomic import atomic_write
from scenebrush.datasets import ClassList, Dataset, Truth
from scenebrush.datasets.folders import files_in
from scenebrush.datasets.mask_record import read_header
from scenebrush.datasets.matching import Matches
from scenebrush.datasets.sidecars import Sidecars
from scenebrush.datasets.stored_classes import STORE, OlderIds, as_stored, with_stored_keys
from scenebrush.errors import ScenebrushError
from scenebrush.images.fingerprint import Fingerprint, file_fingerprint, fingerprint_of
from scenebrush.projects import journal
from scenebrush.projects.homes import away_home, home_of_photo
from scenebrush.projects.layered import LayeredDataset
from scenebrush.projects.locking import acquire, lock_of, locked
from scenebrush.projects.moving_in import move_in
from scenebrush.projects.photo_names import fingerprints_of, new_names
from scenebrush.projects.records import FORMAT, ClassRecord, Kind, PhotoRecord, Settings, damaged
from scenebrush.projects.replaced import keep_copy
from scenebrush.projects.work import Review, Work
from scenebrush.projects.work_file import read_summary, read_work, work_files, write_work
from scenebrush.stamps import stamp


class _Summary(NamedTuple):
    """Digests of a `Truth`."""

    mask: bytes
    gaps: bytes


class Project:
    """Opening only finishes moves of the user's work. Call `lock` before any method that saves."""

    def __init__(self, source: Path, home: Path, dataset: Dataset) -> None:
        self.source = source
        """The folder or single photo that was opened."""
        self.home = home
        """Where classes, masks and the store are written: `source`, or a folder in the user's data."""
        self.store = home / STORE
        self._lock = lock_of(home)
        self._stamps = {path: stamp(path) for path in (home / "classes.txt", self.store / "project.json")}
        self._truths: dict[tuple[Path, str], _Summary] = {}
        """What the mask on disk holds, by the path and digest of its photo."""
        self.settings = settings = self._read_settings()
        """As last read or written."""
        self._photo = (
            PhotoRecord(path=str(source), fingerprint=fingerprint_of(source)) if source.is_file() else None
        )
        self.learned_from = settings.learned_from
        """The `masks_digest` of the masks that the newest model saw."""
        self.kinds = {each.key: each.kind for each in settings.classes.values() if each.kind}
        """By class key, where the user has chosen one."""
        self.merged = settings.merged
        """For the key of each class that was merged away, the key of the class that it joined."""
        self.sequence = settings.sequence
        """Whether the photos are the frames of a video."""
        moved = new_names(settings.photos, dataset)
        self._fingerprints = {moved.get(name, name): each for name, each in settings.photos.items()}
        self.flagged = frozenset(moved.get(name, name) for name in settings.flagged)
        """The names, within the dataset, of the photos that the user wants to come back to."""
        self.tags = {moved.get(name, name): tag for name, tag in settings.tags.items()}
        self.suggested_tags = {} if moved else settings.suggested_tags
        """With `tags`, which are the user's, by the photo's name. Replace them rather than change them."""
        if home != source and (home / "classes.txt").exists():
            classes, older_ids = with_stored_keys(
                ClassList.read(home / "classes.txt"), self.stored("project.json")
            )
            dataset = replace(dataset, classes=classes, older_ids=older_ids)
        layered = home != source and source.is_dir()
        self.dataset = (LayeredDataset if layered else Dataset)(
            dataset.root, dataset.classes, dataset.photos, home / "masks", dataset.older_ids
        )
        self.work_files, *self._original_work = (
            work_files(top, dataset) for top in (home, source)[: 1 + layered]
        )
        self.set_classes(dataset.classes)
        self._saved_legend = _legend(self.classes) if home == source else None

    @classmethod
    def open(cls, path: Path | str) -> Self:
        """Open a folder or one photo.

        A change of classes that was cut short is finished first, and the work on a folder that is no longer
        read-only is moved into it.
        """
        source = Path(path).resolve()
        away = home_of_photo(source) if source.is_file() else away_home(source)
        for home in filter(journal.is_pending, (source, away)):
            with locked(home, source):
                journal.replay(home)
        if source.is_file():
            return cls(source, away, Dataset(source.parent, ClassList(), (source,)))
        if not source.exists():
            raise ScenebrushError(f"There is no photo or folder {path}.")
        writable = os.access(source, os.W_OK)
        if writable and away.exists():
            try:
                move_in(away, source)
            except ScenebrushError:  # A window has it open, or writing fails: the work stays there.
                writable = False
        return cls(source, source if writable else away, Dataset.open(source))

    @property
    def classes(self) -> ClassList:
        return self.dataset.classes

    @property
    def is_new(self) -> bool:
        """Whether there are no classes or masks yet, so that any list of classes will do."""
        paths = [folder / name for folder in (self.home, self.source) for name in ("classes.txt", "masks")]
        return not (self._lock.is_locked or any(path.exists() for path in paths))

    @property
    def is_locked(self) -> bool:
        return self._lock.is_locked

    @property
    def has_store(self) -> bool:
        return (self.store / "project.json").exists()

    @property
    def is_outdated(self) -> bool:
        """Whether another writer has changed the settings since they were read."""
        settings = self.store / "project.json"
        return stamp(settings) != self._stamps[settings] or journal.is_pending(self.home)

    @property
    def classes_changed_elsewhere(self) -> bool:
        legend = self.home / "classes.txt"
        return stamp(legend) not in (None, self._stamps[legend])

    @property
    def is_reachable(self) -> bool:
        """False while the folder's drive is away, which leaves no folder or an empty one in its place."""
        with suppress(OSError), os.scandir(self.home) as entries:
            return self.home != self.source or any(entry.name != STORE for entry in entries)
        return self.home != self.source

    def set_classes(self, classes: ClassList) -> None:
        """Use these classes from now on. Ids that masks already hold must keep their meaning."""
        self.dataset = replace(self.dataset, classes=self.keyed(classes))

    def heir_of(self, key: str) -> str:
        """The key of the class that this one has become through merges."""
        for _ in self.merged:
            key = self.merged.get(key, key)
        return key

    def keyed(self, classes: ClassList) -> ClassList:
        """With a key for each class that has none: the one stored for its name, or a new one."""
        taken = {each.key for each in classes}
        known = {name: each.key for name, each in self.settings.classes.items() if each.key not in taken}
        return ClassList(
            replace(each, key=each.key or known.get(each.name) or secrets.token_hex(8)) for each in classes
        )

    @contextmanager
    def changing_classes(
        self, classes: ClassList, kinds: dict[str, Kind], rewritten: bool, **fields: Any
    ) -> Iterator[Path]:
        """Yield a folder laid out like `home`. Its files, the classes and the settings' other `fields` take
        effect as one step. If `rewritten`, every file is then in the new ids."""
        self._require_reachable()
        legend, settings = self.home / "classes.txt", self._new_settings(classes, kinds)
        settings = settings.model_copy(update=fields | ({"unrecorded_classes": {}} if rewritten else {}))
        if stamp(legend) != self._stamps[legend]:
            raise ScenebrushError(f"Another program has changed {legend}. Open the project again.")
        with journal.drafted(self.home) as draft:
            yield draft
            classes.write(draft / "classes.txt")
            with atomic_write(draft / STORE / "project.json") as file:
                file.write(settings.to_bytes())
        try:
            journal.replay(self.home)
        except ScenebrushError:
            self.unlock()
            raise
        self.settings, self.kinds, self.merged = settings, kinds, settings.merged
        self._saved_legend = _legend(classes)
        self._stamps |= {path: stamp(path) for path in (legend, self.store / "project.json")}
        older_ids = OlderIds(None if rewritten else self.dataset.older_ids.classes, settings.stray_masks)
        self.dataset = replace(self.dataset, classes=classes, older_ids=older_ids)

    def stored(self, name: str) -> Path:
        """Where to read the store's file `name`: a read-only folder's own counts until it is replaced."""
        original = self.source / STORE / name
        return original if not (self.store / name).exists() and original.exists() else self.store / name

    def lock(self) -> None:
        """Become the only writer. This makes the store's folder."""
        if self._lock.is_locked:
            return
        self._require_reachable()
        acquire(self._lock, self.source)
        if self.is_outdated:
            self.unlock()
            raise ScenebrushError(
                f"{self.source} has been changed in another window or program. Open it again."
            )

    def unlock(self) -> None:
        self._lock.release()

    def trust_names(self) -> None:
        """Until `reviews` and `dataset.labelled` have been asked, look for files only under photos' names."""
        for files in self._sidecars:
            files.trusts_names = True

    def work_matches(self) -> Matches[Path]:
        """Each photo's work file."""
        matches = self.work_files.survey()
        for files in self._original_work:
            matches = matches.over(files.survey())
        return matches

    def reviews(self) -> dict[Path, Review]:
        """The state of each photo that has stored work. Work that cannot be read counts as in progress."""
        files = self.work_matches().files
        return {photo: read_summary(files[photo]).review for photo in self.dataset.photos if photo in files}

    def unaccepted(self) -> list[Path]:
        """The photos with corrections that were never accepted."""
        return [photo for photo, review in self.reviews().items() if review is Review.IN_PROGRESS]

    def find_work(self, photo: Path) -> Path | None:
        return next(
            filter(None, (files.find(photo) for files in (self.work_files, *self._original_work))), None
        )

    def has_set_aside(self, photo: Path) -> bool:
        """Whether labels were set aside because the photo was turned or replaced."""
        return any(files.set_aside(photo) for files in self._sidecars)

    def has_work(self, photo: Path) -> bool:
        return self.find_work(photo) is not None

    def work_in(self, path: Path, shape: tuple[int, int] | None = None) -> Work:
        """What one of the project's work files holds."""
        return read_work(path, shape, self.classes, self.dataset.older_ids.classes, self.dataset.photos)

    def load(self, photo: Path, shape: tuple[int, int]) -> Work:
        """The work on a photo of `shape`. The mask is the truth, so it wins wherever the two differ."""
        fingerprint, path = file_fingerprint(photo), self.find_work(photo)
        work = self.work_in(path, shape) if path else None
        truth, is_recorded = self._read_truth(photo, shape)
        if work is None:
            work = Work.of(truth)
        else:
            work.adopt(truth.mask)
            if is_recorded:
                work.evidence.finished, work.absent = truth.finished, truth.absent
        work.photo = work.photo if work.photo and work.photo[:2] == fingerprint[:2] else fingerprint
        return work

    def changed_elsewhere(self, photo: Path, shape: tuple[int, int]) -> Mask | None:
        """The photo's mask, if another program has changed it since it was loaded or saved."""
        path, key = self.dataset.mask_path(photo), (photo, file_fingerprint(photo).digest)
        if stamp(path) == self._stamps.get(path) or key not in self._truths:
            return None
        known, (truth, _) = self._truths[key], self._read_truth(photo, shape)
        is_same = self._truths[key].mask == known.mask
        return None if is_same or not self.is_reachable else truth.mask

    def save(self, photo: Path, work: Work) -> list[Path]:
        """Write the mask if it differs, then the work. Returns copies kept of files changed elsewhere."""
        kept = self.save_settings()
        if work.photo is None or work.photo.is_file(photo):
            work.photo = fingerprint_of(photo)
        self._save_truth(photo, work.photo, work.truth(), work.review is not Review.UNTOUCHED, kept)
        path = self.work_files.place_for(photo, work.photo)
        write_work(path, work, self.classes, ascii(photo.name))
        self.work_files.written(path, photo)
        return kept

    def save_settings(self) -> list[Path]:
        """Write the classes and `project.json` if they have changed. Returns the same as `save`."""
        self._require_reachable()
        kept: list[Path] = []
        classes = self.classes
        if _legend(classes) != self._saved_legend:
            with self._replacing(self.home / "classes.txt", kept) as path:
                classes.write(path)
            self._saved_legend = _legend(classes)
        settings = self._new_settings(classes, self.kinds)
        if (
            settings != self.settings
            or list(settings.classes) != list(self.settings.classes)
            or not self.has_store
        ):
            with self._replacing(self.store / "project.json", kept) as path, atomic_write(path) as file:
                file.write(settings.to_bytes())
            self.settings = settings
        return kept

    @property
    def _sidecars(self) -> list[Sidecars]:
        originals = [self.dataset.original.mask_files] if isinstance(self.dataset, LayeredDataset) else []
        return [self.dataset.mask_files, self.work_files, *self._original_work, *originals]

    def _save_truth(
        self, photo: Path, fingerprint: Fingerprint, truth: Truth, binds: bool, kept: list[Path]
    ) -> None:
        """If `binds`, also write a mask that is the same but does not record this photo."""
        files, summary = self.dataset.mask_files, _summary(truth)
        own = files.find_for(photo, fingerprint)
        is_bound = not (own and binds) or read_header(own).record.photo == fingerprint
        if is_bound and summary == self._truths.get((photo, fingerprint.digest)):
            return
        says_nothing = truth.mask.min() == UNLABELLED and not truth.finished
        if own or not (says_nothing and self.home == self.source):
            with self._replacing(own or files.place_for(photo, fingerprint), kept) as path:
                if says_nothing and self.home == self.source:
                    self.dataset.keep_original(path)
                    path.unlink(missing_ok=True)
                else:
                    self.dataset.write_to(path, photo, fingerprint, truth)
        self._truths[photo, fingerprint.digest] = summary

    def _read_truth(self, photo: Path, shape: tuple[int, int]) -> tuple[Truth, bool]:
        """Also whether the mask was written for this photo, and so knows what its gaps mean."""
        found = self.dataset.find_mask(photo)
        path = found or self.dataset.mask_files.free_name(photo)
        seen = stamp(path)
        truth = self.dataset.truth_in(path, shape) if found else Truth(blank_mask(shape), finished=False)
        self._stamps[path], self._truths[photo, file_fingerprint(photo).digest] = seen, _summary(truth)
        return truth, found is not None and read_header(path).record.photo is not None

    def _new_settings(self, classes: ClassList, kinds: dict[str, Kind]) -> Settings:
        self._fingerprints = fingerprints_of({*self.flagged, *self.tags}, self._fingerprints, self.dataset)
        return self.settings.model_copy(
            update={
                "format": FORMAT,
                "classes": {
                    each.name: ClassRecord(key=each.key, colour=each.colour, kind=kinds.get(each.key))
                    for each in classes
                },
                "unrecorded_classes": as_stored(self.dataset.older_ids.classes or ()),
                "flagged": sorted(self.flagged),
                "learned_from": self.learned_from,
                "sequence": self.sequence,
                "tags": self.tags,
                "suggested_tags": self.suggested_tags,
                "photos": self._fingerprints,
                "photo": self._photo,
            }
        )

    def _read_settings(self) -> Settings:
        path = self.stored("project.json")
        try:
            return Settings.parse(path.read_bytes(), path) if path.exists() else Settings(format=FORMAT)
        except OSError as error:
            raise damaged(path, str(error.strerror)) from error

    def _require_reachable(self) -> None:
        if not self.is_reachable:
            raise ScenebrushError(f"{self.source} cannot be reached. Its drive may be disconnected.")

    @contextmanager
    def _replacing(self, path: Path, kept: list[Path]) -> Iterator[Path]:
        """Before the block writes `path`, keep a copy if it is not the file that was last read or written."""
        try:
            if stamp(path) not in (None, self._stamps.get(path)):
                kept.append(keep_copy(path, self.store))
            yield path
        except OSError as error:
            raise ScenebrushError(f"Cannot write {path}: {error.strerror}.") from error
        self._stamps[path] = stamp(path)


def masks_digest(dataset: Dataset) -> str:
    """A text that changes whenever one of the dataset's masks does."""
    files = files_in(dataset.masks_folder, ".png")
    return hashlib.sha256(
        ascii([(file.name, (stamp(file) or ())[:2]) for file in files]).encode()
    ).hexdigest()


def _summary(truth: Truth) -> _Summary:
    meaning = hashlib.sha256(ascii((truth.finished, sorted(truth.absent))).encode())
    meaning.update(b"" if truth.ignored is None else np.packbits(truth.ignored).data)
    return _Summary(hashlib.sha256(np.ascontiguousarray(truth.mask).data).digest(), meaning.digest())


def _legend(classes: ClassList) -> list[object]:
    """What `classes.txt` holds of them."""
    return [(each.name, each.colour) for each in classes]
