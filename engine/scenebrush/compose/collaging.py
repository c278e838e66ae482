"""Collages: the interesting part of each photo, joined without borders."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path

import cv2
import numpy as np

import scenebrush
from scenebrush.arrays import UNLABELLED, Box, Floats, Image
from scenebrush.compose.blending import Place, continued, eight_bit, in_floats, tints
from scenebrush.compose.composite import Composite, check_size
from scenebrush.compose.interest import Subject, varied
from scenebrush.compose.layout import Tile, arrange, overlap
from scenebrush.compose.seams import Sheet, owners_of
from scenebrush.datasets import Dataset, find_photos
from scenebrush.distances import depth_in
from scenebrush.edits.fields import blurred, ramp
from scenebrush.edits.kinds import Kinds
from scenebrush.edits.labelling import Labeller, by_own_labels
from scenebrush.edits.stored import with_stored_edits
from scenebrush.errors import ScenebrushError
from scenebrush.images import read_photo, read_preview
from scenebrush.inpainting import inpaint
from scenebrush.progress import Progress, counted, silent
from scenebrush.projects.finding import ProjectFinder
from scenebrush.scaling import Size, resize_image, resize_mask, size_of, size_with, size_within

USUAL_COUNT, MAX_COUNT = 12, 60
MAX_MEGAPIXELS = 50

_CANDIDATES = 4  # photos looked at for each one shown
_GRID_PIXELS = 120_000
_FEATHER = 0.3  # its sigma, as a share of the overlap

Photos = Dataset | Path | str | Sequence[Path | str]


def collage(
    photos: Photos,
    model: scenebrush.Model | None = None,
    *,
    size: Size = (1200, 1800),
    count: int = USUAL_COUNT,
    seed: int = 0,
    kinds: Kinds | None = None,
    labeller: Labeller | None = None,
    finder: ProjectFinder | None = None,
    progress: Progress = silent,
) -> Composite:
    """A collage of `size`, (height, width), from up to `count` of the photos, or of those in folders.

    A photo has the edits and labels of its project, or else the labels of `model`, unless a `labeller` is
    given. Another `seed` gives another arrangement.
    """
    check_size("collage", size, MAX_MEGAPIXELS)
    if not 1 <= count <= MAX_COUNT or seed < 0:
        raise ScenebrushError(f"A collage shows 1 to {MAX_COUNT} photos, and its seed is not negative.")
    paths, rng = listed(photos), np.random.default_rng(seed)
    paths = [run[rng.integers(len(run))] for run in _runs(paths, _CANDIDATES * count)]
    finder = finder or ProjectFinder()
    labeller = labeller or by_own_labels(model, finder=finder)
    subjects, problems = [], []
    for path in counted(paths, "Looking at the photos", len(paths), progress):
        try:
            photo = read_photo(path)
            labelled = labeller(path, photo)
            labelled, picture = labelled._replace(kinds=kinds or labelled.kinds), None
            if edited := with_stored_edits(finder, path, photo):
                photo, labels = edited.photo, edited.relabel(labelled.labels, labelled.classes)
                labelled = labelled._replace(labels=labels)
                picture = resize_image(photo.image(), size_within(2 * size[0] * size[1], labels.shape))
            subjects.append(replace(Subject.of(path, photo.image(), labelled), edited=picture))
        except ScenebrushError as error:
            problems.append(str(error))
    if not subjects:
        raise ScenebrushError(f"No photo can be used. {problems[0]}")
    tiles = arrange(varied(subjects, count), size[1] / size[0], rng)
    return Composite(
        joined(tiles, size, progress), tuple(tile.subject.path for tile in tiles), tuple(problems)
    )


def listed(photos: Photos) -> list[Path]:
    """Each photo once, with folders opened."""
    inputs = (
        photos.photos
        if isinstance(photos, Dataset)
        else [photos]
        if isinstance(photos, Path | str)
        else photos
    )
    paths = []
    for path in map(Path, inputs):
        if not path.exists():
            raise ScenebrushError(f"There is no photo or folder {path}.")
        paths += find_photos(path) if path.is_dir() else [path]
    if not paths:
        raise ScenebrushError("There are no photos to make a collage of.")
    return list({path.resolve(): path for path in paths}.values())


def joined(tiles: Sequence[Tile], size: Size, progress: Progress = silent) -> Image:
    grid = size_with(_GRID_PIXELS, size)
    margin = ceil(overlap(size[1] / size[0], len(tiles)) * grid[0])
    sheets = [Sheet.of(tile, grid, margin) for tile in counted(tiles, "Placing", len(tiles), progress)]
    owners, colours = owners_of(sheets, grid)
    held = np.zeros(grid, np.bool_)
    for index, sheet in enumerate(sheets):
        held[sheet.box.slices] |= sheet.whole & (owners[sheet.box.slices] == index)
    tint = tints(colours, owners, (owners == UNLABELLED).view(np.uint8), held)
    opacities = np.zeros((len(sheets), *grid), np.float32)
    for index, (sheet, opacity) in enumerate(zip(sheets, opacities, strict=True)):
        near, own = sheet.box.slices, owners == index
        clear = ramp(depth_in(~held | own)[near], 1, 2 + margin / 2)
        opacity[near] = blurred(own, _FEATHER * margin)[near] * sheet.inside * clear + 1e-4 * own[near]
    opacities /= np.maximum(opacities.sum(axis=0), 1e-9)
    canvas, covered = np.zeros((*size, 3), np.float32), np.zeros(size, np.float32)
    for index in counted(range(len(tiles)), "Blending", len(tiles), progress):
        _add(tiles[index], continued(tint, owners == index), opacities[index], canvas, covered)
    canvas /= np.maximum(covered, 1e-6)[..., None]
    if (gaps := covered < 0.01).any():  # A photo had to shrink for its object to fit.
        avoided = resize_mask(held.astype(np.uint8), size)
        canvas, _ = inpaint(canvas, gaps, np.where(depth_in(~gaps) < 8, np.uint8(0), avoided), progress)
    return eight_bit(canvas)


def _add(tile: Tile, tint: Floats, opacity: Floats, canvas: Floats, covered: Floats) -> None:
    size, everywhere = size_of(covered), Place(0, 0, 1, 1)
    cells = Box.around(opacity > 0)
    if cells is None:
        return
    box = cells.grown(1).scaled(opacity.shape, size).clipped(tile.place.box(size))
    if not min(box.shape):
        return
    long_side, image = ceil(max(tile.place.height * size[0], tile.place.width * size[1])), tile.subject.edited
    if image is None:
        image = read_preview(tile.subject.path, long_side)
    else:
        image = resize_image(image, size_within(2 * long_side**2, image.shape))
    colours = in_floats(tile.place.drawn(image, size, box)) + everywhere.drawn(tint, size, box)
    weight = cv2.max(everywhere.drawn(opacity, size, box), 0)
    canvas[box.slices] += colours * weight[..., None]
    covered[box.slices] += weight


def _runs(paths: list[Path], count: int) -> list[list[Path]]:
    """At most `count` runs of neighbours, so that a choice of one from each spans the whole folder."""
    count = min(count, len(paths))
    return [paths[len(paths) * run // count : len(paths) * (run + 1) // count] for run in range(count)]
