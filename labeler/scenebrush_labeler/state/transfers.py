"""Labels and models going into and out of the open project."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scenebrush.datasets.stored_classes import STORE
from scenebrush.errors import ScenebrushError
from scenebrush.projects import Project
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.workers.assistant import Assistant
from scenebrush_labeler.workers.trainer import Trainer

if TYPE_CHECKING:
    from scenebrush.formats import Report


def import_labels(session: Session, source: Path, destination: Path, **options: Any) -> Report | None:
    """If `destination` is the open project, that must be opened again afterwards, whatever the outcome."""
    other = None
    if session.project and session.project.source == destination.resolve():
        if not (session.lock() and session.put_away()):
            return None
    elif (destination / STORE).is_dir():
        try:
            other = Project.open(destination)
            other.lock()
        except ScenebrushError as error:
            session.tell_error(error)
            return None
    job = (Assistant.import_labels, source, destination, options)
    report = session.chore.in_worker("Importing", session.workers.assistant, *job)
    if other:
        other.unlock()
    return report


def export_labels(session: Session, folder: Path, predict: bool, **options: Any) -> Report | None:
    project = session.project
    if not (project and session.finish()):
        return None
    job = (
        Assistant.export_labels,
        session.files if predict else replace(session.files, model=None),
        folder,
        options,
    )
    return session.chore.in_worker("Exporting", session.workers.assistant, *job)


def save_model(session: Session, path: Path) -> None:
    job = (Assistant.save_model, session.learning.model, path)
    if session.chore.in_worker("Saving the model", session.workers.assistant, *job):
        session.remark.emit(f"Saved the model as {path}.")


def load_model(session: Session, path: Path) -> None:
    """Live learning then adds to it. A project that has none of its classes gains them."""
    project, worker = session.project, session.workers.assistant
    classes = session.chore.in_worker("Reading the model", worker, Assistant.classes_of, path)
    if not (project and classes and session.lock()):
        return
    if project.classes.ids_of(classes).min() >= len(project.classes) and not session.class_editor.add_all(
        classes
    ):
        return
    session.learning.cancel()  # the trainer then has no older model left to write over this one
    job = (Trainer.install, path, project.store)
    if session.chore.in_worker("Loading the model", session.workers.trainer, *job):
        session.learning.model_loaded()
        session.remark.emit(f"Loaded {path.name}.")
