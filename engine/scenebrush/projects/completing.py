"""A model's labels for what the user has left open."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import scenebrush
from scenebrush.arrays import UNLABELLED, Image, Mask, put
from scenebrush.errors import ScenebrushError
from scenebrush.images import Photo
from scenebrush.projects.project import Project
from scenebrush.projects.work import IGNORED, Work


def predictor(project: Project, model: scenebrush.Model) -> Callable[[Path], Mask]:
    """For `export_labels`: labels that follow the user's strokes and clicks, and leave ignored pixels out."""
    _check(project, model)

    def predict(photo: Path) -> Mask:
        image = scenebrush.read_image(photo)
        return _completed(project, model, image, project.load(photo, (image.shape[0], image.shape[1])))

    return predict


def shown_labels(project: Project, model: scenebrush.Model | None, path: Path, photo: Photo) -> Mask:
    """As the window has them: as stored, or a finished mask with its void, or else with the model's."""
    work = project.load(path, (photo.pixels.shape[0], photo.pixels.shape[1]))
    if model is None or project.has_work(path) or work.evidence.has_finished_base():
        return work.labels
    _check(project, model)
    return _completed(project, model, photo.image(), work)


def _check(project: Project, model: scenebrush.Model) -> None:
    if not model.knows(project.classes).any():
        raise ScenebrushError(f"The model knows none of the classes of {project.source}.")


def _completed(project: Project, model: scenebrush.Model, image: Image, work: Work) -> Mask:
    shown = scenebrush.segment(
        image, model, classes=project.classes, evidence=work.evidence, labels=work.labels
    )
    shown.set_model(model)  # predicts, and keeps the regions that were corrected
    put(shown.labels, UNLABELLED, work.ignored == IGNORED)
    return shown.labels
