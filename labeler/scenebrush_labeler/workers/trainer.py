"""The low-priority worker that learns from the saved masks."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import scenebrush
from scenebrush.datasets import Dataset
from scenebrush.progress import Progress
from scenebrush.projects import fingerprint
from scenebrush_labeler.workers.interactive import ModelFile


class Trainer:
    """`learn` and `train` write a model to `output` and return the fingerprint of the masks it saw."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._learner: scenebrush.Learner | None = None
        self._learner_of: tuple[Path, ModelFile | None] | None = None

    def warm_up(self) -> None:
        from scenebrush.warmup import compile_for_training

        compile_for_training()

    def learn(self, dataset: Dataset, start: ModelFile | None, output: Path) -> str:
        if self._learner is None or self._learner_of != (dataset.masks_folder, start):
            self._learner = scenebrush.Learner(scenebrush.Model.load(start.path) if start else None)
            self._learner_of = (dataset.masks_folder, start)
        masks = fingerprint(dataset)
        self._learner.update(dataset, progress=self._progress).save(output)
        return masks

    def train(self, dataset: Dataset, start: Path, output: Path) -> str:
        """The model is also written to `start`, for live learning to add to."""
        masks = fingerprint(dataset)
        model = scenebrush.train(dataset, progress=self._progress)
        model.save(start)
        model.save(output)
        return masks

    def most_useful_photo(self, model: ModelFile, photos: Sequence[Path]) -> Path:
        return scenebrush.most_useful_photo(scenebrush.Model.load(model.path), photos, self._progress)
