"""Telling cheaply whether a file has changed."""

import os
from collections.abc import Callable
from functools import lru_cache, wraps
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

Stamp = tuple[int, int, int] | None
"""A file's time, size and inode, or None if there is no such file."""

_MOST_REMEMBERED = 200_000


def stamp(path: Path) -> Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116 - called for each of thousands of files
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def until_changed(read: Callable[[Path], T]) -> Callable[[Path], T]:
    """Remember what `read` gives for each file, for as long as that file stays the same."""

    @lru_cache(_MOST_REMEMBERED)
    def remembered(path: Path, _: Stamp) -> T:
        return read(path)

    return wraps(read)(lambda path: remembered(path, stamp(path)))
