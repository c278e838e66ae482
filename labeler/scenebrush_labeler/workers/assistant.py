"""The worker for what must wait behind neither a click nor a training: the next photo, imports, exports."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

import scenebrush
from scenebrush.datasets import ClassList, Dataset
from scenebrush.errors import ScenebrushError
from scenebrush.evidence import Evidence
from scenebrush.pretrained import networks
from scenebrush.pretrained.networks import DINO, SAM, Network
from scenebrush.progress import Progress
from scenebrush.projects import masks_digest, predictor
from scenebrush_labeler.workers.frames import Footage, extract, survey
from scenebrush_labeler.workers.labelling import ProjectFiles
from scenebrush_labeler.workers.model_file import ModelFile, load, read, require
from scenebrush_labeler.workers.packing import pack
from scenebrush_labeler.workers.rehearsal import rehearse
from scenebrush_labeler.workers.shared import SharedPhoto

if TYPE_CHECKING:
    from scenebrush.context import SearchModel
    from scenebrush.formats import Report

MAP_PIXELS = 600 * 800


class Assistant:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._search: tuple[object, SearchModel] | None = None

    def predict(self, photo: SharedPhoto, classes: ClassList, model: ModelFile) -> bytes:
        """The packed labels of a photo that the user has not touched."""
        arrays = photo.map()
        evidence = Evidence(arrays.layers["base"], arrays.layers["strokes"])
        return pack(scenebrush.segment(arrays.image, load(model), classes=classes, evidence=evidence).labels)

    def rehearse(self, effect: str) -> None:
        rehearse(effect)

    def missing_networks(self) -> list[Network]:
        if not networks.is_installed():
            raise ScenebrushError(networks.MISSING_EXTRA)
        return [network for network in (DINO, SAM) if not network.is_ready()]

    def fetch_networks(self) -> list[Path]:
        return [network.fetch(self._progress) for network in (DINO, SAM)]

    def prepare(self, photo: SharedPhoto, network: Network, model: ModelFile | None) -> None:
        """Put what the network makes of a photo in the cache, where the other workers find it."""
        from scenebrush.pretrained import dino, sam

        require(network, "Pretrained labelling")
        if network == SAM:
            sam.prepare(photo.map().image)
        else:
            dino.patch_features(photo.map().image, read(model).pixels if model else None)

    def search_map(self, photo: SharedPhoto, dataset: Dataset, label: int) -> NDArray[np.uint8]:
        """What it has learned is kept until the class or the masks change."""
        from scenebrush.context import train_search
        from scenebrush.scaling import size_with

        lesson = (dataset.masks_folder, dataset.classes[label].key, masks_digest(dataset))
        if not self._search or self._search[0] != lesson:
            self._search = lesson, train_search(dataset, label)[0]
        return self._search[1].search(photo.map().image).overlay(size_with(MAP_PIXELS, photo.shape))

    def survey_video(self, video: Path, videos: Path) -> Footage:
        return survey(video, videos)

    def extract_frames(self, video: Path, folder: Path, every: int) -> str:
        return extract(video, folder, every, self._progress)

    def foreign_format(self, folder: Path) -> str:
        """The title of the format of another tool's labels in `folder`, if it has any."""
        from scenebrush import formats

        name = formats.foreign_format(folder)
        return formats.FORMATS[name].title if name else ""

    def import_labels(self, source: Path, destination: Path, options: dict[str, Any]) -> Report:
        return scenebrush.import_labels(source, destination, progress=self._progress, **options)

    def export_labels(self, files: ProjectFiles, folder: Path, options: dict[str, Any]) -> Report:
        project = files.open()
        return scenebrush.export_labels(
            project.dataset,
            folder,
            unaccepted=project.unaccepted(),
            predict=predictor(project, load(files.model)) if files.model else None,
            progress=self._progress,
            **options,
        )

    def classes_of(self, model: Path) -> ClassList:
        return scenebrush.Model.load(model).classes

    def save_model(self, model: ModelFile, path: Path) -> Path:
        read(model).save(path)
        return path
