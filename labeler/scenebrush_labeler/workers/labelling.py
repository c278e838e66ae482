"""The open project's labels, for jobs that go through many of its photos."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import scenebrush
from scenebrush.datasets import ClassList
from scenebrush.projects import Project
from scenebrush.projects.finding import ProjectFinder
from scenebrush_labeler.workers.model_file import ModelFile, load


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

    def finder(self) -> ProjectFinder:
        return ProjectFinder(self.open())

    def load_model(self) -> scenebrush.Model | None:
        return load(self.model) if self.model else None
