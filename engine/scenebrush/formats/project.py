"""A colleague's project: its masks, and also its work in progress, edits, tags and flags."""

from functools import partial
from pathlib import Path

from scenebrush.datasets.stored_classes import STORE
from scenebrush.formats.source import Contents, Item, Labels, Source
from scenebrush.images import image_size
from scenebrush.projects import Project, with_present_classes


def is_project(source: Source) -> bool:
    return source.path.is_dir() and (source.root / STORE / "project.json").exists()


def read_project(source: Source) -> Contents | None:
    """None unless the source is a project with its photos, and the user has not said how else to read it."""
    if not is_project(source) or source.images or source.legend or source.root == source.destination:
        return None
    project = Project.open(source.root)
    dataset, masks, work = project.dataset, project.dataset.matches(), project.work_matches()
    if changed := [dataset.name_of(photo) for photo in masks.changed]:
        source.report.note("Photos that have changed since they were labelled were left out", *changed)
    marked, labelled = {*project.tags, *project.flagged}, {*masks.files, *work.files}
    photos = [photo for photo in dataset.photos if photo in labelled or dataset.name_of(photo) in marked]
    items = [Item(str(photo), [], partial(_labels, project), photo=photo) for photo in photos]
    return Contents(project.classes, items, list(dataset.photos), project=project) if dataset.photos else None


def _labels(project: Project, photo: Path) -> Labels:
    work = project.load(photo, image_size(photo))
    work.recipe = work.recipe and with_present_classes(work.recipe, project)
    return Labels.of(work.truth(), work if project.has_work(photo) else None)
