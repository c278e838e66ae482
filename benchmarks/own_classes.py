"""Everyday photos with a few classes of the user's own: "none of these", renaming a thing, and hiding people.

With --tune it tries the constants of `remnants.py` and `examples.py` on the training photos. It needs the
`pretrained` extra.
"""

import argparse
import itertools
import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np
import PIL.Image
from scipy import ndimage

from harness import table
from scenebrush import ClassList, Dataset, Learner, Model, read_image, segment
from scenebrush.arrays import UNLABELLED, Flags, Image, Mask
from scenebrush.datasets import Truth
from scenebrush.interaction import remnants
from scenebrush.training import examples
from scenebrush_labeler.locations import PRETRAINED_STARTER, STARTER_MODEL

ANIMALS = ["bird", "cat", "dog", "horse", "sheep", "cow", "elephant", "bear", "zebra", "giraffe"]
CLASSES = {"person": ["person"], "animal": ANIMALS, "sky": ["sky-other-merged"]}
LEAST_AREA = 1024
EIGHT = np.ones((3, 3))


def photos_of(folder: Path) -> Iterator[tuple[Path, Mask]]:
    """Each photo with its mask of `CLASSES`."""
    contents = json.loads((folder / "panoptic.json").read_text())
    names = {each["id"]: each["name"] for each in contents["categories"]}
    ids = {name: id_ for id_, members in enumerate(CLASSES.values()) for name in members}
    for each in contents["annotations"]:
        colours = np.array(PIL.Image.open(folder / "panoptic" / each["file_name"]), np.int32)
        numbers, mask = colours @ (1, 256, 65536), np.full(colours.shape[:2], UNLABELLED, np.uint8)
        for part in each["segments_info"]:
            mask[numbers == part["id"]] = ids.get(names[part["category_id"]], UNLABELLED)
        yield (folder / "images" / each["file_name"]).with_suffix(".jpg"), mask


def dataset_of(photos: list[tuple[Path, Mask]], root: Path, absent: set[int], sky_on: int = 0) -> Dataset:
    """People and animals on every photo, and sky only on the first `sky_on` that show some.

    Those count as checked for sky, unless `sky_on` is negative.
    """
    (root / "images").mkdir(parents=True)
    ClassList.named(list(CLASSES)[: 3 if sky_on else 2]).write(root / "classes.txt")
    for photo, _ in photos:
        shutil.copyfile(photo, root / "images" / photo.name)
    dataset, checked, sky_on = Dataset.open(root), sky_on > 0, abs(sky_on)
    for photo, mask in photos:
        has_sky = sky_on > 0 and np.mean(mask == 2) > 0.05
        sky_on -= has_sky
        own = mask if has_sky else np.where(mask == 2, np.uint8(UNLABELLED), mask)
        truth = Truth(own, absent=frozenset(absent | {2} if has_sky and checked else absent))
        dataset.write_truth(root / "images" / photo.name, truth)
    return dataset


def judged(model: Model, photos: list[tuple[Path, Mask]]) -> list[str]:
    """The share of the background that gets a class, and each class's IoU."""
    count, counts = len(model.classes), np.zeros((4, 4))
    for photo, mask in photos:
        pair = (np.minimum(each, count).ravel() for each in (mask, model.label(read_image(photo))))
        np.add.at(counts, tuple(pair), 1)
    ious = counts.diagonal() / np.maximum(counts.sum(0) + counts.sum(1) - counts.diagonal(), 1)
    wrong = 1 - counts[count, count] / counts[count].sum()
    return [f"{100 * wrong:.1f}%", *(f"{100 * ious[id_]:.1f}" if id_ < count else "" for id_ in range(3))]


def none_of_these(train: list, test: list, scratch: Path, tunes: bool) -> Iterator[list[str]]:
    first = [each for each in train if all(np.count_nonzero(each[1] == id_) > LEAST_AREA for id_ in (0, 1))][
        :1
    ]
    jobs = {
        "1 photo, gaps ignored": (first, set(), 0),
        "1 photo": (first, {0, 1}, 0),
        "40 photos, gaps ignored": (train[:40], set(), 0),
        "40 photos": (train[:40], {0, 1}, 0),
        "40 photos, then sky added on 2": (train[:40], {0, 1}, 2),
        "40 photos, then sky painted on 2": (train[:40], {0, 1}, -2),
    }
    for number, (title, (photos, absent, sky_on)) in enumerate(jobs.items()):
        dataset = dataset_of(photos, scratch / str(number), absent, sky_on)
        odds = (0.5, 0.7, 0.75, 0.85, 0.95) if tunes and sky_on else (None,)
        for features, each in itertools.product(("textons", "pretrained"), odds):
            with mock.patch.dict(examples.UNCHECKED_ODDS, {features: each} if each else {}):
                model = Learner(features=features).update(dataset)
            yield [title + f", odds {each}" * (len(odds) > 1), features, *judged(model, test)]


