"""Where the labels of a photo to edit come from."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import scenebrush
from scenebrush.arrays import UNLABELLED, Mask, put
from scenebrush.datasets import MAX_CLASSES, ClassList, read_mask
from scenebrush.datasets.mask_file import MaskFile
from scenebrush.datasets.mask_record import read_header
from scenebrush.edits.kinds import Kinds
from scenebrush.edits.recipe import Target
from scenebrush.errors import ScenebrushError
from scenebrush.images import Photo
from scenebrush.models.starter import is_texton_starter, only_guesses
from scenebrush.projects import Project, Work
from scenebrush.projects.completing import completed
from scenebrush.projects.finding import ProjectFinder
from scenebrush.scaling import size_of

_PROJECT_MODELS = ("current.model", "trained.model")
_CANNOT_HIDE = (
    "Nothing is hidden by the starter model's guess, which misses most people. Label the photo and accept "
    "it, train a model, or use the pretrained networks."
)

LazyModel = Callable[[], "scenebrush.Model | None"]


class Labelled(NamedTuple):
    labels: Mask
    classes: ClassList
    kinds: Kinds | None = None
    origin: str = ""
    """Where the labels came from, in the user's words."""


Labeller = Callable[[Path, Photo], Labelled]


def by_model(
    model: scenebrush.Model, hidden: Sequence[Target] = (), origin: str = "the given model"
) -> Labeller:
    """The model must be fit to find the `hidden` targets."""
    if _only_guesses(model, model.classes, None, hidden):
        raise ScenebrushError(_CANNOT_HIDE)
    return lambda path, photo: Labelled(model.label(photo.image(), keep=False), model.classes, None, origin)


def by_mask(mask: Path, classes: ClassList | None = None) -> Labeller:
    """Without `classes`, those of the mask's dataset or the photo's are used; failing that, ids."""

    def label(path: Path, photo: Photo) -> Labelled:
        known = _classes_for(mask, path) if classes is None else classes
        return Labelled(read_mask(mask, known, size_of(photo.pixels)), known, None, "the given mask")

    return label


def by_own_labels(
    fallback: scenebrush.Model | None,
    hidden: Sequence[Target] = (),
    network: LazyModel = lambda: None,
    finder: ProjectFinder | None = None,
) -> Labeller:
    """The labels that the window shows for the photo; else its project's model; else `fallback`.

    Where `hidden` targets depend on them, an unfinished photo is predicted again by the first of those two
    models and `network` that does better than guess. What `network` finds is added to a texton model's finds.
    """
    projects, load_model, network = finder or ProjectFinder(), cache(scenebrush.Model.load), cache(network)

    def models(project: Project | None) -> Iterator[tuple[scenebrush.Model, str]]:
        if project and (stored := next(filter(Path.exists, map(project.stored, _PROJECT_MODELS)), None)):
            yield load_model(stored), "the project's model"
        if fallback:
            yield fallback, _title(fallback)
        if hidden and (best := network()):
            yield best, _title(best)

    def label(path: Path, photo: Photo) -> Labelled:
        places = [(project, place) for project, place in projects.places(path) if project.classes]
        works = [(project, project.load(place, size_of(photo.pixels))) for project, place in places]
        works.sort(key=lambda each: not _has_labels(each[1]))
        if works and (work := works[0][1]).evidence.finished:
            return Labelled(work.labels, works[0][0].classes, works[0][0].kinds, "your labels")
        for project, work in works:
            if not hidden and work.labels.min() != UNLABELLED and project.has_work(dict(places)[project]):
                return Labelled(work.labels, project.classes, project.kinds, "your labels")
            if not all(target.ids(project.classes, project.kinds) for target in hidden):
                continue
            for model, title in models(project):
                suits = model.knows(project.classes).any()
                if suits and not _only_guesses(model, project.classes, project.kinds, hidden):
                    labels = completed(project, model, photo.image(), work)
                    best = network() if hidden and model.features == "textons" else None
                    if best and _add_found(labels, best, photo, project, work, hidden):
                        title += f" and {_title(best)}"
                    return Labelled(labels, project.classes, project.kinds, title)
        for model, title in models(None):
            if not _only_guesses(model, model.classes, None, hidden):
                return by_model(model, hidden, title)(path, photo)
        if hidden and (fallback or works):
            raise ScenebrushError(f"{path} was not edited. {_CANNOT_HIDE}")
        raise ScenebrushError(f"{path} has no labels. Give a model or a mask.")

    return label


def _add_found(
    labels: Mask,
    model: scenebrush.Model,
    photo: Photo,
    project: Project,
    work: Work,
    hidden: Sequence[Target],
) -> bool:
    """Add what `model` finds of the `hidden` classes, if it knows any. The user's own labels stay."""
    known = model.knows(project.classes)
    ids = [id_ for target in hidden for id_ in target.ids(project.classes, project.kinds) if known[id_]]
    if ids:
        found = completed(project, model, photo.image(), work)
        put(labels, found, np.isin(found, ids))
    return bool(ids)


def _has_labels(work: Work) -> bool:
    return work.evidence.finished or work.labels.min() != UNLABELLED


def _only_guesses(
    model: scenebrush.Model, classes: ClassList, kinds: Kinds | None, hidden: Sequence[Target]
) -> bool:
    return bool(hidden) and only_guesses(
        model, classes, [id_ for each in hidden for id_ in each.ids(classes, kinds)]
    )


def _title(model: scenebrush.Model) -> str:
    if is_texton_starter(model):
        return "the starter model"
    return (
        "the pretrained starter model"
        if model.classes[0].key.startswith("starter/")
        else "the fallback model"
    )


def _classes_for(mask: Path, photo: Path) -> ClassList:
    if root := next(filter(_has_classes, (*mask.absolute().parents, *photo.absolute().parents)), None):
        return ClassList.read(root / "classes.txt")
    if recorded := read_header(mask).classes:
        return recorded
    binary = MaskFile.read(mask).black_and_white
    return ClassList.named(["background", "object"] if binary else map(str, range(MAX_CLASSES)))


def _has_classes(folder: Path) -> bool:
    return (folder / "classes.txt").is_file()
