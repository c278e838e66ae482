"""Telling cheaply whether files have changed."""

import hashlib
from pathlib import Path

from scenebrush.datasets import Dataset
from scenebrush.datasets.folders import find_files

Stamp = tuple[int, int] | None


def stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def digest(data: bytes | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()


def files_in(folder: Path, suffix: str) -> list[Path]:
    return find_files(folder, [suffix]) if folder.is_dir() else []


def fingerprint(dataset: Dataset) -> str:
    """A text that changes whenever one of the dataset's masks does."""
    files = files_in(dataset.masks_folder, ".png")
    return digest(ascii([(file.name, stamp(file)) for file in files]).encode())
