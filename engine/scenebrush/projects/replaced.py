"""Keeping the files that a save would otherwise lose."""

import secrets
from pathlib import Path

from scenebrush.atomic import atomic_copy


def keep_copy(path: Path, store: Path) -> Path:
    """Copy a file that is about to be replaced into the store."""
    copy = store / "replaced" / f"{secrets.token_hex(3)}-{path.name[-60:]}"
    atomic_copy(path, copy)
    return copy
