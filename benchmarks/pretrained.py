"""Pretrained features beside the Probe baseline: on whole datasets, on a few labels, and in the starter."""

import os
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

import scenebrush
from harness import data_folder, judge, pairs, run_scenebrush, scores, table
from scenebrush import UNLABELLED, Dataset, Learner, Model
from scenebrush.arrays import Floats, Image, Mask
from scenebrush.pretrained import cache, networks
from scenebrush.scaling import resize_scores, resize_strokes, size_of
from scenebrush_labeler.locations import PRETRAINED_STARTER
from small_data import strokes_of

SCORES = "Global / class average / mIoU"


class Probe:
    """Logistic regression on DINOv2's last layer, in float32 at the photo's size, with bilinear scores."""

    def __init__(self, dataset: Dataset) -> None:
        self._network = networks.DINO.read()
        features, labels = [], []
        for image, mask in pairs(dataset):
            patches = self._features(image)
            own = resize_strokes(mask, size_of(patches))
            features.append(patches[own != UNLABELLED])
            labels.append(own[own != UNLABELLED])
        self._fit = LogisticRegression(C=0.01, max_iter=300)
        self._fit.fit(np.concatenate(features), np.concatenate(labels))

    def label(self, image: Image) -> Mask:
        patches = self._features(image)
        found = (patches @ self._fit.coef_.T + self._fit.intercept_).astype(np.float32)
        return self._fit.classes_[resize_scores(found, size_of(image)).argmax(axis=2)]

    def _features(self, image: Image) -> Floats:
        rows, columns = (round(side / 14) for side in image.shape[:2])
        pixels = (cv2.resize(image, (14 * columns, 14 * rows)) / 255 - (0.485, 0.456, 0.406)) / (
            0.229,
            0.224,
            0.225,
        )
        with networks.running():
            batch = torch.from_numpy(pixels).float().permute(2, 0, 1)[None].to(networks.device())
            return self._network(batch).last_hidden_state[0, 1:].cpu().numpy().reshape(rows, columns, -1)


def whole(name: str, training: Path, test: Dataset, model: Path) -> Iterator[list[str]]:
    start = time.perf_counter()
    probe = Probe(Dataset.open(training))
    seconds = time.perf_counter() - start
    confusion, base = judge(probe.label, test)
    yield [name, "Probe", scores(confusion), f"{seconds:.0f} s", "", f"{1000 * base:.0f} ms"]
    for preset in ("quick", "default"):
        run = run_scenebrush("train", training, "-o", model, "--preset", preset, "--features", "pretrained")
        confusion, labelling = judge(Model.load(model).label, test)
        cost = [f"{run.seconds:.0f} s", f"{run.gigabytes:.1f} GB"]
        yield [
            name,
            f"`{preset}`",
            scores(confusion),
            *cost,
            f"{1000 * labelling:.0f} ms ({labelling / base:.2f}x)",
        ]


def one_photo_a_class(dataset: Dataset, masks: Path) -> Dataset:
    """For each class, strokes on the first photo not yet taken in which it covers a twentieth."""
    chosen: dict[Path, Mask] = {}
    for label in range(len(dataset.classes)):
        for photo in dataset.labelled():
            if photo not in chosen and np.mean((truth := dataset.read_mask(photo)) == label) > 0.05:
                chosen[photo] = strokes_of(truth)
                break
    sparse = replace(dataset, photos=tuple(sorted(chosen)), masks=masks)
    for photo, strokes in chosen.items():
        sparse.write_mask(photo, strokes)
    return sparse


def five_frames(dataset: Dataset) -> Dataset:
    picked = np.linspace(0, len(dataset.photos) - 1, 5).astype(int)
    return replace(dataset, photos=tuple(dataset.photos[index] for index in picked))


def few(name: str, training: Dataset, test: Dataset) -> list[str]:
    learner = Learner(features="pretrained")
    live = learner.update(training)
    start = time.perf_counter()
    learner.update(training)
    seconds = time.perf_counter() - start
    methods = Probe(training), scenebrush.train(training, features="pretrained"), live
    return [name, *(scores(judge(method.label, test)[0]) for method in methods), f"{seconds:.2f} s"]


def main() -> None:
    data = data_folder(__doc__)
    msrc, camvid = Dataset.open(data / "msrc21/test"), Dataset.open(data / "camvid/val")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ[cache.FOLDER_VARIABLE] = scratch
        sparse = one_photo_a_class(Dataset.open(data / "msrc21/train"), Path(scratch, "masks"))
        five = five_frames(Dataset.open(data / "camvid/train"))
        jobs = ("MSRC, one photo of strokes a class", sparse, msrc), ("Five CamVid frames", five, camvid)
        table(["Labels", "Probe", "`default`", "Live learning", "A live update"], (few(*job) for job in jobs))
        starter = scenebrush.evaluate(Model.load(PRETRAINED_STARTER), msrc)
        print(f"\nPretrained starter, sky IoU on MSRC test: {starter.figures()['classes']['sky']['iou']:.3f}")
        os.environ[cache.LIMIT_VARIABLE] = "0"
        cache.shrink_to(0)
        print(f"\nWith no cached features, in {networks.precision()} on the {networks.device()}")
        jobs = ("MSRC", data / "msrc21/train", msrc), ("CamVid", data / "camvid/train", camvid)
        table(
            ["Data", "Method", SCORES, "Training", "Peak memory", "Labelling a photo"],
            (row for job in jobs for row in whole(*job, Path(scratch, "model"))),
        )


if __name__ == "__main__":
    main()
