"""The worker for what must wait behind neither a click nor a training: the next photo, imports, exports."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import scenebrush
from scenebrush.datasets import ClassList
from scenebrush.evidence import Evidence
from scenebrush.progress import Progress
from scenebrush.projects import Project, predictor
from scenebrush_labeler.workers.model_file import ModelFile, load
from scenebrush_labeler.workers.packing import pack
from scenebrush_labeler.workers.shared import SharedPhoto

if TYPE_CHECKING:
    from scenebrush.formats import Report


class Assistant:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def predict(self, photo: SharedPhoto, classes: ClassList, model: ModelFile) -> bytes:
        """The packed labels of a photo that the user has not touched."""
        arrays = photo.map()
        evidence = Evidence(arrays.layers["base"], arrays.layers["strokes"])
        return pack(scenebrush.segment(arrays.image, load(model), classes=classes, evidence=evidence).labels)

    def foreign_format(self, folder: Path) -> str:
        """The title of the format of another tool's labels in `folder`, if it has any."""
        from scenebrush import formats

        name = formats.foreign_format(folder)
        return formats.FORMATS[name].title if name else ""

    def import_labels(self, source: Path, destination: Path, options: dict[str, Any]) -> Report:
        return scenebrush.import_labels(source, destination, progress=self._progress, **options)

    def export_labels(
        self, source: Path, classes: ClassList, folder: Path, model: ModelFile | None, options: dict[str, Any]
    ) -> Report:
        project = Project.open(source)
        project.set_classes(classes)
        return scenebrush.export_labels(
            project.dataset,
            folder,
            unaccepted=project.unaccepted(),
            predict=predictor(project, load(model)) if model else None,
            progress=self._progress,
            **options,
        )

    def classes_of(self, model: Path) -> ClassList:
        return scenebrush.Model.load(model).classes

    def save_model(self, model: ModelFile, path: Path) -> Path:
        load(model).save(path)
        return path
