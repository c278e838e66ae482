"""Keeping the files that a save would otherwise lose."""

import secrets
from pathlib import Path

from scenebrush.atomic import atomic_write


def keep_copy(path: Path, store: Path) -> Path:
    """Copy a file that is about to be replaced into the store."""
    copy = store / "replaced" / f"{secrets.token_hex(3)}-{path.name[-60:]}"
    with atomic_write(copy) as file:
        file.write(path.read_bytes())
    return copy
