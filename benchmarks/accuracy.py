"""Accuracy, training time and labelling time of each preset, beside the Forest baseline."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import scenebrush
from baselines import Forest
from harness import data_folder, judge, run_scenebrush, scores, table
from scenebrush import Dataset, Model
from scenebrush_labeler.locations import SAMPLES, STARTER_MODEL

TITLES = ["Method", "Global / class average / mIoU", "Training", "Peak memory", "Labelling a photo"]


def rows(train: Path, test: Path, presets: list[str], model: Path) -> Iterator[list[str]]:
    start = time.perf_counter()
    forest = Forest(Dataset.open(train))
    forest_training = time.perf_counter() - start
    confusion, forest_labelling = judge(forest.label, Dataset.open(test))
    yield ["Forest", scores(confusion), f"{forest_training:.1f} s", "", f"{1000 * forest_labelling:.0f} ms"]
    for preset in presets:
        run = run_scenebrush("train", train, "-o", model, "--preset", *preset.split())
        confusion, labelling = judge(Model.load(model).label, Dataset.open(test))
        yield [
            f"`{preset}`",
            scores(confusion),
            f"{run.seconds:.1f} s ({run.seconds / forest_training:.2f}x)",
            f"{run.gigabytes:.2f} GB",
            f"{1000 * labelling:.0f} ms ({labelling / forest_labelling:.2f}x)",
        ]


def main() -> None:
    data = data_folder(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "model")
        for preset in ("quick", "paper"):  # fills numba's cache
            run_scenebrush("train", SAMPLES, "-o", model, "--preset", preset)
        print("MSRC-21, train to test")
        presets = ["paper", "paper --separable", "quick", "quick --separable", "default"]
        table(TITLES, rows(data / "msrc21/train", data / "msrc21/test", presets, model))
        print("\nCamVid, train to val")
        table(TITLES, rows(data / "camvid/train", data / "camvid/val", ["quick", "default"], model))
        evaluation = scenebrush.evaluate(Model.load(model), Dataset.open(data / "camvid/val"))
        table(["CamVid class, `default`", "Pixels", "Accuracy", "IoU"], evaluation.class_rows())
    starter = scenebrush.evaluate(Model.load(STARTER_MODEL), Dataset.open(data / "msrc21/test"))
    print(f"\nStarter model, sky IoU on MSRC test: {starter.figures()['classes']['sky']['iou']:.3f}")


if __name__ == "__main__":
    main()
