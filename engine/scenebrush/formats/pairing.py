"""Finding the photo that a label file belongs to, and fitting the labels to it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from scenebrush.datasets.folders import relative_name, stem_of
from scenebrush.datasets.masks import check_shape
from scenebrush.datasets.text import folded
from scenebrush.formats.report import Report, listed
from scenebrush.formats.source import Item, Labels
from scenebrush.images import image_size
from scenebrush.images.header import photo_turn, swaps_sides
from scenebrush.images.pixels import turned

PHOTO_FOLDER = re.compile(r"images?|imgs?|img_dir|photos|jpegimages|leftimg8bit", re.IGNORECASE)
MASK_FOLDER = re.compile(
    r"segmentationclass|(.*[_ -])?(masks?|labels?|gt|annotations?)|ann_dir|.*annot|gtfine|ground_?truths?",
    re.IGNORECASE,
)

Key = tuple[str, ...]


def pair(items: list[Item], photos: list[Path], root: Path, report: Report) -> dict[Path, Item]:
    """The item of each photo that has one. Items that cannot be placed are reported."""
    index = _Index(photos, root)
    paired = {photo: item for item in items if (photo := item.embedded or item.photo)}
    found = [(index.find(item), item) for item in items if not (item.embedded or item.photo)]
    for (_, candidates), item in sorted(found, key=_surest_first):
        free = [photo for photo in candidates if photo not in paired]
        if len(free) == 1:
            paired[free[0]] = item
        elif free:
            names = listed([relative_name(photo, root) for photo in free])
            report.problems.append(f"{item.origin} fits several photos: {names}.")
        elif candidates:
            other = paired[candidates[0]].origin
            report.problems.append(f"{item.origin} is for a photo that {other} has already labelled.")
        else:
            report.problems.append(f"{item.origin} has no photo in {root}. Give the folder of the photos.")
    return dict(sorted(paired.items()))


def _surest_first(entry: tuple[tuple[int, list[Path]], Item]) -> tuple[int, int]:
    (doubt, candidates), _ = entry
    return doubt, len(candidates)


class _Index:
    """Photos by their path, with and without its suffix, and by every shorter ending of that path."""

    def __init__(self, photos: list[Path], root: Path) -> None:
        self._whole: dict[Key, list[Path]] = defaultdict(list)
        self._endings: dict[Key, list[Path]] = defaultdict(list)
        self._folders: set[str] = set()
        for photo in photos:
            *folders, name = _key(relative_name(photo, root))
            self._folders.update(folders)
            for last in {name, stem_of(name), stem_of(name).removesuffix("_leftimg8bit")}:
                self._whole[*folders, last].append(photo)
                for start in range(1, len(folders) + 1):
                    self._endings[*folders[start:], last].append(photo)

    def find(self, item: Item) -> tuple[int, list[Path]]:
        """How many tries it took to find photos that the item may belong to, and those photos."""
        return next(((doubt, found) for doubt, found in enumerate(self._tries(item)) if found), (0, []))

    def _tries(self, item: Item) -> Iterator[list[Path] | None]:
        keys = [_key(name) for name in item.photo_names]
        yield from (self._whole.get(key) for key in keys)
        for key in keys:
            for start, folder in enumerate(key):
                yield self._whole.get(key[start:]) or self._endings.get(key[start:])
                if folder in self._folders:  # The photos have this folder too, so it is part of the name.
                    break


def _key(name: str) -> Key:
    *folders, last = posixpath.normpath(folded(name).replace("\\", "/")).split("/")
    return *(
        each for each in folders if not (PHOTO_FOLDER.fullmatch(each) or MASK_FOLDER.fullmatch(each))
    ), last


def check_fits(origin: str, shape: tuple[int, ...], photo: Path) -> None:
    """Labels must have the size of the photo, upright or as it is stored."""
    upright = image_size(photo)
    if shape != upright and not (shape == upright[::-1] and swaps_sides(photo_turn(photo))):
        check_shape(origin, shape, upright)


def upright_labels(item: Item, photo: Path, report: Report) -> Labels:
    """The item's labels, turned as the photo is if they were drawn by a tool that ignores EXIF."""
    labels = item.read(photo)
    check_fits(item.origin, labels.mask.shape, photo)
    turn, (height, width) = photo_turn(photo), image_size(photo)
    if labels.mask.shape != (height, width):
        report.note("Labels that ignored the photo's EXIF orientation were turned upright", photo.name)
        ignored = None if labels.ignored is None else turned(labels.ignored, turn)
        return labels._replace(mask=turned(labels.mask, turn), ignored=ignored)
    if turn is not None and (height == width or not swaps_sides(turn)):
        report.note("Labels were taken to be for the upright photo, which EXIF turns or mirrors", photo.name)
    return labels
