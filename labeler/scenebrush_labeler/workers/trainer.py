"""The low-priority worker that learns from the saved masks, and judges what it has learned."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

import scenebrush
from scenebrush.arrays import Flags
from scenebrush.datasets import Dataset
from scenebrush.datasets.folders import in_natural_order
from scenebrush.errors import ScenebrushError
from scenebrush.images import read_preview
from scenebrush.pretrained.networks import DINO
from scenebrush.progress import Progress, counted
from scenebrush.projects import masks_digest
from scenebrush.projects.replaced import keep_copy
from scenebrush_labeler.workers.model_file import CURRENT, TRAINED, ModelFile, can_run, load, read, require

HELD_OUT_EVERY = 4
THUMBNAIL_SIDE = 64
Features = Literal["textons", "pretrained"]


class Quality(NamedTuple):
    """How a model trained on some photos did on the others."""

    trained_on: int
    held_out: int
    accuracy: float
    ious: dict[str, float]
    """By class key, for the classes that the held-out photos have."""
    masks: str
    """The fingerprint of the masks that it was measured on."""


class Trainer:
    """`learn` and `train` write a model to the `store` and return the fingerprint of the masks it saw."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._learner: scenebrush.Learner | None = None
        self._learner_of: tuple[Path, ModelFile | None, str] | None = None

    def warm_up(self) -> None:
        from scenebrush.warmup import compile_for_training

        compile_for_training()

    def learn(self, dataset: Dataset, start: ModelFile | None, store: Path, features: Features) -> str:
        asked = _checked(features) if features == "pretrained" else None  # else those of `start`
        if self._learner is None or self._learner_of != (dataset.masks_folder, start, features):
            model = read(start) if start else None
            self._learner = scenebrush.Learner(model if model and can_run(model) else None, features=asked)
            self._learner_of = (dataset.masks_folder, start, features)
        masks = masks_digest(dataset)
        _save(self._learner.update(dataset, progress=self._progress), store / CURRENT)
        return masks

    def train(self, dataset: Dataset, store: Path, features: Features) -> str:
        masks = masks_digest(dataset)
        _start_from(scenebrush.train(dataset, features=_checked(features), progress=self._progress), store)
        return masks

    def install(self, path: Path, store: Path) -> Path:
        """Make the model in `path` the project's. A thorough training that it replaces is kept."""
        model = scenebrush.Model.load(path)
        if (store / TRAINED).exists():
            keep_copy(store / TRAINED, store)
        _start_from(model, store)
        return path

    def measure(self, dataset: Dataset, features: Features) -> Quality:
        masks, photos = masks_digest(dataset), in_natural_order(dataset.labelled())
        if len(photos) < 2:
            raise ScenebrushError("Label at least two photos: one to learn from and one to judge on.")
        features, held = _checked(features), held_out(dataset, photos, self._progress)
        seen, unseen = (replace(dataset, photos=tuple(compress(photos, each))) for each in (~held, held))
        model = scenebrush.train(seen, features=features, progress=self._progress)
        result = scenebrush.evaluate(model, unseen, self._progress)
        pairs = zip(dataset.classes, result.confusion.ious.tolist(), strict=False)
        ious = {each.key: iou for each, iou in pairs if not np.isnan(iou)}
        return Quality(len(seen.photos), len(result.accuracies), result.confusion.accuracy, ious, masks)

    def most_useful_photo(self, model: ModelFile, photos: Sequence[Path]) -> Path:
        return scenebrush.most_useful_photo(load(model), photos, self._progress)

    def uncertainties(self, file: ModelFile, dataset: Dataset) -> dict[Path, float]:
        from scenebrush.interaction.suggest import uncertainties

        return uncertainties(load(file), dataset.photos, self._progress)

    def disagreements(self, model: ModelFile, dataset: Dataset) -> dict[Path, float]:
        """For each photo with labels, the share of them that the model would give another class."""
        accuracies = scenebrush.evaluate(load(model), dataset, self._progress).accuracies
        return {photo: 1 - accuracy for photo, accuracy in accuracies.items()}

    def suggest_tags(
        self, dataset: Dataset, tags: dict[str, str], sequence: bool, features: Features
    ) -> tuple[dict[str, str], list[str]]:
        """A tag for each photo, by name, and a message for each that could not be read."""
        given = {photo: tags[name] for photo in dataset.photos if (name := dataset.name_of(photo)) in tags}
        tagger, _ = scenebrush.context.train_tagger(given, _checked(features), self._progress)
        photos = in_natural_order(dataset.photos)
        found, problems = scenebrush.context.classify(tagger, photos, sequence, self._progress)
        return {dataset.name_of(each.file): each.tag for each in found}, problems

    def label_all(self, model: ModelFile, photos: Path, folder: Path) -> tuple[int, list[str]]:
        written, problems = scenebrush.predict(load(model), [photos], folder, self._progress)
        return len(written), problems


def held_out(dataset: Dataset, photos: Sequence[Path], progress: Progress) -> Flags:
    """The trainer's own choice or, of too few photos for that, every fourth."""
    from scenebrush.training.holdout import hold_out
    from scenebrush.training.sources import class_areas

    images, areas = [], np.zeros((len(photos), len(dataset.classes)), np.int64)
    for place, photo in enumerate(counted(photos, "Choosing photos to judge on", len(photos), progress)):
        images.append(read_preview(photo, THUMBNAIL_SIDE))
        if (mask := dataset.read_mask(photo)) is not None:
            areas[place] = class_areas(mask, len(dataset.classes))
    held = hold_out(images, areas)
    return held if held.any() else np.arange(len(photos))[::-1] % HELD_OUT_EVERY == 0


def _checked(features: Features) -> Features:
    if features == "pretrained":
        require(DINO, "Learning")
    return features


def _start_from(model: scenebrush.Model, store: Path) -> None:
    _save(model, store / TRAINED)
    _save(model, store / CURRENT)


def _save(model: scenebrush.Model, path: Path) -> None:
    """Saving would make the folder anew where a drive is away."""
    if not path.parent.is_dir():
        raise ScenebrushError(f"{path.parent} cannot be reached. Its drive may be disconnected.")
    model.save(path)
