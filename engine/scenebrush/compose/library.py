"""The labelled photos that a synthesis draws on, indexed by small copies of their labels."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

import scenebrush
from scenebrush.arrays import UNLABELLED, Box, Flags, Floats, Image, Mask
from scenebrush.compose.outlines import closed, matte, trimmed, with_all_sky
from scenebrush.compose.regions import THINGS, of_kinds
from scenebrush.datasets import ClassList, Dataset
from scenebrush.edits.kinds import Kinds
from scenebrush.edits.stored import EditedPhoto, place_of_edits, with_stored_edits
from scenebrush.errors import ScenebrushError
from scenebrush.images import image_size, read_image, read_photo, read_preview
from scenebrush.lab import to_lab
from scenebrush.parallel import imap
from scenebrush.pretrained import cache
from scenebrush.progress import Progress, counted, silent
from scenebrush.projects import Kind
from scenebrush.projects.finding import ProjectFinder
from scenebrush.scaling import resize_image, resize_mask, size_within

SIDE = 48
"""Of a photo's labels in the index, whatever its shape."""

_SLOW_MASK = 1_000_000  # pixels; a smaller mask is read as quickly as its entry in the cache
_CUTOUT_PIXELS = 2_000_000
_EDITED_KEPT = 4


class Source(NamedTuple):
    image: Image
    labels: Mask


