"""A finished picture, and where it may be saved."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from scenebrush.arrays import Image
from scenebrush.atomic import atomic_write
from scenebrush.edits.exporting import check_target
from scenebrush.errors import ScenebrushError
from scenebrush.images import Photo
from scenebrush.images.metadata import exported_exif
from scenebrush.images.writing import FORMATS, format_of, write_photo
from scenebrush.scaling import Size, size_of

SHORTEST_SIDE = 32
LONGEST_SHAPE = 8


@dataclass(frozen=True, eq=False)
class Composite:
    image: Image
    photos: tuple[Path, ...]
    """Those that it shows."""
    problems: tuple[str, ...] = ()
    """A message for each photo that could not be read."""

    def save(self, path: Path | str, replace: bool = False) -> None:
        """In the suffix's format. A file that Scenebrush did not write is replaced only with `replace`."""
        format_ = checked_format(Path(path), self.photos, replace)
        with atomic_write(Path(path)) as file:
            write_photo(file, Photo(self.image, exif=exported_exif(None, size_of(self.image))), format_)


def checked_format(path: Path, sources: Iterable[Path], replace: bool = False) -> str:
    """The format of `path`, if a picture may be written there."""
    format_ = format_of(path.suffix)
    if format_ is None or path.is_dir():
        raise ScenebrushError(
            f"Cannot write {path}: give a file name with the suffix of {', '.join(FORMATS)}."
        )
    check_target(path, list(sources), replace)
    return format_


def check_size(what: str, size: Size, megapixels: int) -> None:
    if (
        min(size) < SHORTEST_SIDE
        or max(size) > LONGEST_SHAPE * min(size)
        or size[0] * size[1] > megapixels * 1e6
    ):
        raise ScenebrushError(
            f"A {what} cannot be {size[1]}x{size[0]}. It has at least {SHORTEST_SIDE} pixels a side "
            f"and at most {megapixels} megapixels, and one side is at most {LONGEST_SHAPE} times the other."
        )
