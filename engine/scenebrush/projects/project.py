"""A dataset and its store."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
import platformdirs

from scenebrush.arrays import UNLABELLED, Mask, blank_mask
from scenebrush.atomic import atomic_write
from scenebrush.datasets import ClassList, Dataset
from scenebrush.errors import ScenebrushError
from scenebrush.projects import journal
from scenebrush.projects.journal import STORE
from scenebrush.projects.layered import LayeredDataset
from scenebrush.projects.locking import acquire, lock_of
from scenebrush.projects.records import FORMAT, ClassRecord, Kind, Settings, damaged
from scenebrush.projects.stamps import digest, files_in, stamp
from scenebrush.projects.work import Review, Work, read_review, read_work, write_work


def data_folder() -> Path:
    """The user's own folder for Scenebrush's data."""
    return platformdirs.user_data_path("scenebrush", appauthor=False)


def away_home(source: Path) -> Path:
    """Where the work on a single photo or a read-only folder is kept. `source` is resolved."""
    return data_folder() / "projects" / f"{source.name[:40]}-{digest(os.fsencode(source))[:12]}"


class Project:
    """Opening reads and never writes. Call `lock` before any method that saves."""

    def __init__(self, source: Path, home: Path, dataset: Dataset) -> None:
        self.source = source
        """The folder or single photo that was opened."""
        self.home = home
        """Where classes, masks and the store are written: `source`, or a folder in the user's data."""
        self.store = home / STORE
        self._lock = lock_of(home)
        self._stamps = {path: stamp(path) for path in (home / "classes.txt", self.store / "project.json")}
        self._truths: dict[Path, str] = {}
        self._settings = self._read_settings()
        self.learned_from = self._settings.learned_from
        """The `fingerprint` of the masks that the newest model saw."""
        self.flagged = frozenset(self._settings.flagged)
        """The names, within the dataset, of the photos that the user wants to come back to."""
        self.kinds = {each.key: each.kind for each in self._settings.classes.values() if each.kind}
        """By class key, where the user has chosen one."""
        self.merged = self._settings.merged
        """For the key of each class that was merged away, the key of the class that it joined."""
        self.sequence = self._settings.sequence
        """Whether the photos are the frames of a video."""
        self.tags, self.suggested_tags = self._settings.tags, self._settings.suggested_tags
        """The user's tags and a tagger's, by the photo's name. Replace them rather than change them."""
        if home != source and (home / "classes.txt").exists():
            dataset = replace(dataset, classes=ClassList.read(home / "classes.txt"))
        self._dataset = replace(dataset, masks=home / "masks")
        self.set_classes(dataset.classes)
        self._saved_legend = _legend(self.classes) if home == source else None

    @classmethod
    def open(cls, path: Path | str) -> Self:
        """Open a folder or one photo. A change of classes that was cut short is finished first."""
        source = Path(path).resolve()
        away = away_home(source)
        for home in filter(journal.is_pending, (source, away)):
            lock = lock_of(home)
            acquire(lock, source)
            try:
                journal.replay(home)
            finally:
                lock.release()
        if source.is_file():
            return cls(source, away, Dataset(source.parent, ClassList(), (source,)))
        if not source.exists():
            raise ScenebrushError(f"There is no photo or folder {path}.")
        in_place = os.access(source, os.W_OK) and not away.exists()
        return cls(source, source if in_place else away, Dataset.open(source))

    @property
    def classes(self) -> ClassList:
        return self._dataset.classes

    @property
    def is_new(self) -> bool:
        """Whether there are no classes or masks yet, so that any list of classes will do."""
        paths = [folder / name for folder in (self.home, self.source) for name in ("classes.txt", "masks")]
        return not (self._lock.is_locked or any(path.exists() for path in paths))

    @property
    def has_store(self) -> bool:
        return (self.store / "project.json").exists()

    @property
    def is_outdated(self) -> bool:
        """Whether another writer has changed the settings since they were read."""
        settings = self.store / "project.json"
        return stamp(settings) != self._stamps[settings] or journal.is_pending(self.home)

    def set_classes(self, classes: ClassList) -> None:
        """Use these classes from now on. Ids that masks already hold must keep their meaning."""
        keyed = self.keyed(classes)
        self._dataset = self.dataset = replace(self._dataset, classes=keyed)
        if self.home != self.source and self.source.is_dir():
            self.dataset = LayeredDataset(self.source, keyed, self._dataset.photos, self._dataset.masks)

    def keyed(self, classes: ClassList) -> ClassList:
        """With a key for each class that has none: the one stored for its name, or a new one."""
        known = {name: each.key for name, each in self._settings.classes.items()}
        return ClassList(
            replace(each, key=each.key or known.get(each.name) or secrets.token_hex(8)) for each in classes
        )

    @contextmanager
    def changing_classes(
        self, classes: ClassList, kinds: dict[str, Kind], merged: dict[str, str]
    ) -> Iterator[Path]:
        """Yield a folder laid out like `home`. Its files and the classes take effect as one step."""
        legend, settings = self.home / "classes.txt", self._new_settings(classes, kinds)
        settings.merged = merged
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
        self._settings, self.kinds, self._saved_legend = settings, kinds, _legend(classes)
        self.merged = merged
        self._stamps |= {path: stamp(path) for path in (legend, self.store / "project.json")}
        self.set_classes(classes)

    def own_mask(self, photo: Path) -> Path:
        """Where the photo's mask is written."""
        return self._dataset.mask_path(photo)

    def stored(self, name: str) -> Path:
        """Where to read the store's file `name`: a read-only folder's own counts until it is replaced."""
        original = self.source / STORE / name
        return original if not (self.store / name).exists() and original.exists() else self.store / name

    def lock(self) -> None:
        """Become the only writer. This makes the store's folder."""
        if self._lock.is_locked:
            return
        acquire(self._lock, self.source)
        if self.is_outdated:
            self.unlock()
            raise ScenebrushError(
                f"{self.source} has been changed in another window or program. Open it again."
            )

    def unlock(self) -> None:
        self._lock.release()

    def reviews(self) -> dict[Path, Review]:
        """The state of each photo that has stored work. Work that cannot be read counts as in progress."""
        reviews = {}
        names = {
            path.name
            for root in {self.source, self.home}
            for path in files_in(root / STORE / "photos", ".work")
        }
        for photo in self.dataset.photos:
            if f"{photo.name}.work" in names and (path := self.stored(self._work_name(photo))).exists():
                reviews[photo] = Review.IN_PROGRESS
                with suppress(ScenebrushError):
                    reviews[photo] = read_review(path)
        return reviews

    def unaccepted(self) -> list[Path]:
        """The photos with corrections that were never accepted."""
        return [photo for photo, review in self.reviews().items() if review is Review.IN_PROGRESS]

    def has_work(self, photo: Path) -> bool:
        return self.stored(self._work_name(photo)).exists()

    def load(self, photo: Path, shape: tuple[int, int]) -> Work:
        """The work on a photo of `shape`. The mask is the truth, so it wins wherever the two differ."""
        path = self.stored(self._work_name(photo))
        if not path.exists():
            return Work.of(self._read_truth(photo, shape))
        work = read_work(path, shape, len(self.classes))
        work.adopt(self._read_truth(photo, shape))
        return work

    def changed_elsewhere(self, photo: Path, shape: tuple[int, int]) -> Mask | None:
        """The photo's mask, if another program has changed it since it was loaded or saved."""
        path, known = self.own_mask(photo), self._truths.get(photo)
        if stamp(path) == self._stamps.get(path):
            return None
        mask = self._read_truth(photo, shape)
        return None if self._truths[photo] == known else mask

    def save(self, photo: Path, work: Work) -> list[Path]:
        """Write the mask if it differs, then the work. Returns copies kept of files changed elsewhere."""
        kept = self.save_settings()
        truth = work.evidence.truth()
        truth_digest = digest(truth.data)
        if truth_digest != self._truths.get(photo):
            with self._replacing(self.own_mask(photo), kept) as path:
                if self.home == self.source and truth.min() == UNLABELLED:
                    path.unlink(missing_ok=True)
                else:
                    self._dataset.write_mask(photo, truth)
            self._truths[photo] = truth_digest
        write_work(self.store / self._work_name(photo), work)
        return kept

    def save_settings(self) -> list[Path]:
        """Write the classes and `project.json` if they have changed. Returns the same as `save`."""
        kept: list[Path] = []
        classes = self.classes
        if _legend(classes) != self._saved_legend:
            with self._replacing(self.home / "classes.txt", kept) as path:
                classes.write(path)
            self._saved_legend = _legend(classes)
        settings = self._new_settings(classes, self.kinds)
        if settings != self._settings or not self.has_store:
            with self._replacing(self.store / "project.json", kept) as path, atomic_write(path) as file:
                file.write(settings.to_bytes())
            self._settings = settings
        return kept

    def _read_truth(self, photo: Path, shape: tuple[int, int]) -> Mask:
        path = self.own_mask(photo)
        seen = stamp(path)
        mask = self.dataset.read_mask(photo)
        mask = blank_mask(shape) if mask is None else mask
        self._stamps[path], self._truths[photo] = seen, digest(np.ascontiguousarray(mask).data)
        return mask

    def _new_settings(self, classes: ClassList, kinds: dict[str, Kind]) -> Settings:
        records = {each.name: ClassRecord(key=each.key, kind=kinds.get(each.key)) for each in classes}
        return self._settings.model_copy(
            update={
                "format": FORMAT,
                "classes": records,
                "flagged": sorted(self.flagged),
                "learned_from": self.learned_from,
                "sequence": self.sequence,
                "tags": self.tags,
                "suggested_tags": self.suggested_tags,
            }
        )

    def _work_name(self, photo: Path) -> str:
        return f"photos/{self._dataset.name_of(photo)}.work"

    def _read_settings(self) -> Settings:
        path = self.stored("project.json")
        try:
            return Settings.parse(path.read_bytes(), path) if path.exists() else Settings(format=FORMAT)
        except OSError as error:
            raise damaged(path, str(error.strerror)) from error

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


def keep_copy(path: Path, store: Path) -> Path:
    """Copy a file that is about to be replaced into the store."""
    copy = store / "replaced" / f"{secrets.token_hex(3)}-{path.name}"
    with atomic_write(copy) as file:
        file.write(path.read_bytes())
    return copy


def _legend(classes: ClassList) -> list[object]:
    """What `classes.txt` holds of them."""
    return [(each.name, each.colour) for each in classes]
