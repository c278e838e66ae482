"""The open project's labels, for jobs that go through many of its photos."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import scenebrush
from scenebrush.datasets import ClassList
from scenebrush.projects import Project, shown_labels
from scenebrush_labeler.workers.model_file import ModelFile, load

if TYPE_CHECKING:
    from scenebrush.edits.labelling import Labelled, Labeller


@dataclass(frozen=True)
class ProjectFiles:
    """Names a project to a worker. A new project's classes are not on disk yet."""

    source: Path
    classes: ClassList
    model: ModelFile | None

    def open(self) -> Project:
        project = Project.open(self.source)
        project.set_classes(self.classes)
        return project

    def labeller(self) -> Labeller:
        """Gives each photo the labels that the window would show for it."""
        project = self.open()
        model = load(self.model) if self.model else None

        def label(path: Path, photo: scenebrush.Photo) -> Labelled:
            labels = shown_labels(project, model, path, photo)
            return scenebrush.edits.Labelled(labels, self.classes, project.kinds)

        return label
