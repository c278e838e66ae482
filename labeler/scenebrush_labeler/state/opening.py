"""Reading a project for the window."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scenebrush.errors import ScenebrushError
from scenebrush.projects import Project
from scenebrush_labeler.locations import starter_classes, videos_folder, with_starter_keys
from scenebrush_labeler.state.photo import OpenPhoto


def read_project(path: Path) -> Project:
    """Open a project for the window. A new one starts with the starter model's classes, as yet unsaved."""
    project = Project.open(path)
    if not project.dataset.photos:
        raise ScenebrushError(f"There are no photos in {path}. Open a folder that has some, or one photo.")
    if project.is_new:
        project.set_classes(starter_classes())
    elif not project.has_store and set(starter_classes().names) <= set(project.classes.names):
        project.set_classes(with_starter_keys(project.classes))
    if not project.has_store and project.source.parent == videos_folder().resolve():
        project.sequence = True
    return project


def first_index(project: Project, last_shown: Path | None) -> int:
    photos = project.dataset.photos
    return photos.index(last_shown) if last_shown in photos else 0


class HeadStart:
    """Reads a project and its first photo on a thread, while the window's code is still being loaded."""

    def __init__(self, path: Path, last_shown: Path, scratch: Path) -> None:
        def load() -> OpenPhoto:
            project = self.project.result()
            return OpenPhoto(project, project.dataset.photos[first_index(project, last_shown)], scratch)

        thread = ThreadPoolExecutor(1)
        self.project = thread.submit(read_project, path)
        self._photo = thread.submit(load)
        thread.shutdown(wait=False)

    def photo(self, project: Project, path: Path) -> OpenPhoto | None:
        """Wait for the photo, and give it if it is the one that is wanted."""
        photo = None if self._photo.exception() else self._photo.result()
        return photo if photo and photo.project is project and photo.path == path else None
