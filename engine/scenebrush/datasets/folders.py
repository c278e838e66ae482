"""Finding the files in a folder, and naming their masks."""

import hashlib
import os
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import cache
from pathlib import Path

from scenebrush.datasets.masks import is_prediction
from scenebrush.datasets.text import folded
from scenebrush.errors import ScenebrushError
from scenebrush.images import PHOTO_SUFFIXES
from scenebrush.images.header import decoding

_LOSSLESS = (".png", ".tif", ".tiff", ".bmp", ".gif", ".pgm", ".ppm")
_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found")


def photos_folder(root: Path) -> Path:
    return root / "images" if (root / "images").is_dir() else root


def photo_groups(
    root: Path, suffixes: Container[str] = PHOTO_SUFFIXES, inside: bool = True
) -> list[tuple[Path, list[Path]]]:
    """The photos of a folder or dataset, each group with the folder that its names count from.

    Those in `images/`, unless `inside` is false, come before those beside it. A folder beside it that holds
    another kind of picture of those photos, such as `depth/`, is left out.
    """
    folder = photos_folder(root)
    if folder == root:
        return [(root, _photos_in(root, suffixes, ["masks"]))]
    beside = _photos_in(root, suffixes, ["masks", "images"])
    photos = _photos_in(folder, suffixes, ["masks"]) if inside or beside else []
    stems = {photo.stem for photo in photos} if beside else set()

    def is_derived(picture: Path) -> bool:
        starts = (picture.stem[: match.start()] for match in re.finditer(r"[_. -]|$", picture.stem))
        return has_suffix(picture.name, _LOSSLESS) and not stems.isdisjoint(starts)

    tops: dict[str, list[Path]] = defaultdict(list)
    for picture in beside:
        tops[picture.parts[len(root.parts)]].append(picture)
    others = [
        picture
        for top, pictures in tops.items()
        if (root / top) in pictures or 2 * sum(map(is_derived, pictures)) <= len(pictures)
        for picture in pictures
    ]
    return [(folder, photos)] * inside + [(root, others)]


def find_photos(folder: Path | str) -> list[Path]:
    """The photos in a folder and its subfolders, sorted by name, without `masks/` and hidden files.

    Nor are predicted masks among them, if they lie beside their photos or in an output folder of their own.
    """
    return [photo for _, photos in photo_groups(Path(folder)) for photo in photos]


def _photos_in(folder: Path, suffixes: Container[str], skip: Container[str]) -> list[Path]:
    files = find_files(folder, suffixes, skip)
    top, stems = folder, {stem_of(str(file)) for file in files if file.suffix != ".png"}

    @cache
    def is_output(inner: Path) -> bool:
        return inner != top and ((inner / "classes.txt").exists() or is_output(inner.parent))

    def is_suspect(file: Path) -> bool:
        """Opening every PNG would be slow."""
        stem = stem_of(str(file))
        return stem in stems or has_suffix(stem, PHOTO_SUFFIXES) or is_output(file.parent)

    return [
        file for file in files if not (file.suffix == ".png" and is_suspect(file) and is_prediction(file))
    ]


def find_files(folder: Path, suffixes: Container[str], skip: Container[str] = ()) -> list[Path]:
    """Files with one of the lower-case `suffixes`, except under the entries of `folder` named in `skip`."""
    return list(_walk(folder, suffixes, skip, ()))


def files_in(folder: Path, suffix: str) -> list[Path]:
    """There are none if the folder is missing."""
    return find_files(folder, [suffix]) if folder.is_dir() else []


def _walk(folder: Path, suffixes: Container[str], skip: Container[str], above: tuple) -> Iterator[Path]:
    try:
        real = folder.resolve()
        entries = [] if real in above else sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise ScenebrushError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    for entry in entries:
        if entry.name.startswith(".") or entry.name in skip or entry.name in _SYSTEM_FOLDERS:
            continue
        if entry.is_dir():
            yield from _walk(folder / entry.name, suffixes, (), (*above, real))
        elif has_suffix(entry.name, suffixes):
            yield folder / entry.name


def in_natural_order(paths: Iterable[Path]) -> list[Path]:
    """As people count: `2.jpg` comes before `10.jpg`."""

    def words_and_numbers(name: str) -> list[int | str]:
        return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", folded(name)))]

    return sorted(paths, key=lambda path: [*map(words_and_numbers, (*path.parent.parts, path.stem))])


def content_digest(path: Path) -> str:
    """The same for files with the same bytes."""
    with decoding(path, limited=False) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]


def has_suffix(name: str, suffixes: Container[str]) -> bool:
    return name[name.rfind(".") :].lower() in suffixes


def relative_name(path: Path, folder: Path) -> str:
    """Like `relative_to`, but quick, and with forward slashes. A path outside goes by its last part."""
    depth = len(folder.parts)
    if path.parts[:depth] != folder.parts or path.is_absolute() != folder.is_absolute():
        path, folder = path.absolute(), folder.absolute()
        return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else path.name
    return "/".join(path.parts[depth:])


def named_files(groups: Iterable[tuple[Path, Iterable[Path]]]) -> dict[Path, Path]:
    """For (folder, files) pairs: each file's absolute path, with its path within that folder.

    If two have the same, all count from the folder that they have in common.
    """
    named = {
        Path(os.path.abspath(file)): Path(relative_name(file, folder))  # noqa: PTH100 - no "..", links kept
        for folder, files in groups
        for file in files
    }
    if len({folded(str(name)) for name in named.values()}) < len(named):
        common = os.path.commonpath(list(named))
        return {file: file.relative_to(common) for file in named}
    return named


def stem_of(name: str) -> str:
    """A relative path, as text, without its suffix."""
    return os.path.splitext(name)[0]  # noqa: PTH122 - a Path for each of thousands of photos is slow


def distinct_stems(names: list[str]) -> list[str]:
    """Each name without its suffix or, where two would collide even on a disk that ignores case, with it."""
    stems = [stem_of(name) for name in names]
    uses = Counter(
        map(folded, stems + [name for name, stem in zip(names, stems, strict=True) if name != stem])
    )
    return [stem if uses[folded(stem)] == 1 else name for name, stem in zip(names, stems, strict=True)]


def mask_names(relative_paths: Iterable[Path]) -> list[Path]:
    """`a.png` for `a.jpg`, but `a.jpg.png` and `a.tif.png` if there is an `a.tif` too."""
    return [Path(f"{stem}.png") for stem in distinct_stems([str(path) for path in relative_paths])]
