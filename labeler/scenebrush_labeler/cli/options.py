"""Arguments and options that several commands take."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import scenebrush
from scenebrush.errors import ScenebrushError


def _use_threads(jobs: int | None) -> None:
    if jobs:
        scenebrush.set_threads(jobs)


Jobs = Annotated[
    int | None, typer.Option(min=1, metavar="N", callback=_use_threads, help="Threads. Default: one a core.")
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Work on the Dask cluster there, such as tcp://10.0.0.5:8786."),
]
ModelPath = Annotated[
    Path, typer.Argument(metavar="MODEL", help='A model file, or built in: "starter", "starter-pretrained".')
]


def load_model(path: Path) -> "scenebrush.Model":
    from scenebrush.images import PHOTO_SUFFIXES

    if str(path) in ("starter", "starter-pretrained") and not path.is_file():
        from scenebrush_labeler.locations import RESOURCES

        return scenebrush.Model.load(RESOURCES / f"{path}.model")
    if path.is_dir() or path.suffix.lower() in PHOTO_SUFFIXES:
        raise ScenebrushError(f"{path} is not a model. The model comes first, before the photos.")
    return scenebrush.Model.load(path)


def open_dataset(path: Path) -> "scenebrush.Dataset":
    project = scenebrush.Project.open(path)
    dataset = project.dataset
    if not project.store.exists():  # Its class keys are random until stored, so keep them out of models.
        dataset = replace(
            dataset, classes=scenebrush.ClassList(replace(each, key="") for each in dataset.classes)
        )
    if path.is_dir() and (strays := dataset.stray_masks()):
        more = f", and {len(strays) - 1} more" * (len(strays) > 1)
        typer.echo(f"Not used, as no photo has its name: {strays[0]}{more}.", err=True)
    return dataset


def check_output(path: Path, signature: bytes, kind: str) -> None:
    """Fail before long work, not after it, and replace only an earlier file of the same kind."""
    if path.is_dir():
        raise ScenebrushError(f"{path} is a folder. Give a file name for the {kind}.")
    folder = next(above for above in path.absolute().parents if above.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise ScenebrushError(f"Cannot write {path}: {folder} is not a writable folder.")
    if path.is_file() and os.access(path, os.R_OK):
        with path.open("rb") as file:
            head = file.read(200)
        if head and signature not in head:
            raise ScenebrushError(f"{path} is not a {kind}, and would be replaced. Choose another name.")
