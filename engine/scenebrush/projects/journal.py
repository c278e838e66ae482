"""Replacing many of a project's files as one step.

The new files are written to a draft folder. Renaming that folder to the journal is the one moment at which
the step happens; its files are then moved into place, by the next program to open the project if need be.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scenebrush.datasets.stored_classes import STORE
from scenebrush.errors import ScenebrushError


@contextmanager
def drafted(home: Path) -> Iterator[Path]:
    """Yield a folder to lay out like `home`. If the block succeeds, it becomes the journal."""
    draft = home / STORE / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    try:
        draft.mkdir()
        yield draft
        draft.rename(_journal(home))
    except OSError as error:
        raise ScenebrushError(f"Cannot write to {draft}: {error.strerror}. Nothing was changed.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def is_pending(home: Path) -> bool:
    return _journal(home).exists()


def replay(home: Path) -> None:
    """Move the journal's files into place. It can be stopped at any point and run again."""
    journal = _journal(home)
    try:
        for file in [path for path in journal.rglob("*") if path.is_file()]:
            target = home / file.relative_to(journal)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(file, target)
        shutil.rmtree(journal)
    except OSError as error:
        raise ScenebrushError(
            f"A change to the project in {home} cannot be finished: {error}. Nothing is lost: put that "
            "right, and open the project again."
        ) from error


def _journal(home: Path) -> Path:
    return home / STORE / "journal"
