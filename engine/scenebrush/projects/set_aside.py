"""The labels that a photo had before it was turned or replaced."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import PIL.Image
from PIL.Image import Transpose

from scenebrush.arrays import Mask
from scenebrush.datasets.mask_record import read_header
from scenebrush.errors import ScenebrushError
from scenebrush.evidence import Click, Evidence
from scenebrush.images.pixels import turned
from scenebrush.projects.project import Project
from scenebrush.projects.work import LAYERS, Work

if TYPE_CHECKING:
    from scenebrush.edits import Edit


def load_set_aside(project: Project, photo: Path, shape: tuple[int, int]) -> Work:
    """The work that was set aside, turned and resized as its photo has been."""
    mask_file, work_file = (
        each.changed.get(photo) for each in (project.dataset.matches(), project.work_matches())
    )
    truth = project.dataset.truth_in(mask_file) if mask_file else None
    if work_file:
        work = project.work_in(work_file)
        if truth and truth.mask.shape == work.shape:
            work.adopt(truth.mask)
    elif truth:
        work = Work.of(truth)
    else:
        raise ScenebrushError(f"{photo} has no labels that were set aside.")
    recorded = read_header(mask_file).record.photo if mask_file else work.photo
    if recorded and (turn := recorded.turn_to(photo)) is not None:
        work = _moved(work, partial(turned, turn=turn), partial(_turned_point, work.shape, turn))
    if work.shape != shape:
        (height, width), scales = work.shape, np.divide(shape, work.shape)
        if abs(scales[0] * width - shape[1]) > 1 + scales[0]:
            raise ScenebrushError(
                f"The labels are for {width}x{height} pixels, and {photo.name} now has another shape. "
                "Put the earlier photo back, or label this one afresh."
            )
        work = _moved(work, partial(_resized, shape), lambda x, y: (x * scales[1], y * scales[0]))
    return work


def _resized(shape: tuple[int, int], layer: Mask) -> Mask:
    """Not `resize_mask`, whose module would load numba into the window."""
    return np.asarray(PIL.Image.fromarray(layer).resize(shape[::-1], PIL.Image.Resampling.NEAREST))


def _turned_point(shape: tuple[int, int], turn: Transpose, x: float, y: float) -> tuple[float, float]:
    corner, beside = turned(np.arange(4, dtype=np.uint8).reshape(2, 2), turn)[0]
    x, y = shape[1] - 1 - x if corner & 1 else x, shape[0] - 1 - y if corner & 2 else y
    return (x, y) if corner ^ beside == 1 else (y, x)


def _moved(work: Work, layer: Callable[[Mask], Mask], point: Callable[..., tuple[float, float]]) -> Work:
    """The work with `layer` applied to each layer, and `point` to each (x, y)."""
    base, strokes, labels, held, ignored = (layer(work.layers[name]).copy() for name in LAYERS)
    scale = np.sqrt(labels.size / work.labels.size)

    def moved_edit(edit: Edit) -> Edit:
        target = edit.target
        lines = [
            each.changed(points=[point(*at) for at in each.points], radius=each.radius * scale)
            for each in target.strokes
        ]
        return edit.changed(target=target.changed(point=target.point and point(*target.point), strokes=lines))

    clicks = [
        Click(int(x), int(y), *click[2:]) for click in work.evidence.clicks for x, y in [point(*click[:2])]
    ]
    clicks = [click for click in clicks if click.allows(labels[click.y, click.x])]
    evidence = Evidence(base, strokes, clicks, held, work.evidence.finished)
    recipe = work.recipe and work.recipe.changed(edits=[moved_edit(edit) for edit in work.recipe.edits])
    return Work(evidence, labels, ignored, work.review, recipe, work.absent)
