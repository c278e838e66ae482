"""The `default` preset on few photos and on sparse strokes, beside the Forest baseline."""

import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from skimage.morphology import skeletonize

from baselines import Forest
from harness import data_folder, judge, scores, table
from scenebrush import UNLABELLED, Dataset, train
from scenebrush.arrays import Mask, blank_mask


def strokes_of(truth: Mask) -> Mask:
    """A line along the middle of each region, which keeps clear of its border."""
    strokes = blank_mask(truth.shape)
    for label in np.unique(truth[truth != UNLABELLED]):
        core = cv2.erode((truth == label).view(np.uint8), np.ones((3, 3), np.uint8), borderValue=0)
        strokes[skeletonize(core)] = label
    return strokes


def rows(name: str, training: Dataset, test: Dataset) -> Iterator[list[object]]:
    test = replace(test, photos=test.photos[::2])
    for count in (3, 5, 20, len(training.photos)):
        picked = np.linspace(0, len(training.photos) - 1, count).astype(int)
        full = replace(training, photos=tuple(training.photos[index] for index in picked))
        with tempfile.TemporaryDirectory() as scratch:
            sparse = replace(full, masks=Path(scratch))
            for photo in full.photos:
                sparse.write_mask(photo, strokes_of(full.read_mask(photo)))
            for kind, dataset in (("masks", full), ("strokes", sparse)):
                start = time.perf_counter()
                model = train(dataset)
                seconds = time.perf_counter() - start
                forest = scores(judge(Forest(dataset).label, test)[0]) if count in (5, 20) else ""
                yield [name, count, kind, scores(judge(model.label, test)[0]), f"{seconds:.1f} s", forest]


def main() -> None:
    data = data_folder(__doc__)
    splits = {"MSRC": ("msrc21/train", "msrc21/val"), "CamVid": ("camvid/train", "camvid/val")}
    table(
        ["Data", "Photos", "Labels", "Global / class average / mIoU", "Training", "Forest"],
        (
            row
            for name, parts in splits.items()
            for row in rows(name, *(Dataset.open(data / part) for part in parts))
        ),
    )


if __name__ == "__main__":
    main()
