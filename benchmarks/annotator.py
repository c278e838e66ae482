"""A simulated annotator labels 30 MSRC photos in turn to 95% each, with live learning on and off."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from harness import data_folder, table
from scenebrush import Dataset, Learner, Model, read_image, segment
from scenebrush.arrays import blank_mask
from scenebrush_labeler.locations import STARTER_MODEL
from simulated_user import accuracy, next_click

PHOTOS, GOOD_ENOUGH, MOST_CLICKS = 30, 0.95, 40
JOBS = {
    "farm animals": ("1_", "5_", "9_"),
    "trees, buildings and aeroplanes": ("2_", "3_", "4_"),
    "cars, bicycles and streets": ("7_", "8_", "17_"),
    "all 20 kinds of scene": ("",),
}
"""MSRC's file names start with the number of their kind of scene."""


def annotate(source: Dataset, photos: list[Path], learning: bool) -> Iterator[int]:
    """The clicks that each photo takes. The model learns from what was accepted, not from the truth."""
    learner, model = Learner(), None
    with tempfile.TemporaryDirectory() as scratch:
        work = replace(source, masks=Path(scratch))
        for photo in photos:
            segmentation, truth = (
                segment(read_image(photo), model, classes=source.classes),
                source.read_mask(photo),
            )
            clicks = 0
            while clicks < MOST_CLICKS and accuracy(segmentation.labels, truth) < GOOD_ENOUGH:
                segmentation.click(*next_click(segmentation.labels, truth))
                clicks += 1
            yield clicks
            if learning:
                work.write_mask(photo, segmentation.labels)
                model = learner.update(work)


def job_row(name: str, source: Dataset) -> list[str]:
    chosen = [
        photo
        for photo in source.photos
        if photo.name.startswith(JOBS[name]) and source.read_mask(photo).min() < 255
    ]
    orders = [np.random.default_rng(seed).permutation(chosen)[:PHOTOS].tolist() for seed in range(2)]
    row = [name]
    for learning in (True, False):
        clicks = np.mean([list(annotate(source, photos, learning)) for photos in orders], axis=0)
        row.append(", ".join(f"{third.mean():.1f}" for third in np.array_split(clicks, 3)))
    return row


def stroke_to_prediction(source: Dataset, start: Model | None) -> str:
    """With ten photos painted: save a stroke, update the model and label the photo again."""
    with tempfile.TemporaryDirectory() as scratch:
        work = replace(source, masks=Path(scratch), photos=source.photos[::28])
        for photo in work.photos:
            shutil.copyfile(source.mask_path(photo), work.mask_path(photo))
        learner, photo, seconds = Learner(start), work.photos[0], []
        segmentation, truth = segment(read_image(photo), learner.update(work)), source.read_mask(photo)
        for row in range(20, 200, 20):
            stroke = blank_mask(truth.shape)
            stroke[row : row + 4] = truth[row : row + 4]
            began = time.perf_counter()
            segmentation.paint(stroke)
            work.write_mask(photo, segmentation.evidence.truth())
            segmentation.set_model(learner.update(work))
            seconds.append(time.perf_counter() - began)
    return f"{np.median(seconds):.2f} s"


def main() -> None:
    data = data_folder(__doc__)
    source = Dataset.open(data / "msrc21/test")
    titles = ["Photos", "Clicks a photo with learning: first, middle and last third", "Without learning"]
    table(titles, (job_row(name, source) for name in JOBS))
    starts = {"nothing": None, "the starter model": Model.load(STARTER_MODEL)}
    table(
        ["Learning on top of", "Stroke to retrained prediction"],
        ([name, stroke_to_prediction(source, start)] for name, start in starts.items()),
    )


if __name__ == "__main__":
    main()
