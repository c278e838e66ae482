"""Time and peak memory of export and import at two sizes, to show how they grow.

    python benchmarks/formats.py --data DATA [--photos 500 5000] [--formats coco yolo]

The photos and masks are links to those of DATA/msrc21/train, repeated. Each run has a process of its own.
"""

import argparse
import multiprocessing
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from tempfile import TemporaryDirectory

from scenebrush.datasets import Dataset
from scenebrush.formats import FORMATS, Report, export_labels, import_labels


def repeated(dataset: Dataset, photos: int, root: Path) -> None:
    dataset.classes.write(root / "classes.txt")
    (root / "images").mkdir()
    (root / "masks").mkdir()
    for number, photo in zip(range(photos), cycle(dataset.labelled())):
        (root / "images" / f"{number}{photo.suffix}").symlink_to(photo)
        (root / "masks" / f"{number}.png").symlink_to(dataset.mask_path(photo))


def export(folder: Path, format: str) -> Report:
    return export_labels(Dataset.open(folder / "dataset"), folder / "exported", format)


def import_(folder: Path, format: str) -> Report:
    return import_labels(folder / "exported", folder / "imported", format=format)


def measure(job: Callable[[Path, str], Report], folder: Path, format: str) -> str:
    start = time.perf_counter()
    report = job(folder, format)
    seconds = time.perf_counter() - start
    if report.problems:
        raise RuntimeError(report.summary())
    megabytes = getrusage(RUSAGE_SELF).ru_maxrss / 1024  # Linux counts it in kilobytes.
    return f"{1000 * seconds / report.photos:.1f} | {megabytes:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--photos", type=int, nargs="+", default=[500, 5000])
    parser.add_argument("--formats", nargs="+", choices=list(FORMATS), default=list(FORMATS))
    arguments = parser.parse_args()
    dataset = Dataset.open(arguments.data.resolve() / "msrc21/train")
    print("| Format | Photos | Export, ms a photo | Peak MB | Import, ms a photo | Peak MB |")
    print("|---|---|---|---|---|---|")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for photos in arguments.photos:
            with TemporaryDirectory() as name:
                folder = Path(name)
                repeated(dataset, photos, folder / "dataset")
                for format in arguments.formats:
                    cells = [pool.submit(measure, job, folder, format).result() for job in (export, import_)]
                    print(f"| {format} | {photos} | {' | '.join(cells)} |", flush=True)
                    shutil.rmtree(folder / "exported")
                    shutil.rmtree(folder / "imported")


if __name__ == "__main__":
    main()
