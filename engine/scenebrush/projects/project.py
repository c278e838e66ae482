"""A dataset and its store."""

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import platformdirs
from filelock import FileLock, Timeout

from scenebrush.arrays import UNLABELLED, Mask, blank_mask
from scenebrush.atomic import atomic_write
from scenebrush.datasets import ClassList, Dataset
from scenebrush.datasets.folders import find_files
from scenebrush.errors import ScenebrushError
from scenebrush.projects.records import FORMAT, Record, damaged
from scenebrush.projects.work import Review, Work, read_review, read_work, write_work

STORE = ".scenebrush"


def data_folder() -> Path:
    """The user's own folder for Scenebrush's data."""
    return platformdirs.user_data_path("scenebrush", appauthor=False)


def fingerprint(dataset: Dataset) -> str:
    """A text that changes whenever one of the dataset's masks does."""
    files = find_files(dataset.masks_folder, [".png"]) if dataset.masks_folder.is_dir() else []
    return _digest(ascii([(file.name, _stamp(file)) for file in files]).encode())


def _digest(data: bytes | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


class _Settings(Record):
    class_keys: dict[str, str] = {}  # noqa: RUF012 - pydantic copies defaults
    learned_from: str = ""


@dataclass(frozen=True)
class _LayeredDataset(Dataset):
    """A read-only dataset under the user's own masks."""

    @cached_property
    def _original(self) -> Dataset:
        return Dataset(self.root, self.classes, self.photos)

    def mask_path(self, photo: Path) -> Path:
        own = super().mask_path(photo)
        return own if own.exists() else self._original.mask_path(photo)

    def labelled(self) -> list[Path]:
        either = {*super().labelled(), *self._original.labelled()}
        return [photo for photo in self.photos if photo in either]

    def read_mask(self, photo: Path) -> Mask | None:
        return (
            super().read_mask(photo) if super().mask_path(photo).exists() else self._original.read_mask(photo)
        )


class Project:
    """Opening reads and never writes. Call `lock` before any method that saves."""

    def __init__(self, source: Path, home: Path, dataset: Dataset) -> None:
        self.source = source
        """The folder or single photo that was opened."""
        self.home = home
        """Where classes, masks and the store are written: `source`, or a folder in the user's data."""
        self.store = home / STORE
        self._lock = FileLock(self.store / "lock", blocking=False, thread_local=False)
        self._stamps = {path: _stamp(path) for path in (home / "classes.txt", self.store / "project.json")}
        self._truths: dict[Path, str] = {}
        self._settings = self._read_settings()
        self.learned_from = self._settings.learned_from
        """The `fingerprint` of the masks that the newest model saw."""
        if home != source and (home / "classes.txt").exists():
            dataset = replace(dataset, classes=ClassList.read(home / "classes.txt"))
        self._dataset = replace(dataset, masks=home / "masks")
        self.set_classes(dataset.classes)
        self._saved_classes = self.classes if home == source else None

    @classmethod
    def open(cls, path: Path | str) -> Self:
        """Open a folder or one photo."""
        source = Path(path).resolve()
        away = data_folder() / "projects" / f"{source.name[:40]}-{_digest(os.fsencode(source))[:12]}"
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

    def set_classes(self, classes: ClassList) -> None:
        """Use these classes from now on. Ids that masks already hold must keep their meaning."""
        known = self._settings.class_keys
        keyed = ClassList(
            replace(each, key=each.key or known.get(each.name) or secrets.token_hex(8)) for each in classes
        )
        self._dataset = self.dataset = replace(self._dataset, classes=keyed)
        if self.home != self.source and self.source.is_dir():
            self.dataset = _LayeredDataset(self.source, keyed, self._dataset.photos, self._dataset.masks)

    def stored(self, name: str) -> Path:
        """Where to read the store's file `name`: a read-only folder's own counts until it is replaced."""
        original = self.source / STORE / name
        return original if not (self.store / name).exists() and original.exists() else self.store / name

    def lock(self) -> None:
        """Become the only writer. This makes the store's folder."""
        if self._lock.is_locked:
            return
        try:
            self.store.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout as error:
            message = f"{self.source} is open in another Scenebrush window. Close it there first."
            raise ScenebrushError(message) from error
        except OSError as error:
            raise ScenebrushError(f"Cannot write to {self.store}: {error.strerror}.") from error
        settings = self.store / "project.json"
        if _stamp(settings) != self._stamps[settings]:
            self.unlock()
            raise ScenebrushError(f"{self.source} has been changed in another window. Open it again.")

    def unlock(self) -> None:
        self._lock.release()

    def reviews(self) -> dict[Path, Review]:
        """The state of each photo that has stored work. Work that cannot be read counts as in progress."""
        reviews = {}
        for photo in self.dataset.photos:
            if (path := self.stored(self._work_name(photo))).exists():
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
        work = read_work(path, shape, len(self.classes)) if path.exists() else Work.empty(shape)
        own_mask = self._dataset.mask_path(photo)
        self._stamps[own_mask] = _stamp(own_mask)
        mask = self.dataset.read_mask(photo)
        mask = blank_mask(shape) if mask is None else mask
        work.adopt(mask)
        self._truths[photo] = _digest(np.ascontiguousarray(mask).data)
        return work

    def save(self, photo: Path, work: Work) -> list[Path]:
        """Write the mask if it differs, then the work. Returns copies kept of files changed elsewhere."""
        kept = self.save_settings()
        truth = work.evidence.truth()
        digest = _digest(truth.data)
        if digest != self._truths.get(photo):
            with self._replacing(self._dataset.mask_path(photo), kept) as path:
                if self.home == self.source and truth.min() == UNLABELLED:
                    path.unlink(missing_ok=True)
                else:
                    self._dataset.write_mask(photo, truth)
            self._truths[photo] = digest
        write_work(self.store / self._work_name(photo), work)
        return kept

    def save_settings(self) -> list[Path]:
        """Write the classes and `project.json` if they have changed. Returns the same as `save`."""
        kept: list[Path] = []
        classes = self.classes
        if classes != self._saved_classes:
            with self._replacing(self.home / "classes.txt", kept) as path:
                classes.write(path)
            self._saved_classes = classes
        settings = self._settings.model_copy()
        settings.class_keys = {each.name: each.key for each in classes}
        settings.learned_from = self.learned_from
        if settings != self._settings or not self.has_store:
            with self._replacing(self.store / "project.json", kept) as path, atomic_write(path) as file:
                file.write(settings.to_bytes())
            self._settings = settings
        return kept

    def _work_name(self, photo: Path) -> str:
        return f"photos/{self._dataset.name_of(photo)}.work"

    def _read_settings(self) -> _Settings:
        path = self.stored("project.json")
        try:
            return _Settings.parse(path.read_bytes(), path) if path.exists() else _Settings(format=FORMAT)
        except OSError as error:
            raise damaged(path, str(error.strerror)) from error

    @contextmanager
    def _replacing(self, path: Path, kept: list[Path]) -> Iterator[Path]:
        """Before the block writes `path`, keep a copy if it is not the file that was last read or written."""
        try:
            if _stamp(path) not in (None, self._stamps.get(path)):
                copy = self.store / "replaced" / f"{secrets.token_hex(3)}-{path.name}"
                with atomic_write(copy) as file:
                    file.write(path.read_bytes())
                kept.append(copy)
            yield path
        except OSError as error:
            raise ScenebrushError(f"Cannot write {path}: {error.strerror}.") from error
        self._stamps[path] = _stamp(path)