class Library:
    """The photos of a dataset that have a mask, and with a `model` the others too."""

    def __init__(
        self,
        dataset: Dataset,
        model: scenebrush.Model | None = None,
        kinds: Kinds | None = None,
        progress: Progress = silent,
    ) -> None:
        self.dataset, self.model, self.kinds = dataset, model, kinds
        self.classes = dataset.classes or (model.classes if model else ClassList())
        self._finder, self._edited = ProjectFinder(), lru_cache(_EDITED_KEPT)(self._read_edited)
        photos = list(dataset.photos) if model else dataset.labelled()
        entries = list(counted(imap(self._entry, photos), "Indexing the library", len(photos), progress))
        self.problems = [entry for entry in entries if isinstance(entry, str)]
        """A message for each photo that could not be read."""
        good = {
            photo: entry for photo, entry in zip(photos, entries, strict=True) if not isinstance(entry, str)
        }
        if not good:
            advice = self.problems[0] if self.problems else "Label some, or give a model."
            raise ScenebrushError(f"{dataset.root} has no labelled photos to use. {advice}")
        self.photos = list(good)
        self.sizes = np.array([size for size, _ in good.values()])
        self.maps: Mask = np.array([labels for _, labels in good.values()])
        self.is_sky, self.is_thing = (
            of_kinds(wanted, self.classes, kinds) for wanted in ([Kind.SKY], THINGS)
        )
        self._colours: dict[int, Floats] = {}

    def own(self, photo: Path) -> Path:
        """The library's path for a photo, however that is spelled."""
        for own in self.photos:
            if own.name == photo.name and own.resolve() == photo.resolve():
                return own
        raise ScenebrushError(f"{photo} is not among the labelled photos of {self.dataset.root}.")

    def lacks(self, label: int, reasons: Iterable[str] = ()) -> ScenebrushError:
        message = f'No photo in {self.dataset.root} has enough "{self.classes[label].name}".'
        return ScenebrushError(" ".join([message, *reasons]))

    def labels_of(self, photo: Path) -> Mask:
        """Once the user's erasures are done."""
        labels, edited = self._unedited_labels(photo), self._edited(photo)
        return edited.relabel(labels, self.classes) if edited else labels

    def _read_edited(self, photo: Path) -> EditedPhoto | None:
        has_edits = place_of_edits(self._finder, photo)
        return with_stored_edits(self._finder, photo, read_photo(photo)) if has_edits else None

    def _preview(self, photo: Path, long_side: int) -> Image:
        edited = self._edited(photo)
        return edited.photo.image() if edited else read_preview(photo, long_side)

    def _unedited_labels(self, photo: Path) -> Mask:
        labels = self.dataset.read_mask(photo)
        if labels is not None:
            return labels
        if self.model is None:
            raise ScenebrushError(f"{photo} has no labels in {self.dataset.root}.")
        return self.classes.ids_of(self.model.classes)[self.model.label(read_image(photo), keep=False)]

    def source(self, photo: Path, pixels: float) -> Source:
        """The photo with at most so many pixels. Rough labels are moved towards its edges."""
        labels = self.labels_of(photo)
        size = size_within(pixels, labels.shape)
        image = resize_image(self._preview(photo, max(size)), size)
        labels = closed(resize_mask(labels, size), image, self.is_sky, self.is_thing)
        return Source(image, with_all_sky(labels, image, self.is_sky))

    def colours(self, at: int) -> Floats:
        """The mean Lab colour of each id in a photo, (256, 3); NaN where there is too little of it."""
        if at not in self._colours:
            lab = to_lab(resize_image(self._preview(self.photos[at], 2 * SIDE), (SIDE, SIDE))).reshape(-1, 3)
            self._colours[at] = class_means(lab, self.maps[at].ravel())
        return self._colours[at]

    def cutout(self, photo: Path, point: tuple[int, int]) -> NDArray[np.uint8]:
        """The object at a photo's pixel (x, y), as RGBA."""
        source, area = self.pinned(photo, point, _CUTOUT_PIXELS)
        picture = np.dstack(
            [source.image, np.rint(255 * matte(source.image, trimmed(source.image, area))).astype(np.uint8)]
        )
        return picture[(Box.around(area) or Box.whole(area.shape)).slices]

    def pinned(self, photo: Path, point: tuple[int, int], pixels: float) -> tuple[Source, Flags]:
        """The photo, and the connected region at its pixel (x, y)."""
        height, width = image_size(photo)
        if not Box(0, 0, width, height).holds(*point):
            raise ScenebrushError(f"{photo} has {width}x{height} pixels, so {point} lies outside it.")
        source = self.source(self.own(photo), pixels)
        y, x = point[1] * len(source.labels) // height, point[0] * source.labels.shape[1] // width
        if source.labels[y, x] == UNLABELLED:
            raise ScenebrushError(f"Nothing is labelled at {point} in {photo}.")
        return source, self.object_at(source.labels, y, x)

    def object_at(self, labels: Mask, y: int, x: int) -> Flags:
        """A face and a person that touch are one object."""
        human = of_kinds([Kind.PERSON, Kind.FACE], self.classes, self.kinds)
        same = human[labels] if human[labels[y, x]] else labels == labels[y, x]
        numbers = cv2.connectedComponents(same.astype(np.uint8))[1]
        return numbers == numbers[y, x]

    def _entry(self, photo: Path) -> tuple[tuple[int, int], Mask] | str:
        def small() -> Mask:
            return resize_mask(self.labels_of(photo), (SIDE, SIDE))

        try:
            size, mask = image_size(photo), self.dataset.mask_path(photo)
            if size[0] * size[1] < _SLOW_MASK or not mask.exists() or place_of_edits(self._finder, photo):
                return size, small()
            status = mask.stat()
            stamp = ascii((mask.resolve(), status.st_mtime_ns, status.st_size, size, self.classes))
            return size, cache.cached(f"layout{SIDE}", np.frombuffer(stamp.encode(), np.uint8), small)
        except ScenebrushError as error:
            return str(error)


def class_means(colours: Floats, labels: Mask) -> Floats:
    counts = np.bincount(labels, minlength=256).astype(np.float32)
    counts[(counts < 0.02 * len(labels)) | (np.arange(256) == UNLABELLED)] = np.nan
    sums = np.transpose([np.bincount(labels, channel, 256) for channel in colours.T])
    return (sums / counts[:, None]).astype(np.float32)
