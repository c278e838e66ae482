"""Feed damaged files to our readers, under a cap on memory and processor time, and print what goes wrong.

A file must work, or get a ScenebrushError that names it. Linux only. For a long run:

    python tests/fuzz/fuzz.py --rounds 3000 --seed 1
"""

import argparse
import faulthandler
import random
import resource
import shutil
import signal
import sys
import traceback
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import PIL.Image
from damage import damaged
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag

import scenebrush
from scenebrush import Dataset, Model, Photo, Project, Recipe, ScenebrushError
from scenebrush.context import SearchModel, Tagger, read_points
from scenebrush.edits import ExportOptions, Renderer, export
from scenebrush.formats import FORMATS
from scenebrush.images.xmp import exported_xmp

STORED = Path(__file__).parents[1] / "stored/format-1"
DATASET = Dataset.open(STORED / "project")
IMAGE, LABELS = scenebrush.read_image(DATASET.photos[0]), np.load(STORED / "expected.npz")["a"]
SPARE_BYTES = 1 << 30
SECONDS_A_FILE = 10


def use_model(path):
    model = Model.load(path)
    assert model.label(IMAGE).max() < len(model.classes)


def use_tagger(path):
    tagger = Tagger.load(path)
    assert np.isfinite(tagger.chances([tagger.describer.describe(IMAGE)])).all()


def use_search(path):
    assert np.isfinite(SearchModel.load(path).search(IMAGE).chances).all()


def use_recipe(path):
    edits = [edit for edit in Recipe.load(path).edits if edit.effect != "erase"]  # An erasure is slow.
    Renderer(Photo(IMAGE), LABELS, DATASET.classes).render(Recipe(edits=edits))


def use_project(path):
    project = Project.open(path)
    project.reviews()
    for photo in project.dataset.photos:
        project.load(photo, LABELS.shape)


def use_photo(path):
    photo = scenebrush.read_photo(path)
    renderer = Renderer(photo, np.zeros(photo.pixels.shape[:2], np.uint8), DATASET.classes)
    with TemporaryDirectory() as folder:
        for name in ("a.png", "a.tif"):
            export(renderer, Recipe(), Path(folder, name), options=ExportOptions(keep_location=True))


def write_photo_with_metadata(path):
    exif = PIL.Image.Exif()
    exif.update({Tag.Orientation: 6, Tag.Artist: "Zoë".encode(), Tag.XResolution: 72.0, Tag.Rating: 3})
    exif[IFD.Exif] = {Tag.FNumber: 2.8, Tag.ExposureBiasValue: -0.5, Tag.UserComment: b"abcdefgh"}
    exif[IFD.GPSInfo] = {1: "N", 2: (48.0, 51.0, 22.0)}
    xmp = exported_xmp(None, {116: ["Zoë"]}, location=False)
    PIL.Image.new("RGB", (4, 2)).save(path, exif=exif.tobytes(), xmp=xmp)
    return path


def use_import(path):
    """What an import leaves is a dataset that opens."""
    with TemporaryDirectory() as folder:
        report = scenebrush.import_labels(path, folder)
        try:
            dataset = Dataset.open(folder)
            assert len([dataset.read_mask(photo) for photo in dataset.labelled()]) == report.photos
        except ScenebrushError as error:
            raise AssertionError(error) from error
    if report.problems:
        raise ScenebrushError(report.problems[0])


def samples(folder):
    """For each reader: what uses it, and a good file or folder."""
    stored = shutil.copytree(STORED, folder / "stored", ignore=shutil.ignore_patterns("trained.model"))
    model = shutil.move(stored / "project/.scenebrush/current.model", folder)
    (folder / "points.csv").write_text("file,x,y\na.png,3,4.5\nsub/b.png,7,8\n")
    for name in FORMATS:
        scenebrush.export_labels(DATASET, folder / name, name)
    shapes = shutil.copytree(Path(__file__).with_name("shapes"), folder / "shapes")
    shutil.copy(DATASET.photos[0], shapes / "coco")
    return {
        "model": (use_model, Path(model)),
        "paper-model": (use_model, stored / "paper.model"),
        "tagger": (use_tagger, stored / "places.tagger"),
        "search": (use_search, stored / "ball.search"),
        "recipe": (use_recipe, stored / "recipe.json"),
        "points": (partial(read_points, dataset=DATASET), folder / "points.csv"),
        "jpeg": (use_photo, write_photo_with_metadata(folder / "a.jpg")),
        "tiff": (use_photo, write_photo_with_metadata(folder / "a.tif")),
        "project": (use_project, stored / "project"),
        "coco-polygons": (use_import, shapes / "coco"),
        "labelme-shapes": (use_import, shapes / "labelme"),
    } | {name: (use_import, folder / name) for name in FORMATS}


def fault_of(use, path):
    """What is wrong with the way that `use` takes the file, or None."""
    signal.setitimer(signal.ITIMER_PROF, SECONDS_A_FILE)
    try:
        use(path)
    except ScenebrushError as error:
        if str(path.parent) not in str(error) and path.name not in str(error):
            return f"The message names no file: {str(error)[:200]!a}"
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = [frame for frame in frames if "scenebrush" in frame.filename or frame.filename == __file__][-1]
        return f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}: {str(error)[:200]!a}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def fuzz(name, use, path, rounds, seed):
    files = [path] if path.is_file() else sorted(filter(Path.is_file, path.rglob("*")))
    weights = [1 if file.suffix in (".png", ".jpg") else 6 for file in files]
    for number in range(rounds):
        rng = random.Random(f"{name} {seed} {number}")
        (file,) = rng.choices(files, weights)
        good = file.read_bytes()
        file.write_bytes(damaged(good, rng))
        if fault := fault_of(use, path):
            yield f"{name}, round {number}, {file.name}: {fault}"
        file.write_bytes(good)


def too_slow(*_):
    raise AssertionError("It takes too long.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", help="Default: all.")
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments, faults = parser.parse_args(), 0
    faulthandler.enable()
    signal.signal(signal.SIGPROF, too_slow)
    scenebrush.set_threads(1)
    with TemporaryDirectory() as folder:
        readers = samples(Path(folder))
        readers = {name: readers[name] for name in arguments.readers or readers}
        for use, path in readers.values():
            use(path)  # Good files must work, and libraries load before the cap.
        warnings.simplefilter("error", RuntimeWarning)
        cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + SPARE_BYTES
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        for name, (use, path) in readers.items():
            for fault in fuzz(name, use, path, arguments.rounds, arguments.seed):
                print(fault, flush=True)
                faults += 1
    print(f"{faults} faults in {len(readers) * arguments.rounds} files")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
