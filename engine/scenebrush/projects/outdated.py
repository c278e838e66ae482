"""The labels that a photo had before it was turned or replaced."""

from dataclasses import replace
from pathlib import Path

from scenebrush.datasets.mask_record import read_header
from scenebrush.datasets.masks import check_shape
from scenebrush.errors import ScenebrushError
from scenebrush.images.pixels import turned
from scenebrush.projects.project import Project
from scenebrush.projects.work import Work


def load_outdated(project: Project, photo: Path, shape: tuple[int, int]) -> Work:
    """The work that was set aside, for the photo as it is now. If that was only turned, so is its mask."""
    mask_file, work_file = (
        each.changed.get(photo) for each in (project.dataset.matches(), project.work_matches())
    )
    truth = project.dataset.truth_in(mask_file) if mask_file else None
    recorded = read_header(mask_file).record.photo if mask_file else None
    if truth and recorded and (turn := recorded.turn_to(photo)) is not None:
        ignored = None if truth.ignored is None else turned(truth.ignored, turn)
        work = Work.of(replace(truth, mask=turned(truth.mask, turn), ignored=ignored))
    elif work_file:
        work = project.work_in(work_file)
        if truth and truth.mask.shape == work.shape:
            work.adopt(truth.mask)
    elif truth:
        work = Work.of(truth)
    else:
        raise ScenebrushError(f"{photo} has no labels that were set aside.")
    check_shape(mask_file or work_file, work.shape, shape)
    return work
