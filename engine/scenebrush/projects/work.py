"""The work done on one photo, and the file that keeps it."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from lzma import LZMAError
from pathlib import Path
from typing import TYPE_CHECKING, Self
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np

import scenebrush
from scenebrush.arrays import UNLABELLED, Box, Mask, blank_mask
from scenebrush.atomic import atomic_write
from scenebrush.errors import ScenebrushError
from scenebrush.evidence import Click, Evidence
from scenebrush.images import MAX_PIXELS
from scenebrush.projects.records import FORMAT, Record, damaged

if TYPE_CHECKING:
    from scenebrush.edits import Recipe

CLASS_LAYERS = ("base", "strokes", "labels")
LAYERS = (*CLASS_LAYERS, "ignored")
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
IGNORED = 0
"""The value in the `ignored` layer of a pixel that is to stay out of the truth. The others are 255."""


class Review(StrEnum):
    UNTOUCHED = "untouched"
    IN_PROGRESS = "in_progress"
    """It has corrections that were not accepted."""
    DONE = "done"


@dataclass
class Work:
    """What the user has said about a photo, and the labels that were shown for it."""

    evidence: Evidence
    labels: Mask
    ignored: Mask
    review: Review = Review.UNTOUCHED
    recipe: Recipe | None = None
    """The edits to the photo itself, if there are any."""

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> Self:
        return cls.of(blank_mask(shape))

    @classmethod
    def of(cls, mask: Mask) -> Self:
        """No work yet on a photo that came with `mask`, which becomes the base."""
        base = np.require(mask, requirements=["C", "W"])
        return cls(Evidence(base, blank_mask(mask.shape)), base.copy(), blank_mask(mask.shape))

    @property
    def shape(self) -> tuple[int, int]:
        return self.labels.shape[0], self.labels.shape[1]

    @property
    def layers(self) -> dict[str, Mask]:
        layers = (self.evidence.base, self.evidence.strokes, self.labels, self.ignored)
        return dict(zip(LAYERS, layers, strict=True))

    def copy(self) -> Work:
        return Work(self.evidence.copy(), self.labels.copy(), self.ignored.copy(), self.review, self.recipe)

    def checksum(self) -> int:
        checksum = zlib.crc32(repr(self.evidence.clicks).encode())
        checksum = zlib.crc32(self.recipe.to_bytes() if self.recipe else b"", checksum)
        for layer in self.layers.values():
            checksum = zlib.crc32(layer.data, checksum)
        return checksum

    def adopt(self, mask: Mask) -> None:
        """Make `mask` the truth, and show it. Where it differs from the truth so far, it becomes the base."""
        differs = mask != self.evidence.truth()
        if differs.any():
            self.evidence.erase(differs, Box.whole(mask.shape))
            np.copyto(self.evidence.base, mask, where=differs)
        shown = differs | (mask != UNLABELLED)  # undoing a deletion brings labels back under a prediction
        np.copyto(self.labels, mask, where=shown)
        np.copyto(self.ignored, UNLABELLED, where=shown)


class _Header(Record):
    height: int
    width: int
    review: Review
    clicks: list[Click]


def write_work(path: Path, work: Work) -> None:
    height, width = work.shape
    header = _Header(
        format=FORMAT, height=height, width=width, review=work.review, clicks=work.evidence.clicks
    )
    with atomic_write(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("work.json", header.to_bytes())
        if work.recipe:
            archive.writestr(_RECIPE, work.recipe.to_bytes())
        for name, layer in work.layers.items():
            if layer.min() != UNLABELLED:
                archive.writestr(f"{name}.u8", np.ascontiguousarray(layer).reshape(-1).data)


def read_review(path: Path) -> Review:
    with _opened(path) as (_, header):
        return header.review


def read_work(path: Path, shape: tuple[int, int] | None, class_count: int) -> Work:
    """Read the work on a photo of `shape`, if that is known, in a project that has `class_count` classes."""
    with _opened(path) as (archive, header):
        if min(header.height, header.width) < 1 or header.height * header.width > MAX_PIXELS:
            raise damaged(path, "its size is out of range")
        shape = shape or (header.height, header.width)
        if (header.height, header.width) != shape:
            raise ScenebrushError(
                f"{path} holds work on a photo of {header.width}x{header.height} pixels, but the photo is "
                f"now {shape[1]}x{shape[0]}. Put the earlier photo back, or move that file away."
            )
        base, strokes, labels, ignored = (_read_layer(archive, name, shape) for name in LAYERS)
        recipe = (
            scenebrush.Recipe.parse(archive.read(_RECIPE), path) if _RECIPE in archive.namelist() else None
        )
    if not all(Box.whole(shape).holds(click.x, click.y) and click.label >= 0 for click in header.clicks):
        raise damaged(path, "a click is out of range")
    ids = [int((layer + np.uint8(1)).max()) - 1 for layer in (base, strokes, labels)]  # 255 wraps to 0
    highest = max(ids + [click.label for click in header.clicks])
    if highest >= max(class_count, 1):
        raise ScenebrushError(f"{path} uses class id {highest}, which is not in classes.txt. Add it again.")
    return Work(Evidence(base, strokes, header.clicks), labels, ignored, header.review, recipe)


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
