"""What the benchmarks share: the data folder, timed commands, scoring and tables."""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from scenebrush import Dataset, read_image
from scenebrush.arrays import Image, Mask
from scenebrush.evaluation.metrics import Confusion


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    """Peak resident memory."""
    output: str


def data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="holds msrc21/, camvid/ and grabcut/")
    return parser.parse_args().data


def run_python(*arguments: object) -> Run:
    """In a fresh process, start-up included. It is started by a small one, whose memory it inherits."""
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-S", "-c", measure, sys.executable, *map(str, arguments)],
        capture_output=True,
        text=True,
    )
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(done.stderr)
    output, _, peak = done.stdout.rstrip().rpartition("\n")
    return Run(seconds, int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e9, output)


def run_scenebrush(*arguments: object) -> Run:
    return run_python("-m", "scenebrush_labeler", *arguments)


def pairs(dataset: Dataset) -> list[tuple[Image, Mask]]:
    """Each photo that has any labelled pixel, with its truth."""
    read = [(read_image(photo), dataset.read_mask(photo)) for photo in dataset.labelled()]
    return [(image, truth) for image, truth in read if truth.min() < 255]


def judge(label: Callable[[Image], Mask], dataset: Dataset) -> tuple[Confusion, float]:
    """Label the photos one after another. Returns the confusion and the mean seconds a photo."""
    photos, classes = pairs(dataset), len(dataset.classes)
    label(photos[0][0])
    confusion, seconds = Confusion.empty(classes), 0.0
    for image, truth in photos:
        start = time.perf_counter()
        labels = label(image)
        seconds += time.perf_counter() - start
        confusion += Confusion.between(truth, labels, classes)
    return confusion, seconds / len(photos)


def scores(confusion: Confusion) -> str:
    """Global accuracy / class average / mean IoU."""
    return " / ".join(
        f"{100 * share:.1f}" for share in (confusion.accuracy, confusion.class_average, confusion.mean_iou)
    )


def table(titles: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, each row as soon as it is measured."""
    print(f"\n| {' | '.join(map(str, titles))} |\n{'|---' * len(titles)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def link(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.symlink_to(source.resolve())
