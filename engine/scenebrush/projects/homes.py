"""Where the work on a single photo or a read-only folder is kept, and how it is found again."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from scenebrush.datasets.stored_classes import STORE
from scenebrush.errors import ScenebrushError
from scenebrush.images.fingerprint import file_fingerprint
from scenebrush.projects.records import PhotoRecord, Settings
from scenebrush.stamps import until_changed


def data_folder() -> Path:
    """The user's own folder for Scenebrush's data."""
    return platformdirs.user_data_path("scenebrush", appauthor=False)


def away_home(source: Path) -> Path:
    """The place in the user's data that goes by the path `source`, which is resolved."""
    digest = hashlib.sha256(os.fsencode(source)).hexdigest()
    return data_folder() / "projects" / f"{source.name[:40]}-{digest[:12]}"


def photo_homes() -> dict[Path, PhotoRecord | None]:
    """Every home in the user's data, with its photo if it is that of a single photo and records it."""
    return {home: _photo_of(home / STORE / "project.json") for home in data_folder().glob("projects/*")}


def home_of_photo(photo: Path) -> Path:
    """The home of a photo that is opened by itself. It follows the photo, and not the photo's path."""
    homes, by_path = photo_homes(), away_home(photo)
    known = {home: record for home, record in homes.items() if record}
    here = (home for home, record in known.items() if Path(record.path) == photo and is_of(record, photo))
    moved = (home for home, record in known.items() if is_of(record, photo))
    taken = by_path.with_name(f"{by_path.name}-{file_fingerprint(photo).digest[:12]}")
    return next(here, None) or next(moved, None) or (taken if by_path in known else by_path)


def is_of(record: PhotoRecord, photo: Path) -> bool:
    """Whether `photo` is the recorded one, even if saved again or moved. A copy of it is another."""
    fingerprint, path = record.fingerprint, Path(record.path)
    if path == photo:
        return fingerprint.is_file(photo) or fingerprint.is_picture(photo)
    return fingerprint.is_file(photo) and not fingerprint.is_file(path)


@until_changed
def _photo_of(settings: Path) -> PhotoRecord | None:
    with suppress(OSError, ScenebrushError):
        return Settings.parse(settings.read_bytes(), settings).photo
    return None
