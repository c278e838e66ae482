"""The worker that makes collages, and photos from sketches."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

import scenebrush
from scenebrush.arrays import Image, Mask
from scenebrush.progress import Progress
from scenebrush.projects import masks_digest
from scenebrush.stamps import stamp
from scenebrush_labeler.workers.labelling import ProjectFiles
from scenebrush_labeler.workers.model_file import load

if TYPE_CHECKING:
    from scenebrush.compose import Library

MOST_TO_LABEL = 200
"""A project with more photos offers a synthesis only those that have a mask."""


class Made(NamedTuple):
    images: list[Image]
    problems: tuple[str, ...]


class Pinned(NamedTuple):
    """The object at a pixel of a photo."""

    photo: Path
    point: tuple[int, int]


class Composer:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._indexed: tuple[object, Library] | None = None

    def collage(
        self, files: ProjectFiles, photos: Sequence[Path], size: tuple[int, int], count: int, seed: int
    ) -> Made:
        made = scenebrush.collage(
            photos,
            files.load_model(),
            size=size,
            count=count,
            seed=seed,
            finder=files.finder(),
            progress=self._progress,
        )
        return Made([made.image], made.problems)

    def synthesize(self, files: ProjectFiles, sketch: Mask, pinned: Sequence[Pinned]) -> Made:
        from scenebrush.compose import Pin

        pins = [Pin(*each) for each in pinned]
        made = scenebrush.synthesize(sketch, self._library(files), pins=pins, progress=self._progress)
        return Made([each.image for each in made], made[0].problems)

    def cutout(self, files: ProjectFiles, pinned: Pinned) -> NDArray[np.uint8]:
        return np.ascontiguousarray(self._library(files).cutout(*pinned))

    def save(self, image: Image, path: Path, originals: tuple[Path, ...]) -> Path:
        """The save dialog has asked about replacing a file. An original is refused all the same."""
        from scenebrush.compose import Composite

        Composite(image, originals).save(path, replace=True)
        return path

    def _library(self, files: ProjectFiles) -> Library:
        from scenebrush.compose import Library

        project = files.open()
        work = [stamp(path) for path in project.work_files.all()]  # It holds the edits.
        contents = (files, project.dataset.photos, masks_digest(project.dataset), project.kinds, work)
        if not self._indexed or self._indexed[0] != contents:
            few = len(project.dataset.photos) <= MOST_TO_LABEL
            model = load(files.model) if files.model and few else None
            self._indexed = contents, Library(project.dataset, model, project.kinds, self._progress)
        return self._indexed[1]
