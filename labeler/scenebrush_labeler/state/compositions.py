"""Collages and syntheses from the open project's photos."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import PIL.Image

from scenebrush.arrays import Image
from scenebrush.atomic import atomic_write
from scenebrush.datasets import ClassList
from scenebrush.projects import Project, change_classes, data_folder, forget_changes
from scenebrush_labeler.state.session import Session
from scenebrush_labeler.workers.composer import Composer

T = TypeVar("T")
PAPER = (900, 600)


def compose(session: Session, title: str, method: Callable[..., T], *arguments: Any) -> T | None:
    """Run one of the `Composer`'s methods on the project as it is now."""
    if not session.finish():
        return None
    return session.chore.in_worker(title, session.workers.composer, method, session.files, *arguments)


def save_picture(session: Session, image: Image, path: Path) -> Path | None:
    job = (Composer.save, image, path, session.library.photos)
    return session.chore.in_worker("Saving", session.workers.composer, *job)


def sketch_of(project: Project) -> Project:
    """A project of one blank photo, with the same classes, whose labels are the sketch. It is kept."""
    folder = data_folder() / "sketches" / hashlib.sha256(bytes(project.source)).hexdigest()[:12]
    if not (folder / "sketch.png").exists():
        with atomic_write(folder / "sketch.png") as file:
            PIL.Image.new("RGB", PAPER, "white").save(file, "PNG")
    sketch = Project.open(folder)
    classes = ClassList(replace(each, key=f"sketch/{each.key}") for each in project.classes)  # so no starter
    sketch.lock()
    try:
        change_classes(sketch, classes)
        forget_changes(sketch)
    finally:
        sketch.unlock()
    return sketch
