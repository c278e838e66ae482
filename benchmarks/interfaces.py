"""Each job on a tiny and on a 100-megapixel photo: as a whole command, and from Python once imported."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import PIL.Image

import scenebrush
from harness import run_scenebrush, table
from scenebrush import Edit, Model, Recipe, context
from scenebrush.scaling import resize_mask
from scenebrush_labeler.locations import PRETRAINED_STARTER, SAMPLES, STARTER_MODEL

SIZES = {"tiny": (96, 64), "large": (12_240, 8160)}
SAMPLE = SAMPLES / "images/horses.jpg"


def make_dataset(folder: Path, size: tuple[int, int]) -> Path:
    samples, photo = scenebrush.Dataset.open(SAMPLES), folder / "images/photo.jpg"
    photo.parent.mkdir(parents=True)
    PIL.Image.open(SAMPLE).resize(size).save(photo, quality=92)
    samples.classes.write(folder / "classes.txt")
    scenebrush.Dataset.open(folder).write_mask(photo, resize_mask(samples.read_mask(SAMPLE), size[::-1]))
    return photo


def jobs(photo: Path, tagger: Path, out: Path) -> Iterator[tuple[str, list[object], Callable[[], object]]]:
    """A name, the command's arguments, and the same in Python."""
    dataset, model, picture = photo.parents[1], out / "model", out / "collage.jpg"

    def edit(effect: str, target: str) -> Callable[[], object]:
        return lambda: scenebrush.edit_photos(photo, out, Recipe(edits=[Edit(effect=effect, target=target)]))

    def predict(path: Path) -> Callable[[], object]:
        return lambda: scenebrush.predict(Model.load(path), photo, out)

    yield "Train", ["train", dataset, "-o", model], lambda: scenebrush.train(dataset)
    yield "Predict", ["predict", "starter", photo, "-o", out], predict(STARTER_MODEL)
    yield (
        "Predict, pretrained",
        ["predict", PRETRAINED_STARTER, photo, "-o", out],
        predict(PRETRAINED_STARTER),
    )
    yield (
        "Evaluate",
        ["evaluate", "starter", dataset],
        lambda: scenebrush.evaluate(Model.load(STARTER_MODEL), scenebrush.Dataset.open(dataset)),
    )
    yield (
        "Export to COCO",
        ["export", dataset, "-o", out, "--format", "coco"],
        lambda: scenebrush.export_labels(scenebrush.Dataset.open(dataset), out, "coco"),
    )
    yield "Darken the sky", ["edit", photo, "-o", out, "--apply", "gradient:sky"], edit("gradient", "sky")
    yield (
        "Blur the background",
        ["edit", photo, "-o", out, "--blur-except", "animal"],
        edit("blur_background", "animal"),
    )
    yield "Erase", ["edit", photo, "-o", out, "--erase", "animal"], edit("erase", "animal")
    both = [photo, SAMPLES / "images/cows.jpg"]
    yield "Collage of two", ["collage", *both, "-o", picture], lambda: scenebrush.collage(both).save(picture)
    yield (
        "Tag",
        ["context", "classify", tagger, photo],
        lambda: context.classify(context.Tagger.load(tagger), [photo]),
    )


def rows(scratch: Path) -> Iterator[list[str]]:
    for tag in ("cows", "grey-sea"):
        (scratch / "tags" / tag).mkdir(parents=True)
        shutil.copy(SAMPLES / f"images/{tag}.jpg", scratch / "tags" / tag)
    tagger, out = scratch / "tagger", scratch / "out"
    run_scenebrush("context", "train", scratch / "tags", "-o", tagger)
    sized = [jobs(make_dataset(scratch / name, size), tagger, out) for name, size in SIZES.items()]
    for tiny, large in zip(*sized, strict=True):
        tiny[2]()  # imports, and fills numba's cache
        row = [tiny[0]]
        for _, arguments, call in (tiny, large):
            shutil.rmtree(out, ignore_errors=True)
            run = run_scenebrush(*arguments)
            shutil.rmtree(out, ignore_errors=True)
            start = time.perf_counter()
            call()
            row += [f"{run.seconds:.1f} s", f"{time.perf_counter() - start:.2f} s"]
        shutil.rmtree(out, ignore_errors=True)
        yield [*row, f"{run.gigabytes:.1f} GB"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SCENEBRUSH_CACHE_MB"] = "0"
        titles = [
            "Job",
            "Tiny: command",
            "Tiny: Python",
            "100 MP: command",
            "100 MP: Python",
            "100 MP: peak memory",
        ]
        table(titles, rows(Path(folder)))
