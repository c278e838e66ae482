"""Arrays that took a network to compute, kept in the user's cache folder. It may be deleted at any time."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
import platformdirs

from scenebrush.atomic import atomic_write
from scenebrush.errors import ScenebrushError

FOLDER_VARIABLE, LIMIT_VARIABLE = "SCENEBRUSH_CACHE", "SCENEBRUSH_CACHE_MB"
_DEFAULT_MB = 2000
_SLACK = 0.05  # the share of the limit that a process may write between two looks at the whole folder
_OUR_FILES = ("*-" + "[0-9a-f]" * 32 + ".npz", "." + "[0-9a-f]" * 12 + ".tmp")
_room: dict[tuple[Path, int], float] = {}


def folder() -> Path:
    given = os.environ.get(FOLDER_VARIABLE)
    root = Path(given).expanduser() if given else platformdirs.user_cache_path("scenebrush", appauthor=False)
    return root / "features"


def limit() -> int:
    """In bytes. With 0 nothing is kept."""
    given = os.environ.get(LIMIT_VARIABLE, "").strip() or str(_DEFAULT_MB)
    if not given.isdecimal():
        raise ScenebrushError(f"{LIMIT_VARIABLE} is a whole number of megabytes, not {given!r}.")
    return int(given) * 1_000_000


def key_of(kind: str, pixels: np.ndarray) -> str:
    """`kind` names the network and the version of what is computed; `pixels` are what it is given."""
    digest = hashlib.sha256(f"{pixels.shape} {pixels.dtype}".encode())
    digest.update(np.ascontiguousarray(pixels).data)
    return f"{kind}-{digest.hexdigest()[:32]}"


def cached(kind: str, pixels: np.ndarray, compute: Callable[[], np.ndarray]) -> np.ndarray:
    key = key_of(kind, pixels)
    if (array := read(key)) is None:
        write(key, array := compute())
    return array


def has(kind: str, pixels: np.ndarray) -> bool:
    """Whether there is an entry. It is not read, so it may yet prove damaged."""
    return os.access(_path(key_of(kind, pixels)), os.R_OK)


def read(key: str) -> np.ndarray | None:
    """None for an entry that is missing or damaged."""
    path = _path(key)
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as entry:
            array = entry["array"]
    except Exception:  # damage fails the archive's checksum, or any of its parsers
        return None
    with suppress(OSError):
        os.utime(path)
    return array


def write(key: str, array: np.ndarray) -> None:
    """Keep `array` if that is possible, at the cost of the entries that have gone unused the longest."""
    place = folder(), limit()
    if array.nbytes > (1 - _SLACK) * limit():
        return
    with suppress(ScenebrushError), atomic_write(_path(key)) as file:
        np.savez(file, array=array)
    _room[place] = _room.get(place, 0) - array.nbytes
    if _room[place] < 0:
        _room[place] = _SLACK * limit()
        shrink_to(limit() - _room[place])


def shrink_to(size: float) -> None:
    """Delete the entries unused for longest until at most `size` bytes are left."""
    entries = []
    with suppress(OSError):  # the folder, too, may go at any moment
        for path in chain.from_iterable(map(folder().glob, _OUR_FILES)):
            with suppress(OSError):
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
    for _, taken, path in sorted(entries, reverse=True):
        size -= taken
        if size < 0:
            with suppress(OSError):
                path.unlink()


def _path(key: str) -> Path:
    return folder() / f"{key}.npz"
