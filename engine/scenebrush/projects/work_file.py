"""The `.work` file. docs/projects.md describes it."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from lzma import LZMAError
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np
from pydantic import Field

import scenebrush
from scenebrush.arrays import UNLABELLED, Box, Mask, blank_mask
from scenebrush.atomic import atomic_write
from scenebrush.datasets import ClassList, Dataset, LabelClass
from scenebrush.datasets.renumbering import checked_renumbering, keeps_ids
from scenebrush.datasets.sidecars import DETACHED, SidecarKind, Sidecars
from scenebrush.datasets.stored_classes import STORE
from scenebrush.errors import ScenebrushError
from scenebrush.evidence import HELD, Click, Evidence
from scenebrush.images import MAX_PIXELS
from scenebrush.images.fingerprint import Fingerprint, file_fingerprint
from scenebrush.projects.records import FORMAT, Record, damaged
from scenebrush.projects.work import LAYERS, Review, Work
from scenebrush.stamps import stamp, until_changed

if TYPE_CHECKING:
    from scenebrush.edits import Edit

_RECIPE = "recipe.json"
_LARGEST_JSON = 1 << 26
_FAULTS = (
    OSError,
    EOFError,
    KeyError,
    ValueError,
    RuntimeError,
    MemoryError,
    BadZipFile,
    LZMAError,
    zlib.error,
)


class _Header(Record):
    height: int
    width: int
    review: Review
    clicks: list[Click]
    classes: list[LabelClass] | None = None
    photo: Fingerprint | None = None
    photo_name: str = ""
    finished: bool = False
    absent: list[Annotated[int, Field(ge=0, lt=UNLABELLED)]] = Field(default_factory=list)
    other_photos: dict[str, Fingerprint] = Field(default_factory=dict)
    """Those that the recipe takes from, by path."""


def write_work(path: Path, work: Work, classes: ClassList, photo_name: str) -> None:
    others = [Path(edit.photo) for edit in work.recipe.edits if edit.photo] if work.recipe else []
    header = _Header(
        format=FORMAT,
        height=work.shape[0],
        width=work.shape[1],
        review=work.review,
        clicks=work.evidence.clicks,
        classes=list(classes),
        photo=work.photo,
        photo_name=photo_name,
        finished=work.evidence.finished,
        absent=sorted(work.absent),
        other_photos={str(photo.absolute()): file_fingerprint(photo) for photo in others},
    )
    with atomic_write(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("work.json", header.to_bytes())
        if work.recipe:
            archive.writestr(_RECIPE, work.recipe.to_bytes())
        for name, layer in work.layers.items():
            if layer.min() != UNLABELLED:
                archive.writestr(f"{name}.u8", np.ascontiguousarray(layer).reshape(-1).data)


class Summary(NamedTuple):
    photo: Fingerprint | None
    photo_name: str
    """As `ascii` gives it."""
    review: Review
    has_recipe: bool


@until_changed
def read_summary(path: Path) -> Summary:
    """Damaged work counts as in progress and as edited, so that whoever needs it reads it and fails."""
    with suppress(ScenebrushError), _opened(path) as (archive, header):
        return Summary(header.photo, header.photo_name, header.review, _RECIPE in archive.namelist())
    return Summary(None, "", Review.IN_PROGRESS, True)


def _claim_of(path: Path) -> tuple[Fingerprint | None, str]:
    return read_summary(path)[:2]


def work_files(home: Path, dataset: Dataset) -> Sidecars:
    kind, store = SidecarKind(".work", False, _claim_of), home / STORE
    return Sidecars(kind, store / "photos", store / DETACHED, dataset.layout, dataset.photos)


def read_work(
    path: Path,
    shape: tuple[int, int] | None,
    classes: ClassList,
    unrecorded_classes: ClassList | None = None,
    photos: Sequence[Path] = (),
) -> Work:
    """Read the work on a photo of `shape`, if that is known, in the ids of `classes`.

    `unrecorded_classes` are as for a mask. A photo that the recipe takes from is looked for among `photos`.
    """
    with _opened(path) as (archive, header):
        if min(header.height, header.width) < 1 or header.height * header.width > MAX_PIXELS:
            raise damaged(path, "its size is out of range")
        shape = shape or (header.height, header.width)
        if (header.height, header.width) != shape:
            raise ScenebrushError(
                f"{path} holds work on a photo of {header.width}x{header.height} pixels, but the photo is "
                f"now {shape[1]}x{shape[0]}. Put the earlier photo back, or move that file away."
            )
        base, strokes, labels, held, ignored = (_read_layer(archive, name, shape) for name in LAYERS)
        recipe = (
            scenebrush.Recipe.parse(archive.read(_RECIPE), path) if _RECIPE in archive.namelist() else None
        )
    if not all(Box.whole(shape).holds(*click[:2]) and 0 <= click.label < 255 for click in header.clicks):
        raise damaged(path, "a click is out of range")
    if recipe:
        recipe = recipe.changed(edits=[_with_photo_found(edit, header, photos) for edit in recipe.edits])
    evidence = Evidence(base, strokes, header.clicks, held, header.finished)
    work = Work(evidence, labels, ignored, header.review, recipe, frozenset(header.absent), header.photo)
    if header.format < 3:
        _upgrade(work)
    try:
        earlier = unrecorded_classes or classes if header.classes is None else ClassList(header.classes)
    except ScenebrushError as error:
        raise damaged(path, str(error)) from error
    ids = [int((layer + np.uint8(1)).max()) - 1 for layer in (base, strokes, labels)]  # 255 wraps to 0
    if max(ids + [click.label for click in header.clicks]) >= len(earlier) or not keeps_ids(earlier, classes):
        work.renumber(checked_renumbering(path, work.used_ids(), earlier, classes))
    return work


def _upgrade(work: Work) -> None:
    """Formats 1 and 2 did not store what clicks had selected, so the region round each click is held."""
    import cv2

    evidence = work.evidence
    evidence.finished = bool(evidence.base.min() != UNLABELLED)
    reached = np.zeros((work.shape[0] + 2, work.shape[1] + 2), np.uint8)
    for click in evidence.clicks:
        cv2.floodFill(work.labels, reached, click[:2], (0,), flags=8 | cv2.FLOODFILL_MASK_ONLY | 1 << 8)
    evidence.held[(reached[1:-1, 1:-1] > 0) | (evidence.strokes != UNLABELLED)] = HELD


def _with_photo_found(edit: Edit, header: _Header, photos: Sequence[Path]) -> Edit:
    """The photo that it takes from may have been renamed, or moved with the project."""
    if not edit.photo:
        return edit
    path, known = Path(edit.photo), header.other_photos.get(edit.photo)
    if known and not known.is_file(path):
        path = known.find_among(photos) or path
    if not stamp(path):
        namesakes = (photo for photo in photos if photo.name == path.name)
        path = max(namesakes, key=lambda photo: _parts_in_common(photo, path), default=path)
    return edit.changed(photo=path)


def _parts_in_common(first: Path, second: Path) -> int:
    return sum(ours == theirs for ours, theirs in zip(first.parts[::-1], second.parts[::-1], strict=False))


def _read_layer(archive: ZipFile, name: str, shape: tuple[int, int]) -> Mask:
    if f"{name}.u8" not in archive.namelist():
        return blank_mask(shape)
    with archive.open(f"{name}.u8") as file:
        pixels = file.read(shape[0] * shape[1] + 1)
    return np.frombuffer(pixels, np.uint8).reshape(shape).copy()


@contextmanager
def _opened(path: Path) -> Iterator[tuple[ZipFile, _Header]]:
    try:
        with ZipFile(path) as archive:
            if any(each.file_size > _LARGEST_JSON for each in archive.infolist() if ".json" in each.filename):
                raise damaged(path, "a part is too large")
            yield archive, _Header.parse(archive.read("work.json"), path)
    except _FAULTS as error:
        raise damaged(path, str(error)) from error
