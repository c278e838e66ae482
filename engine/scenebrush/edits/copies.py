"""Telling which files are Scenebrush's exports, and of which photo."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PIL.ExifTags import Base as Tag

from scenebrush.errors import ScenebrushError
from scenebrush.images import Photo, read_photo
from scenebrush.images.header import header_exif, open_picture
from scenebrush.images.metadata import SOFTWARE
from scenebrush.progress import Progress, counted

_FROM = f"{SOFTWARE}, from photo "


def mark_for(photo: Photo) -> str:
    """What the EXIF of the photo's exports names as their software."""
    return f"{_FROM}{zlib.crc32(photo.pixels[::7, ::7].tobytes()):08x}"


def mark_of(path: Path) -> str:
    with suppress(ScenebrushError), open_picture(path) as picture:
        return str(header_exif(picture).get(Tag.Software))
    return ""


def is_export(path: Path) -> bool:
    return mark_of(path).startswith(SOFTWARE)


def copies_among(photos: Sequence[Path], progress: Progress) -> dict[Path, Path]:
    """Those that were exported from another of the photos, each with that one."""
    marks = {photo: mark for photo in photos if (mark := mark_of(photo)).startswith(_FROM)}
    if not marks:
        return {}
    # A photo is known only by its pixels, so those that the copies are named after are read first.
    beginnings = {copy.stem[:end] for copy in marks for end in range(len(copy.stem) + 1)}
    likeliest = sorted(photos, key=lambda photo: (photo in marks, photo.stem not in beginnings))
    wanted, originals = set(marks.values()), {}
    for photo in counted(likeliest, "Looking for edited copies", len(photos), progress):
        with suppress(ScenebrushError):  # It is named when it is edited.
            if wanted and (mark := mark_for(read_photo(photo))) in wanted and mark != marks.get(photo):
                wanted.remove(mark)
                originals[mark] = photo
    return {copy: originals[mark] for copy, mark in marks.items() if mark in originals}
