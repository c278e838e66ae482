"""Edited photos and recipes going out of the open project, and recipes coming in."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from scenebrush.edits import Recipe
from scenebrush.errors import ScenebrushError
from scenebrush_labeler.state.previews import subject_of
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.workers.darkroom import Darkroom

if TYPE_CHECKING:
    from scenebrush.edits import EditReport, ExportOptions


def export_photo(session: Session, folder: Path, name: str, options: ExportOptions) -> list[Path] | None:
    """Corrections that are still spreading are waited for. A failure to save them does not stop it."""
    session.finish()
    photo, chore = session.photo, session.chore
    subject = photo and chore.on_thread("Exporting", session.previews.packer, lambda _: subject_of(photo))
    job = (Darkroom.export, subject, session.editing.recipe, folder, name, options)
    written = chore.in_worker("Exporting", session.workers.darkroom, *job) if subject else None
    if written:
        session.notice.emit(f"Saved {' and '.join(map(str, written))}.")
    return written


def edit_all(
    session: Session, folder: Path, options: ExportOptions
) -> tuple[EditReport, dict[Path, Path]] | None:
    if not session.finish():
        return None
    job = (Darkroom.edit_all, session.files, session.editing.recipe, folder, options)
    return session.chore.in_worker("Editing all photos", session.workers.darkroom, *job)


def save_recipe(session: Session, path: Path) -> None:
    try:
        session.editing.recipe.save(path)
        session.notice.emit(f"Saved the recipe as {path}.")
    except ScenebrushError as error:
        session.tell_error(error)


def load_recipe(session: Session, path: Path) -> None:
    """Its edits follow those that the photo has."""
    try:
        session.editing.extend(Recipe.load(path).edits)
        session.editing.set_on(True)
    except ScenebrushError as error:
        session.tell_error(error)
