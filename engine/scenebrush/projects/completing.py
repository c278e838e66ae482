"""A model's labels for what the user has left open."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import scenebrush
from scenebrush.arrays import UNLABELLED, Mask
from scenebrush.errors import ScenebrushError
from scenebrush.projects.project import Project
from scenebrush.projects.work import IGNORED


def predictor(project: Project, model: scenebrush.Model) -> Callable[[Path], Mask]:
    """For `export_labels`: labels that follow the user's strokes and clicks, and leave ignored pixels out."""
    if not model.knows(project.classes).any():
        raise ScenebrushError(f"The model knows none of the classes of {project.source}.")

    def predict(photo: Path) -> Mask:
        image = scenebrush.read_image(photo)
        work = project.load(photo, (image.shape[0], image.shape[1]))
        shown = scenebrush.segment(
            image, model, classes=project.classes, evidence=work.evidence, labels=work.labels
        )
        shown.set_model(model)  # predicts, and keeps the regions that were corrected
        labels = shown.labels
        labels[work.ignored == IGNORED] = UNLABELLED
        return labels

    return predict
