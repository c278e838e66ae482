"""Writing so that a reader finds the old contents or the new, and clearing up after a killed writer."""

import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from scenebrush.errors import ScenebrushError

_DRAFT = re.compile(r"\.[0-9a-f]{12}\.tmp")
_FOLDER_OF_DRAFT = ".d"


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that replaces `path` when the block ends without an error. Makes missing folders."""
    try:
        draft, file = _new_draft(path.parent)
        try:
            with file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ScenebrushError(f"Cannot write {path}: {error.strerror or error}.") from error


def atomic_copy(path: Path, target: Path) -> None:
    with path.open("rb") as original, atomic_write(target) as copy:
        shutil.copyfileobj(original, copy)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a hidden folder in `parent`, and then remove it. One that a killed run left is removed first."""
    remove_abandoned(parent, recursive=False)
    draft, file = _new_draft(parent)
    folder = draft.with_name(draft.name + _FOLDER_OF_DRAFT)
    try:
        with file:
            folder.mkdir()
            yield folder
    finally:
        _remove(draft)


def remove_abandoned(folder: Path, recursive: bool = True) -> None:
    """Remove the drafts and scratch folders of runs that were killed. Those of running programs stay."""
    for parent, folders, names in os.walk(folder):
        for draft in (Path(parent, name) for name in filter(_DRAFT.fullmatch, names)):
            with suppress(OSError):
                with draft.open("rb") as file:
                    _claim(file)
                _remove(draft)
        if not recursive:
            folders.clear()


def _new_draft(folder: Path) -> tuple[Path, BinaryIO]:
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".{secrets.token_hex(6)}.tmp"
    file = draft.open("xb")
    with suppress(OSError):  # Some network drives have no locks.
        _claim(file)
    return draft, file


def _claim(file: BinaryIO) -> None:
    """Raises OSError if another program has the file. Windows needs no lock: it deletes no open file."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove(draft: Path) -> None:
    draft.unlink(missing_ok=True)
    shutil.rmtree(draft.with_name(draft.name + _FOLDER_OF_DRAFT), ignore_errors=True)