def things_of(photos: list[tuple[Path, Mask]]) -> Iterator[tuple[Image, Model, Mask, Flags, Flags]]:
    """Each person or animal that a starter found, with the region that it predicted and the true one."""
    for model, (photo, mask) in itertools.product(
        map(Model.load, (STARTER_MODEL, PRETRAINED_STARTER)), photos
    ):
        labels = model.label(image := read_image(photo)) if mask.min() < 2 else None
        for name in ("person", "animal") if labels is not None else ():
            regions, count = ndimage.label(labels == model.classes.id_of(name), EIGHT)
            true, _ = ndimage.label(mask < 2, EIGHT)
            for region in (regions == number for number in range(1, count + 1)):
                thing = true == np.bincount(true[region], minlength=2)[1:].argmax() + 1
                if region.sum() > LEAST_AREA and (region & thing).sum() > 0.5 * (region | thing).sum():
                    yield image, model, labels, region, thing


def renamed(things: list, selector: str | None) -> list[str]:
    """One click gives each thing a new class: the pieces that keep the old one, and the IoU."""
    pieces, ious = [], []
    for image, model, labels, region, thing in things:
        y, x = np.unravel_index(
            ndimage.distance_transform_edt(np.pad(region & thing, 1)).argmax(), np.add(region.shape, 2)
        )
        old = labels[y - 1, x - 1]
        new = len(model.classes)
        segmentation = segment(
            image, model, classes=model.classes.added("cat"), labels=labels, selector=selector
        )
        segmentation.click(x - 1, y - 1, new)
        taken = (segmentation.labels == new) & (labels != new)
        pieces.append(ndimage.label(region & (segmentation.labels == old), EIGHT)[1])
        ious.append((taken & thing).sum() / (taken | thing).sum())
    return [f"{np.mean(pieces):.1f}", f"{np.mean(np.array(pieces) == 0):.0%}", f"{np.mean(ious):.3f}"]


def renaming(things: list, settings: dict[str, dict[str, float]]) -> Iterator[list[str]]:
    for (title, constants), selector in itertools.product(settings.items(), (None, "sam")):
        with mock.patch.dict(vars(remnants), constants):
            yield [title, selector or "nothing", str(len(things)), *renamed(things, selector)]


def hiding(photos: list[tuple[Path, Mask]]) -> Iterator[list[str]]:
    for title, path in (("Texton starter", STARTER_MODEL), ("Pretrained starter", PRETRAINED_STARTER)):
        model, found = Model.load(path), []
        for photo, mask in (each for each in photos if (each[1] == 0).any()):
            found.append((model.label(read_image(photo)) == model.classes.id_of("person"))[mask == 0])
        yield [title, f"{np.concatenate(found).mean():.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--tune", action="store_true")
    options = parser.parse_args()
    train, val = (list(photos_of(options.data / "coco" / part)) for part in ("train", "val"))
    settings = {"Remnants kept": {"MOST_LEFT": -1.0}, "Remnants cleared": {}}
    if options.tune:
        grid = itertools.product((0.5, 1.0, 3.0, 100.0), (0.2, 0.3))
        settings |= {
            f"{most}, {thick}": {"MOST_LEFT": most, "THICKEST_SLIVER": thick} for most, thick in grid
        }
    titles = ["One click renames a thing", "Guided by", "Things", "Pieces left", "None left", "IoU"]
    table(titles, renaming(list(things_of(train if options.tune else val)), settings))
    with tempfile.TemporaryDirectory() as scratch:
        titles = ["Live learning on", "Features", "Background given a class", "Person", "Animal", "Sky"]
        table(titles, none_of_these(train, train[40:] if options.tune else val, Path(scratch), options.tune))
    table(["Model", "People's pixels found"], hiding(val))


if __name__ == "__main__":
    main()
