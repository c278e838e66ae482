"""The table of formats, and telling which one a file or folder is in."""

import shutil
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import gettempdir
from typing import NamedTuple

from scenebrush.atomic import scratch_folder
from scenebrush.errors import ScenebrushError
from scenebrush.formats import coco, cvat, labelme, masks, voc, yolo
from scenebrush.formats.project import is_project
from scenebrush.formats.source import Contents, Source
from scenebrush.formats.target import Target
from scenebrush.images.header import decoding


class Format(NamedTuple):
    title: str
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Contents]
    write: Callable[[Target], None]
    writes: tuple[str, ...]
    """The files and folders that an export makes."""


FORMATS = {
    name: Format(title, module.recognises, module.read, module.write, module.WRITES)
    for name, title, module in (
        ("cvat", "CVAT masks", cvat),
        ("voc", "Pascal VOC", voc),
        ("labelme", "labelme", labelme),
        ("coco", "COCO", coco),
        ("yolo", "YOLO-seg", yolo),
        ("masks", "plain masks", masks),
    )
}
"""By the names that `--format` takes, in the order in which they are tried."""


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise ScenebrushError(f'There is no format "{name}". The formats are: {", ".join(FORMATS)}.')
    return FORMATS[name]


def recognise_format(path: Path | str) -> str | None:
    """The name of the format of the labels in a folder, file or zip, if it has any."""
    with scratch_folder(Path(gettempdir())) as scratch:
        return recognise(Source(opened(Path(path), scratch)))


def foreign_format(folder: Path) -> str | None:
    """The format of a folder that is worth importing: it has labels and is not a dataset as it stands."""
    if not folder.is_dir() or is_project(Source(folder)):
        return None
    if (folder / "classes.txt").exists() and (folder / "masks").is_dir():
        return None
    with suppress(ScenebrushError):
        return recognise(Source(folder))
    return None


def recognise(source: Source) -> str | None:
    if is_project(source) and source.root != source.destination:
        return "masks"
    return next((name for name, format_ in FORMATS.items() if format_.recognises(source)), None)


def opened(path: Path, scratch: Path) -> Path:
    """`path` itself or, for a zip or a folder with nothing else in it, its contents unpacked in `scratch`."""
    if not path.exists():
        raise ScenebrushError(f"There is no file or folder {path}.")
    path = path.resolve()
    inside = _only_entry(path)
    archive = inside if inside and inside.suffix.lower() == ".zip" else path
    if archive.suffix.lower() != ".zip" or archive.is_dir():
        return path
    folder = scratch / archive.name
    folder.mkdir()
    with decoding(archive, limited=False) as file, zipfile.ZipFile(file) as zipped:
        if sum(entry.file_size for entry in zipped.infolist()) > shutil.disk_usage(scratch).free // 2:
            raise ScenebrushError(
                f"{archive} is too large to unpack in {scratch.parent}. Unpack it elsewhere."
            )
        zipped.extractall(folder)
    inside = _only_entry(folder)
    return inside if inside and inside.is_dir() else folder


def _only_entry(folder: Path) -> Path | None:
    entries = [entry for entry in folder.glob("[!.]*") if entry.name != "__MACOSX"]
    return entries[0] if len(entries) == 1 else None
