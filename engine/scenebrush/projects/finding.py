"""Finding the projects that a photo belongs to."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from scenebrush.projects.homes import away_home, home_of_photo
from scenebrush.projects.project import Project

Place = tuple[Project, Path]
"""A project, and a photo's path as that project lists it."""


class ProjectFinder:
    """Opens each project once. With a `project`, every photo is taken to be one of its own."""

    def __init__(self, project: Project | None = None) -> None:
        self._project, self._open = project, cache(Project.open)

    def places(self, photo: Path) -> list[Place]:
        if self._project:
            return [(self._project, photo)]
        return [(self._open(source), place) for source, place in sources_of(photo.absolute())]


def sources_of(photo: Path) -> Iterator[tuple[Path, Path]]:
    """What the window may have opened to work on a photo, the photo itself and the nearest folder first.

    Work on a read-only folder or a single photo is in the user's data, and leaves no trace beside it.
    """
    if home_of_photo(photo.resolve()).exists():
        yield photo, photo.resolve()
    for folder in photo.parents:
        if (folder / "classes.txt").is_file() or away_home(folder.resolve()).exists():
            yield folder, folder.resolve() / photo.relative_to(folder)
