"""Where the labels of a photo to edit come from."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import scenebrush
from scenebrush.arrays import UNLABELLED, Mask
from scenebrush.datasets import MAX_CLASSES, ClassList, read_mask
from scenebrush.datasets.folders import photos_folder
from scenebrush.datasets.mask_file import MaskFile
from scenebrush.edits.kinds import Kinds
from scenebrush.errors import ScenebrushError
from scenebrush.images import Photo
from scenebrush.projects import Project, away_home, predictor
from scenebrush.scaling import size_of

_PROJECT_MODELS = ("current.model", "trained.model")


class Labelled(NamedTuple):
    labels: Mask
    classes: ClassList
    kinds: Kinds | None = None


Labeller = Callable[[Path, Photo], Labelled]


def by_model(model: scenebrush.Model) -> Labeller:
    return lambda path, photo: Labelled(model.label(photo.image(), keep=False), model.classes)


def by_mask(mask: Path, classes: ClassList | None = None) -> Labeller:
    """Without `classes`, those of the mask's dataset or the photo's are used; failing that, ids."""

    def label(path: Path, photo: Photo) -> Labelled:
        known = _classes_for(mask, path) if classes is None else classes
        return Labelled(read_mask(mask, known, size_of(photo.pixels)), known)

    return label


def by_own_labels(fallback: scenebrush.Model | None) -> Labeller:
    """The labels that the window shows for the photo; else its project's model; else `fallback`."""
    open_project, load_model = cache(Project.open), cache(scenebrush.Model.load)

    def label(path: Path, photo: Photo) -> Labelled:
        places = [(open_project(source), place) for source, place in _sources_of(path.absolute())]
        for project, place in places:
            if project.classes and (project.has_work(place) or project.dataset.mask_path(place).exists()):
                labels = project.load(place, size_of(photo.pixels)).labels
                if labels.min() != UNLABELLED:
                    return Labelled(labels, project.classes, project.kinds)
        for project, place in places:
            if stored := next(filter(Path.exists, map(project.stored, _PROJECT_MODELS)), None):
                return Labelled(predictor(project, load_model(stored))(place), project.classes, project.kinds)
        if fallback is None:
            raise ScenebrushError(f"{path} has no labels. Give a model or a mask.")
        return by_model(fallback)(path, photo)

    return label


def _sources_of(photo: Path) -> Iterator[tuple[Path, Path]]:
    """What the window may have opened to label a photo, nearest folder first, and the photo's path there.

    Work on a read-only folder or a single photo is in the user's data, and leaves no trace beside it.
    """
    dataset = _dataset_of(photo)
    for folder in photo.parents:
        is_kept_away = away_home(folder.resolve()).exists() and photo.is_relative_to(photos_folder(folder))
        if folder == dataset or is_kept_away:
            yield folder, folder.resolve() / photo.relative_to(folder)
    if away_home(photo.resolve()).exists():
        yield photo, photo.resolve()


def _classes_for(mask: Path, photo: Path) -> ClassList:
    if root := next(filter(_has_classes, mask.absolute().parents), None) or _dataset_of(photo):
        return ClassList.read(root / "classes.txt")
    binary = MaskFile.read(mask).black_and_white
    return ClassList.named(["background", "object"] if binary else map(str, range(MAX_CLASSES)))


def _has_classes(folder: Path) -> bool:
    return (folder / "classes.txt").is_file()


def _dataset_of(photo: Path) -> Path | None:
    roots = (folder for folder in photo.parents if _has_classes(folder))
    return next((root for root in roots if photo.is_relative_to(photos_folder(root))), None)
