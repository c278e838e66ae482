"""The labels that a photo had before it was turned or replaced."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL.Image import Transpose

from scenebrush.datasets.mask_record import read_header
from scenebrush.datasets.masks import check_shape
from scenebrush.errors import ScenebrushError
from scenebrush.evidence import Click, Evidence
from scenebrush.images.pixels import turned
from scenebrush.projects.project import Project
from scenebrush.projects.work import LAYERS, Work

if TYPE_CHECKING:
    from scenebrush.edits import Edit


def load_set_aside(project: Project, photo: Path, shape: tuple[int, int]) -> Work:
    """The work that was set aside, for the photo as it is now. If that was only turned, so is the work."""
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
        work = _turned_work(work, turn)
    check_shape(mask_file or work_file, work.shape, shape)
    return work


def _turned_work(work: Work, turn: Transpose) -> Work:
    corner, beside = turned(np.arange(4, dtype=np.uint8).reshape(2, 2), turn)[0]
    height, width = work.shape

    def moved(x: Any, y: Any) -> tuple[Any, Any]:
        x, y = width - 1 - x if corner & 1 else x, height - 1 - y if corner & 2 else y
        return (x, y) if corner ^ beside == 1 else (y, x)

    def moved_edit(edit: Edit) -> Edit:
        target = edit.target
        strokes = [each.changed(points=[moved(*at) for at in each.points]) for each in target.strokes]
        return edit.changed(
            target=target.changed(point=target.point and moved(*target.point), strokes=strokes)
        )

    base, strokes, labels, held, ignored = (turned(work.layers[name], turn).copy() for name in LAYERS)
    clicks = [Click(*moved(click.x, click.y), *click[2:]) for click in work.evidence.clicks]
    evidence = Evidence(base, strokes, clicks, held, work.evidence.finished)
    recipe = work.recipe and work.recipe.changed(edits=[moved_edit(edit) for edit in work.recipe.edits])
    return Work(evidence, labels, ignored, work.review, recipe, work.absent)
