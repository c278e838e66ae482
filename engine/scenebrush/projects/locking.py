"""The lock that the one writer of a project holds. The system frees it when that process dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from scenebrush.datasets.stored_classes import STORE
from scenebrush.errors import ScenebrushError


def lock_of(home: Path) -> BaseFileLock:
    return FileLock(home / STORE / "lock", blocking=False, thread_local=False)


def acquire(lock: BaseFileLock, source: Path) -> None:
    """Take the lock of the project that was opened from `source`. This makes the store's folder."""
    store = Path(lock.lock_file).parent
    try:
        store.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise ScenebrushError(
            f"{source} is open in another Scenebrush window. Close it there first."
        ) from error
    except OSError as error:
        raise ScenebrushError(f"Cannot write to {store}: {error.strerror}.") from error


@contextmanager
def locked(home: Path, source: Path) -> Iterator[None]:
    lock = lock_of(home)
    acquire(lock, source)
    try:
        yield
    finally:
        lock.release()
