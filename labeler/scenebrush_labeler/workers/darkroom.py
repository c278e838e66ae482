"""The worker that renders photo edits. It keeps one photo's `Renderer`, and with it the cached stages."""

from __future__ import annotations

import os
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

import scenebrush
from scenebrush.arrays import Box, Mask
from scenebrush.datasets import ClassList
from scenebrush.errors import ScenebrushError
from scenebrush.images.fingerprint import Fingerprint
from scenebrush.progress import Progress
from scenebrush.projects import Kind
from scenebrush_labeler.workers.labelling import ProjectFiles
from scenebrush_labeler.workers.model_file import pretrained_starter
from scenebrush_labeler.workers.packing import unpack
from scenebrush_labeler.workers.shared import SharedPhoto

if TYPE_CHECKING:
    from scenebrush.edits import EditReport, ExportOptions, Recipe, Renderer

CHECK_SIDE = 8
CHECKS = np.array([150, 200], np.uint16)


@dataclass(frozen=True)
class Subject:
    """All that a job starts from, so that a restarted worker needs nothing else."""

    path: Path
    fingerprint: Fingerprint
    loaded: SharedPhoto
    """Differs each time that the window reads the file."""
    packed_labels: bytes
    classes: ClassList
    kinds: dict[str, Kind]


class View(NamedTuple):
    """A part of the photo, and the (height, width) at which it is wanted."""

    box: Box
    size: tuple[int, int]


class Preview(NamedTuple):
    pixels: NDArray[np.uint8]
    missing: frozenset[int]
    """The places in the recipe of the edits whose targets are not in the photo."""


class Darkroom:
    _renderer: Renderer

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._subject: Subject | None = None

    def preview(self, subject: Subject, recipe: Recipe, view: View) -> Preview:
        renderer = self._enter(subject)
        pixels = renderer.preview(recipe, view.size, view.box, self._progress)
        missing = renderer.missing(recipe)
        places = frozenset(place for place, edit in enumerate(recipe.edits) if edit in missing)
        return Preview(_over_checks(pixels) if pixels.shape[2] == 4 else pixels, places)

    def area(self, subject: Subject, recipe: Recipe, index: int, view: View) -> Mask:
        """The matte of one edit."""
        from scenebrush.scaling import resize_image

        matte = self._enter(subject).matte(recipe, index, self._progress)
        return resize_image(matte[view.box.slices], view.size)

    def labels_after(self, subject: Subject, recipe: Recipe, view: View) -> Mask:
        from scenebrush.scaling import resize_mask

        return resize_mask(self._enter(subject).labels_after(recipe, self._progress), view.size)

    def export(
        self, subject: Subject, recipe: Recipe, folder: Path, name: str, options: ExportOptions
    ) -> list[Path]:
        """A suffix in `name` chooses the format, unless `options` do."""
        from scenebrush.edits.exporting import MATTE_SUFFIX, export, export_suffix
        from scenebrush.images.writing import format_of

        renderer, typed = self._enter(subject), format_of(Path(name).suffix)
        stem = name.removesuffix(Path(name).suffix) if typed else name
        suffix = export_suffix(renderer.photo, recipe, subject.path, options.format or typed)
        stems = chain([stem], (f"{stem}-{number}" for number in count(2)))
        free = next(
            each
            for each in stems
            if not any(os.path.lexists(folder / (each + end)) for end in (suffix, MATTE_SUFFIX))
        )
        return export(renderer, recipe, folder / (free + suffix), subject.path, options, self._progress)

    def edit_all(
        self, files: ProjectFiles, recipe: Recipe, folder: Path, options: ExportOptions
    ) -> tuple[EditReport, dict[Path, Path]]:
        """Also returns the edited copies that were left out, each with its original."""
        copies: dict[Path, Path] = {}
        report = scenebrush.edit_photos(
            files.source,
            folder,
            recipe,
            fallback=files.load_model(),
            network=pretrained_starter,
            finder=files.finder(),
            options=options,
            progress=self._progress,
            left_out=copies.__setitem__,
        )
        return report, copies

    def _enter(self, subject: Subject) -> Renderer:
        from scenebrush.edits.stored import EditedReader

        held, self._subject = self._subject, None
        if held != subject:
            labels = unpack(subject.packed_labels, subject.loaded.shape)
            if held and held.loaded == subject.loaded:
                self._renderer.set_labels(labels, subject.classes, subject.kinds)
            else:
                photo = scenebrush.read_photo(subject.path)
                if not subject.fingerprint.is_file(subject.path):
                    raise ScenebrushError(f"Another program has changed {subject.path.name}.")
                others = EditedReader(subject.path)
                self._renderer = scenebrush.edits.Renderer(
                    photo, labels, subject.classes, subject.kinds, others
                )
        self._subject = subject
        return self._renderer


def _over_checks(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    rows, columns = (np.arange(side) // CHECK_SIDE % 2 for side in pixels.shape[:2])
    alpha = pixels[..., 3:].astype(np.uint16)
    checks = CHECKS[rows[:, None] ^ columns][..., None]
    return ((pixels[..., :3] * alpha + checks * (255 - alpha)) // 255).astype(np.uint8)
