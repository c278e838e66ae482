"""The labelled photos of one or more datasets, with one list of classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scenebrush.arrays import UNLABELLED, Image, Mask
from scenebrush.datasets import ClassList, Dataset
from scenebrush.errors import ScenebrushError
from scenebrush.images import image_size, read_preview
from scenebrush.scaling import resize_image, resize_strokes
from scenebrush.textons.scales import working_size


@dataclass(frozen=True)
class Source:
    dataset: Dataset
    photo: Path
    ids: Mask
    """From the dataset's ids to those of all the datasets together."""

    def image(self, pixels: int) -> Image:
        size = working_size(pixels, image_size(self.photo))
        return resize_image(read_preview(self.photo, 2 * max(size)), size)

    def mask(self, pixels: int) -> Mask:
        mask = self.dataset.read_mask(self.photo)
        if mask is None:
            raise ScenebrushError(f"The mask of {self.photo} was removed during training.")
        return self.ids[resize_strokes(mask, working_size(pixels, mask.shape))]


def gather(datasets: Sequence[Dataset]) -> tuple[ClassList, list[Source]]:
    """Classes of the same key or name are one class; the first dataset keeps its ids."""
    classes, sources = ClassList(), []
    for dataset in datasets:
        known = classes.ids_of(dataset.classes)
        classes = ClassList(
            [*classes, *(new for id_, new in enumerate(dataset.classes) if known[id_] == UNLABELLED)]
        )
        ids = classes.ids_of(dataset.classes)
        sources += [Source(dataset, photo, ids) for photo in dataset.labelled()]
    return classes, sources


def class_areas(mask: Mask, classes: int) -> np.ndarray:
    return np.bincount(mask.ravel(), minlength=UNLABELLED + 1)[:classes]


def nothing_painted(datasets: Sequence[Dataset]) -> ScenebrushError:
    names = ", ".join(str(dataset.root) for dataset in datasets) or "an empty list of datasets"
    return ScenebrushError(
        f"Nothing is painted in {names}. Give the folder that holds classes.txt and masks/, paint some "
        "labels, or bring them from another tool with `scenebrush import`."
    )


def as_dataset(given: Dataset | Path | str) -> Dataset:
    return given if isinstance(given, Dataset) else Dataset.open(given)
