"""Photos whose masks would have the same name, such as `a.jpg` and `a.tif`, and which of them has `a.png`."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from scenebrush.datasets.folders import has_suffix, stem_of
from scenebrush.datasets.mask_file import OWNER_TAG
from scenebrush.datasets.text import folded
from scenebrush.errors import ScenebrushError
from scenebrush.images import PHOTO_SUFFIXES, image_size
from scenebrush.images.header import open_picture


class Namesakes:
    """Lists each folder once. It goes by the disk, so that choosing other photos renames no mask."""

    def __init__(self) -> None:
        self._folders: dict[str, dict[str, list[str]]] = {}

    def of(self, photo: Path) -> list[Path]:
        """The other photos that could claim this one's short mask name."""
        folder, name = os.path.split(photo)
        if folder not in self._folders:
            self._folders[folder] = _claims(photo.parent)
        claims = self._folders[folder][folded(stem_of(name))]
        if name not in claims:  # It has come since the listing.
            claims.append(name)
        return [photo.with_name(other) for other in claims if other != name]


def _claims(folder: Path) -> dict[str, list[str]]:
    claims = defaultdict(list)
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if has_suffix(entry.name, PHOTO_SUFFIXES):
                claims[folded(stem_of(entry.name))].append(entry.name)
                claims[folded(entry.name)].append(entry.name)
    return claims


def owner_of(mask: Path, photos: list[Path]) -> Path | None:
    """The photo that the mask names or, if another program wrote it, the one of its size that came first."""
    if not mask.exists():
        return None
    for photo in photos:
        if photo.name == mask.stem:
            return photo
    claimants = [photo for photo in photos if _same_file(mask.with_stem(photo.stem), mask) and photo.exists()]
    named = None
    with suppress(ScenebrushError), open_picture(mask) as picture:
        named = picture.info.get(OWNER_TAG)
    size = _size(mask)

    def weakness(photo: Path) -> tuple:
        has_its_own = mask.with_stem(photo.name).exists()
        return ascii(photo.name) != named, has_its_own, _size(photo) != size, photo.stat().st_ctime_ns, photo

    return min(claimants, key=weakness, default=None)


def _same_file(path: Path, existing: Path) -> bool:
    return path.exists() and path.samefile(existing)


def _size(path: Path) -> tuple[int, int] | None:
    with suppress(ScenebrushError):
        return image_size(path)
    return None
