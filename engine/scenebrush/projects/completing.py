"""A model's labels for what the user has left open."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import scenebrush
from scenebrush.arrays import UNLABELLED, Image, Mask, put
from scenebrush.errors import ScenebrushError
from scenebrush.projects.project import Project
from scenebrush.projects.work import IGNORED, Work


def predictor(project: Project, model: scenebrush.Model) -> Callable[[Path], Mask]:
    """For `export_labels`: labels that follow the user's strokes and clicks, and leave ignored pixels out."""
    _check(project, model)

    def predict(photo: Path) -> Mask:
        image = scenebrush.read_image(photo)
        return completed(project, model, image, project.load(photo, (image.shape[0], image.shape[1])))

    return predict


def completed(project: Project, model: scenebrush.Model, image: Image, work: Work) -> Mask:
    """The labels of `work` with a new prediction. A finished photo gets none."""
    _check(project, model)
    shown = scenebrush.segment(
        image, model, classes=project.classes, evidence=work.evidence, labels=work.labels
    )
    shown.set_model(model)  # predicts, and keeps the regions that were corrected
    put(shown.labels, UNLABELLED, work.ignored == IGNORED)
    return shown.labels


def _check(project: Project, model: scenebrush.Model) -> None:
    if not model.knows(project.classes).any():
        raise ScenebrushError(f"The model knows none of the classes of {project.source}.")
