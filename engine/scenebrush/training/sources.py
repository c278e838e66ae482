"""The labelled photos of one or more datasets, with one list of classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scenebrush.arrays import UNLABELLED, Image, Mask
from scenebrush.datasets import ClassList, Dataset
from scenebrush.datasets.classes import NONE_OF_THESE
from scenebrush.datasets.mask_record import read_header
from scenebrush.datasets.renumbering import renumbering
from scenebrush.errors import ScenebrushError
from scenebrush.images import image_size, read_preview
from scenebrush.models.model import Model
from scenebrush.scaling import resize_image, resize_strokes
from scenebrush.textons.scales import working_size


@dataclass(frozen=True)
class Source:
    dataset: Dataset
    photo: Path
    ids: Mask
    """From the dataset's ids to those of all the datasets together. "None of these" follows its last."""
    mask_file: Path

    def image(self, pixels: int) -> Image:
        size = working_size(pixels, image_size(self.photo))
        return resize_image(read_preview(self.photo, 2 * max(size)), size)

    def mask(self, pixels: int) -> Mask:
        mask = self.dataset.truth_in(self.mask_file, image_size(self.photo)).with_none_as(
            len(self.dataset.classes)
        )
        return self.ids[resize_strokes(mask, working_size(pixels, mask.shape))]

    def unchecked(self, classes: ClassList) -> tuple[int, ...]:
        """Of all the datasets' `classes`, those that its "none of these" does not rule out.

        They were added after it was labelled, or belong to another dataset or import.
        """
        header = read_header(self.mask_file)
        if not (header.classes and header.record.absent and classes[-1] == NONE_OF_THESE):
            return ()
        absent = self.ids[renumbering(header.classes, self.dataset.classes)[list(header.record.absent)]]
        return tuple(sorted(set(range(len(classes) - 1)).difference(absent.tolist())))


def gather(datasets: Sequence[Dataset], prior: Model | None = None) -> tuple[ClassList, list[Source]]:
    """Classes of the same key or name are one class; the first dataset keeps its ids.

    The list ends with `NONE_OF_THESE` if a mask, or the `prior`, can tell of that.
    """
    classes = ClassList()
    for dataset in datasets:
        known = classes.ids_of(dataset.classes)
        classes = ClassList(
            [*classes, *(new for id_, new in enumerate(dataset.classes) if known[id_] == UNLABELLED)]
        )
    masks = [dataset.matches().files for dataset in datasets]
    labelled = [
        {photo: own[photo] for photo in dataset.photos if photo in own}
        for dataset, own in zip(datasets, masks, strict=True)
    ]
    records = (read_header(path).record for own in labelled for path in own.values())
    if (prior and prior.answers_none(classes)) or any(each.finished and each.absent for each in records):
        classes = classes.with_none()
    sources = []
    for dataset, own in zip(datasets, labelled, strict=True):
        ids = classes.ids_of(dataset.classes.with_none())
        sources += [Source(dataset, photo, ids, path) for photo, path in own.items()]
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
