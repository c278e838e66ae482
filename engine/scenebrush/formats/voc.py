"""Pascal VOC: JPEGs, palette masks in which 0 is the background, and a list of photos for each split."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from scenebrush.arrays import UNLABELLED, Mask
from scenebrush.datasets import MAX_CLASSES, ClassList, Colour, LabelClass, write_mask
from scenebrush.datasets.colours import free_colour
from scenebrush.datasets.mask_file import BLACK
from scenebrush.datasets.masks import looked_up
from scenebrush.datasets.text import write_text
from scenebrush.errors import ScenebrushError
from scenebrush.formats.masks import read_masks
from scenebrush.formats.source import Contents, Source
from scenebrush.formats.target import Target

WRITES = ("JPEGImages", "SegmentationClass", "ImageSets")

_NAMES = (
    *("background", "aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair", "cow"),
    *("diningtable", "dog", "horse", "motorbike", "person", "pottedplant", "sheep", "sofa", "train"),
    "tvmonitor",
)


def recognises(source: Source) -> bool:
    return bool(_masks(source))


def read(source: Source) -> Contents:
    masks = _masks(source)
    if not masks:
        raise ScenebrushError(f"{source.root} has no masks in a folder named SegmentationClass.")
    source.find_legend(masks)
    if not source.legend:
        source.report.note("No file of classes was given or found, so they are those of Pascal VOC")
    classes = source.legend or ClassList(LabelClass(name, _colour(id_)) for id_, name in enumerate(_NAMES))
    photos = [path for path in source.photos() if not _in_folder(source, path, "Segmentation")]
    return read_masks(source, masks, photos, classes)


def write(target: Target) -> None:
    classes, table = background_first(target)
    write_layout(target, target.folder, table, lambda path, mask: write_mask(path, mask, classes))
    classes.write(target.folder / "classes.txt")


def write_layout(target: Target, folder: Path, table: Mask, save_mask: Callable[[Path, Mask], None]) -> None:
    """The masks get their ids from `table`, and "none of these" becomes the background."""
    stems = defaultdict(list)
    for sample in target.samples:
        sample.save_photo(folder / "JPEGImages")
        moved = replace(sample.truth, mask=looked_up(sample.mask, table))
        save_mask(folder / "SegmentationClass" / f"{sample.stem}.png", moved.with_none_as(0))
        stems[sample.split or "train"].append(f"{sample.stem}\n")
    for split, lines in stems.items():
        write_text(folder / "ImageSets" / "Segmentation" / f"{split}.txt", "".join(lines))


def background_first(target: Target) -> tuple[ClassList, Mask]:
    """The classes with the background as 0, inserted if there is none, and the table to their ids."""
    classes, at = target.classes, target.classes.background
    if at is None:
        if len(classes) == MAX_CLASSES:
            raise ScenebrushError(
                f"This format needs a background class, and {MAX_CLASSES} leave no room for it."
            )
        taken = {each.colour for each in classes}
        first = LabelClass("background", free_colour(0, taken) if BLACK in taken else BLACK)
        target.report.note('A class "background" was inserted as 0, so ids are one higher: see classes.txt')
    else:
        first = classes[at]
        if at:
            target.report.note(f'"{first.name}" was moved to id 0, so other ids differ: see classes.txt')
    moved = ClassList([first, *(each for each in classes if each != first)])
    table = np.full(256, UNLABELLED, np.uint8)
    table[: len(classes)] = [moved.index(each) for each in classes]
    return moved, table


def _masks(source: Source) -> list[Path]:
    return [path for path in source.files(".png") if _in_folder(source, path, "SegmentationClass/")]


def _in_folder(source: Source, path: Path, start: str) -> bool:
    return f"/{start}" in "/" + source.name_of(path).removesuffix(path.name)


def _colour(id_: int) -> Colour:
    """VOC deals an id's bits out to red, green and blue in turn, from the top bit down."""
    red, green, blue = (sum((id_ >> (3 * at + part) & 1) << (7 - at) for at in range(3)) for part in range(3))
    return red, green, blue
