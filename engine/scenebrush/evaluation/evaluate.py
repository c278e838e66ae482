"""Labelling a dataset's photos and comparing the result with its masks."""

from dataclasses import dataclass
from math import isnan
from pathlib import Path
from typing import Any

import numpy as np

from scenebrush.arrays import Image, Mask
from scenebrush.datasets import ClassList, Dataset
from scenebrush.errors import ScenebrushError
from scenebrush.evaluation.metrics import Confusion, near_borders
from scenebrush.images import read_image
from scenebrush.models.model import Model
from scenebrush.parallel import imap
from scenebrush.progress import Progress, counted, silent
from scenebrush.training.sources import as_dataset, nothing_painted


@dataclass(frozen=True)
class Evaluation:
    classes: ClassList
    """The dataset's. A label of the model's that has no counterpart here is wrong.

    They end with "none of these" if the masks have any.
    """
    confusion: Confusion
    borders: Confusion
    """Of the pixels near a border of the truth."""
    accuracies: dict[Path, float]
    """Of each photo that has any labelled pixel."""
    unknown: list[str]
    """Classes in the masks that the model does not have."""
    problems: list[str]
    """One message for each photo that had to be left out."""

    def figures(self) -> dict[str, Any]:
        """Shares from 0 to 1, or None where nothing was there to measure. Ready for JSON."""
        confusion = self.confusion
        rows = zip(
            self.classes.names, confusion.pixels.tolist(), confusion.recalls, confusion.ious, strict=True
        )
        return {
            "photos": len(self.accuracies),
            "global_accuracy": confusion.accuracy,
            "class_average": confusion.class_average,
            "mean_iou": confusion.mean_iou,
            "border_accuracy": _measured(self.borders.accuracy),
            "classes": {
                name: {"pixels": pixels, "accuracy": _measured(recall), "iou": _measured(iou)}
                for name, pixels, recall, iou in rows
            },
        }

    def headlines(self) -> list[tuple[str, str]]:
        return [
            ("Photos", str(len(self.accuracies))),
            ("Global accuracy", percent(self.confusion.accuracy)),
            ("Class average", percent(self.confusion.class_average)),
            ("Mean IoU", percent(self.confusion.mean_iou)),
            ("Border accuracy", percent(self.borders.accuracy)),
        ]

    def class_rows(self) -> list[tuple[str, str, str, str]]:
        """Name, pixels, accuracy and IoU, as text."""
        return [
            (name, f"{row['pixels']:,}", percent(row["accuracy"]), percent(row["iou"]))
            for name, row in self.figures()["classes"].items()
        ]


def percent(share: float | None) -> str:
    return "-" if share is None or isnan(share) else f"{100 * share:.1f}%"


def evaluate(model: Model, dataset: Dataset | Path | str, progress: Progress = silent) -> Evaluation:
    """Classes are matched by name, so their ids may differ. Ignored and unlabelled pixels do not count."""
    dataset = as_dataset(dataset)
    photos, classes = dataset.labelled(), dataset.classes.with_none()
    count = len(classes)
    if not photos:
        raise nothing_painted([dataset])
    known = model.knows(dataset.classes)
    if not known.any():
        raise ScenebrushError(
            f"The model has none of the classes of {dataset.root}. "
            f"Its own are: {', '.join(model.classes.names)}."
        )

    def judge(photo: Path) -> tuple[Confusion, Confusion] | str:
        try:
            _, truth, labels = compare(model, dataset, photo)
        except ScenebrushError as error:
            return str(error)
        near = near_borders(truth)
        return Confusion.between(truth, labels, count), Confusion.between(truth[near], labels[near], count)

    confusion = borders = Confusion.empty(count)
    accuracies, problems = {}, []
    for result, photo in zip(
        counted(imap(judge, photos), "Labelling", len(photos), progress), photos, strict=True
    ):
        if isinstance(result, str):
            problems.append(result)
        elif result[0].pixels.any():
            confusion, borders = confusion + result[0], borders + result[1]
            accuracies[photo] = result[0].accuracy
    if not accuracies:
        raise ScenebrushError(problems[0]) if problems else nothing_painted([dataset])
    unknown = [
        name
        for name, pixels, has in zip(dataset.classes.names, confusion.pixels, known, strict=False)
        if pixels and not has
    ]
    if count > len(dataset.classes) and not confusion.pixels[-1]:
        classes, confusion, borders = dataset.classes, confusion.without_last(), borders.without_last()
    return Evaluation(classes, confusion, borders, accuracies, unknown, problems)


def compare(model: Model, dataset: Dataset, photo: Path) -> tuple[Image, Mask, Mask]:
    """A labelled photo, its truth, and the model's labels by the ids of the dataset's classes `with_none`."""
    image, truth = read_image(photo), dataset.read_truth(photo)
    if truth is None:
        raise ScenebrushError(f"The mask of {photo} is gone.")
    none = len(dataset.classes)
    ids = np.minimum(dataset.classes.ids_of(model.classes), none)
    return image, truth.with_none_as(none), ids[model.label(image, keep=False)]


def _measured(share: float) -> float | None:
    return None if isnan(share) else float(share)
