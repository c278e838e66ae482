"""Opening a picture file and what its header tells, before any pixel is decoded."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import PIL.Image
from PIL.ExifTags import Base as Tag
from PIL.Image import Transpose
from PIL.ImageFile import ImageFile

from scenebrush.errors import ScenebrushError
from scenebrush.images.raw import RAW_SUFFIXES, is_raw, raw_size

MAX_PIXELS = 250_000_000
MAX_FILE_BYTES = 4 * 10**9
PHOTO_SUFFIXES = RAW_SUFFIXES | {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".gif", ".webp"),
    *(".heic", ".heif", ".hif", ".avif", ".jp2", ".ppm", ".pgm"),
}

_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "GIF", "WEBP", "PPM", "JPEG2000", "AVIF")
_UPRIGHTING = {
    2: Transpose.FLIP_LEFT_RIGHT,
    3: Transpose.ROTATE_180,
    4: Transpose.FLIP_TOP_BOTTOM,
    5: Transpose.TRANSPOSE,
    6: Transpose.ROTATE_270,
    7: Transpose.TRANSVERSE,
    8: Transpose.ROTATE_90,
}

PIL.Image.MAX_IMAGE_PIXELS = None  # Pillow's limit is lower than ours, which check_size applies.
warnings.filterwarnings(
    "ignore", "(Possibly c|C)orrupt EXIF|Truncated File Read|Metadata Warning|Tag data", module="PIL"
)


def check_size(name: object, height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise ScenebrushError(
            f"{name} is {width}x{height}, over the limit of {MAX_PIXELS // 10**6} megapixels. "
            "Shrink it or cut it into tiles."
        )


@contextmanager
def decoding(path: Path, limited: bool = True) -> Iterator[BinaryIO]:
    """Open a file for a decoder, and turn whatever that raises into a message that names the file."""
    try:
        if limited and path.stat().st_size > MAX_FILE_BYTES:
            raise ScenebrushError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**9} GB a file.")
        with path.open("rb") as file:
            yield file
    except ScenebrushError:
        raise
    except MemoryError as error:
        raise ScenebrushError(f"Cannot read {path}: it is too large for the memory that is free.") from error
    except PIL.UnidentifiedImageError as error:
        raise ScenebrushError(f"Cannot read {path}: it is damaged, or not a known kind of image.") from error
    except Exception as error:  # Decoders raise anything from OSError to SyntaxError for a damaged file.
        raise ScenebrushError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


@contextmanager
def open_picture(path: Path) -> Iterator[ImageFile]:
    """Open a file by its contents, whatever its suffix says."""
    with decoding(path) as file, _identify(file) as picture:
        check_size(path, picture.height, picture.width)
        yield picture


def _identify(file: BinaryIO) -> ImageFile:
    try:
        return PIL.Image.open(file, formats=_FORMATS)
    except PIL.UnidentifiedImageError:
        import pillow_heif

        pillow_heif.register_heif_opener()
        return PIL.Image.open(file, formats=["HEIF"])


def header_exif(picture: PIL.Image.Image) -> PIL.Image.Exif:
    """The EXIF in front of the pixels. Pillow's PNG plugin would decode them all to look behind them."""
    try:
        return PIL.Image.Image.getexif(picture)
    except (SyntaxError, ValueError, OSError):  # Damaged EXIF does not spoil the pixels.
        return PIL.Image.Exif()


def uprighting(picture: PIL.Image.Image) -> Transpose | None:
    """What turns the pixels as stored upright. Ask before they are loaded."""
    return _UPRIGHTING.get(header_exif(picture).get(Tag.Orientation, 1))


def swaps_sides(turn: Transpose | None) -> bool:
    return turn in (Transpose.TRANSPOSE, Transpose.TRANSVERSE, Transpose.ROTATE_90, Transpose.ROTATE_270)


def pending_turn(picture: PIL.Image.Image) -> Transpose | None:
    """What is left to do to the pixels that Pillow gives: it turns a TIFF by itself."""
    return None if picture.format == "TIFF" else uprighting(picture)


def photo_turn(path: Path) -> Transpose | None:
    """How a photo's EXIF turns it, which not every program heeds."""
    if is_raw(path):
        return None
    with open_picture(path) as picture:
        return uprighting(picture)


def image_size(path: Path | str) -> tuple[int, int]:
    """(height, width) of the upright photo, from its header."""
    path = Path(path)
    if is_raw(path):
        with decoding(path) as file:
            return raw_size(file)
    with open_picture(path) as picture:
        width, height = picture.size
        return (width, height) if swaps_sides(pending_turn(picture)) else (height, width)


def refuse_to_replace_photo(path: Path) -> Path:
    """For writing what is not a picture to a name that the user gave."""
    if path.suffix.lower() in PHOTO_SUFFIXES and path.exists():
        raise ScenebrushError(f"{path} is a photo, and would be replaced. Choose another name.")
    return path
