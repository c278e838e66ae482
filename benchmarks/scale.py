"""Time and memory at the ends of the range: one small photo, 24 megapixels, and ten times MSRC's photos."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import PIL.Image

from harness import Run, data_folder, link, run_python, run_scenebrush, table
from scenebrush import Dataset

IN_PYTHON = """
import sys, time, scenebrush
model, image = scenebrush.Model.load(sys.argv[1]), scenebrush.read_image(sys.argv[2])
model.label(image[:500, :500])
start = time.perf_counter()
segmentation = scenebrush.segment(image, model)
middle = time.perf_counter()
segmentation.click(3000, 1000, (segmentation.labels[1000, 3000] + 1) % len(model.classes))
print(f"`segment` {middle - start:.2f} s, then a click {time.perf_counter() - middle:.2f} s")
"""


def tenfold(dataset: Dataset, folder: Path) -> None:
    link(dataset.root / "classes.txt", folder / "classes.txt")
    for copy in range(10):
        for photo in dataset.photos:
            link(photo, folder / f"images/{copy}/{photo.name}")
            link(dataset.mask_path(photo), folder / f"masks/{copy}/{photo.stem}.png")


def runs(data: Path, scratch: Path) -> Iterator[tuple[str, Run, str]]:
    training, model, large = Dataset.open(data / "msrc21/train"), scratch / "model", scratch / "large.jpg"
    tenfold(training, scratch / "tenfold")
    for name, folder in (("2,760 photos", scratch / "tenfold"), ("276 photos", training.root)):
        run = run_scenebrush("train", folder, "-o", model)
        figures = json.loads(run_scenebrush("evaluate", model, data / "msrc21/val", "--json").output)
        yield f"`train`, {name}", run, f"{100 * figures['global_accuracy']:.1f}% on `val`"
    PIL.Image.open(next((data / "camvid/val/images").iterdir())).resize((6000, 4000)).save(large, quality=92)
    inputs = {
        "one small photo": training.photos[0],
        "276 photos": training.root,
        "2,760 photos": scratch / "tenfold",
    }
    for name, source in (inputs | {"24 megapixels": large}).items():
        yield f"`predict`, {name}", run_scenebrush("predict", model, source, "-o", scratch / name), ""
    run = run_python("-c", IN_PYTHON, model, large)
    yield "Python, 24 megapixels", run, run.output


def main() -> None:
    data = data_folder(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        table(
            ["Job", "Whole process", "Peak memory", "Note"],
            (
                [name, f"{run.seconds:.1f} s", f"{run.gigabytes:.2f} GB", note]
                for name, run, note in runs(data, Path(scratch))
            ),
        )


if __name__ == "__main__":
    main()
