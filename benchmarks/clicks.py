"""Accuracy against clicks and strokes, beside the disc and GrabCut baselines. Draws clicks.png here."""

import time
from collections.abc import Callable, Iterable, Iterator

import matplotlib.pyplot as plt
import numpy as np

from baselines import force_disc, grabcut, grabcut_clicks
from harness import data_folder, pairs, table
from scenebrush import Dataset, Segmentation, read_mask, segment, train
from scenebrush.arrays import Image, Mask
from simulated_user import accuracy, next_click, object_iou

CLICKS, OBJECT_CLICKS, GOOD_IOU = 10, 20, 0.9

Click = Callable[[int, int, int], Mask]
"""Takes x, y and the class, and returns the labels."""


class Clock:
    def __init__(self) -> None:
        self.seconds: list[float] = []

    def time(self, work: Callable[..., Mask], *arguments: object) -> Mask:
        start = time.perf_counter()
        result = work(*arguments)
        self.seconds.append(time.perf_counter() - start)
        return result

    def __str__(self) -> str:
        return f"{1000 * np.median(self.seconds):.0f} ms"


def curve(
    labels: Mask, click: Click, truth: Mask, most: int, score: Callable[[Mask, Mask], float], clock: Clock
) -> list[float]:
    """The score before the first click and after each."""
    scores = [score(labels, truth)]
    for _ in range(most):
        if chosen := next_click(labels, truth):
            labels = clock.time(click, *chosen)
        scores.append(score(labels, truth))
    return scores


def ours(segmentation: Segmentation, unknown: int | None = None) -> Click:
    def click(x: int, y: int, label: int) -> Mask:
        segmentation.click(x, y, label)
        labels = segmentation.labels
        return labels if unknown is None else np.where(labels == 255, np.uint8(unknown), labels)

    return click


def clicks_needed(curves: np.ndarray) -> str:
    good = curves >= GOOD_IOU
    return f"{np.where(good.any(axis=1), good.argmax(axis=1), OBJECT_CLICKS).mean():.2f}"


def with_model(name: str, training: Dataset, test: Dataset, axes: plt.Axes) -> list[object]:
    model, clock, curves, discs = train(training), Clock(), [], []
    for image, truth in pairs(test):
        segmentation = segment(image, model)
        start = segmentation.labels.copy()
        discs.append(curve(start, force_disc(start), truth, CLICKS, accuracy, Clock()))
        curves.append(curve(segmentation.labels, ours(segmentation), truth, CLICKS, accuracy, clock))
    mean, disc = 100 * np.mean(curves, axis=0), 100 * np.mean(discs, axis=0)
    draw(axes, f"{name}: accuracy (%)", {"Scenebrush": mean, "disc": disc})
    needed = int(np.argmax(mean >= disc[-1])) if mean.max() >= disc[-1] else f"over {CLICKS}"
    return [name, *(f"{mean[n]:.1f}" for n in (0, 1, 3, 5, 10)), f"{disc[-1]:.1f}", needed, clock]


def without_model(dataset: Dataset, axes: plt.Axes) -> Iterator[list[object]]:
    methods: dict[str, Callable[[Image], Click]] = {
        "Scenebrush": lambda image: ours(segment(image, classes=dataset.classes), unknown=0),
        "disc": lambda image: force_disc(np.zeros(image.shape[:2], np.uint8)),
        "GrabCut": grabcut_clicks,
    }
    means = {}
    for name, method in methods.items():
        clock = Clock()
        curves = np.array(
            [
                curve(np.zeros_like(truth), method(image), truth, OBJECT_CLICKS, object_iou, clock)
                for image, truth in pairs(dataset)
            ]
        )
        means[name] = 100 * curves.mean(axis=0)
        yield [name, clicks_needed(curves), clock]
    draw(axes, "GrabCut photos, no model: IoU (%)", means)


def from_strokes(dataset: Dataset) -> Iterator[list[object]]:
    def painted(image: Image, strokes: Mask) -> Mask:
        segmentation = segment(image, classes=dataset.classes)
        segmentation.paint(strokes)
        return segmentation.labels

    for name, method in (("Scenebrush", painted), ("GrabCut", grabcut)):
        clock, ious = Clock(), {"strokes-sparse": [], "strokes-dense": []}
        for photo, (image, truth) in zip(dataset.photos, pairs(dataset), strict=True):
            for kind, found in ious.items():
                strokes = read_mask(dataset.root / kind / f"{photo.stem}.png", dataset.classes)
                found.append(object_iou(clock.time(method, image, strokes), truth))
        yield [name, *(f"{np.mean(found):.3f}" for found in ious.values()), clock]


def draw(axes: plt.Axes, title: str, curves: dict[str, Iterable[float]]) -> None:
    for name, values in curves.items():
        axes.plot(values, marker=".", label=name)
    axes.set(title=title, xlabel="clicks")
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.grid(alpha=0.3)
    axes.legend()


def main() -> None:
    data = data_folder(__doc__)
    figure, axes = plt.subplots(1, 3, figsize=(12, 3.6), layout="constrained")
    table(
        ["Data", "No click", "1", "3", "5", "10", "Disc, 10", "Clicks to match it", "A click"],
        (
            with_model(
                f"{name} val", Dataset.open(data / folder / "train"), Dataset.open(data / folder / "val"), own
            )
            for name, folder, own in (("MSRC", "msrc21", axes[0]), ("CamVid", "camvid", axes[1]))
        ),
    )
    objects = Dataset.open(data / "grabcut")
    table(["No model", "Clicks to 90% IoU", "A click"], without_model(objects, axes[2]))
    table(["No model", "IoU, sparse strokes", "IoU, dense strokes", "A photo"], from_strokes(objects))
    figure.savefig("clicks.png", dpi=80)


if __name__ == "__main__":
    main()
