"""Arguments and options that several commands take."""

import os
from contextlib import suppress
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


def window_starter() -> "scenebrush.Model":
    """The starter model that the window would use: the pretrained one, if that is switched on there."""
    from configparser import ConfigParser, Error

    from scenebrush.pretrained.networks import chosen_folder, use_folder
    from scenebrush_labeler.locations import STARTER_MODEL, preferences_file
    from scenebrush_labeler.workers.model_file import ModelFile, pretrained_starter, read

    preferences = ConfigParser(interpolation=None, strict=False)
    with suppress(Error, ValueError):
        preferences.read(preferences_file(), encoding="utf-8")
    use_folder(chosen_folder() or preferences.get("General", "networks", fallback="").strip('"'))
    is_on = preferences.get("General", "pretrained", fallback="") == "on"
    return (pretrained_starter() if is_on else None) or read(ModelFile(STARTER_MODEL, 0))


def open_dataset(path: Path) -> "scenebrush.Dataset":
    project = scenebrush.Project.open(path)
    dataset = project.dataset
    if not project.has_store:  # Its class keys are random until stored, so keep them out of models.
        dataset = replace(
            dataset, classes=scenebrush.ClassList(replace(each, key="") for each in dataset.classes)
        )
    for files, reason in (
        (dataset.stray_masks(), "it is no photo's mask"),
        (dataset.changed(), "it has changed since it was labelled"),
    ):
        if files and path.is_dir():
            more = f", and {len(files) - 1} more" * (len(files) > 1)
            typer.echo(f"Not used, as {reason}: {files[0]}{more}.", err=True)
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
