"""A photo with the edits that its project holds. Whatever is made from a photo starts from this."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenebrush.arrays import Flags, Mask
from scenebrush.datasets import ClassList
from scenebrush.edits.recipe import Recipe
from scenebrush.edits.renderer import Renderer
from scenebrush.edits.scene import read_as_it_is
from scenebrush.errors import ScenebrushError
from scenebrush.images import Photo
from scenebrush.projects import with_present_classes
from scenebrush.projects.finding import Place, ProjectFinder
from scenebrush.projects.work_file import read_summary
from scenebrush.scaling import size_of
from scenebrush.stamps import Stamp, stamp


class EditedPhoto(NamedTuple):
    photo: Photo
    recipe: Recipe
    classes: ClassList
    labels: Mask
    """Once the erasures are done."""
    erased: Flags

    def relabel(self, labels: Mask, classes: ClassList) -> Mask:
        """Other `labels` of the original, with those of the filling where something was erased."""
        return (
            np.where(self.erased, classes.ids_of(self.classes)[self.labels], labels)
            if self.erased.any()
            else labels
        )


class EditedReader:
    """A `Renderer`'s `read_other`. The photos that are being edited, `within`, are read as they are."""

    def __init__(self, *within: Path) -> None:
        self._within, self._finder = tuple(path.resolve() for path in within), ProjectFinder()
        self._edited = lru_cache(1)(self._read)

    def __call__(self, path: Path) -> Photo:
        found = path.resolve() not in self._within and place_of_edits(self._finder, path)
        work = found and found[0].find_work(found[1])
        return self._edited(path, stamp(path), stamp(work)) if work else read_as_it_is(path)

    def _read(self, path: Path, *_: Stamp) -> Photo:
        photo = read_as_it_is(path)
        edited = with_stored_edits(ProjectFinder(), path, photo, self._within)
        return edited.photo if edited else photo


def place_of_edits(finder: ProjectFinder, path: Path) -> Place | None:
    """The project that has edits for the photo, if any has."""
    for project, place in finder.places(path):
        if (file := project.find_work(place)) and read_summary(file).has_recipe:
            return project, place
        set_aside = None if file else project.work_files.set_aside(place)
        if set_aside and (recipe := project.work_in(set_aside).recipe) and recipe.hidden:
            raise ScenebrushError(
                f"{path} was turned or replaced after something in it was hidden. Open it in the window."
            )
    return None


def with_stored_edits(
    finder: ProjectFinder, path: Path, photo: Photo, within: tuple[Path, ...] = ()
) -> EditedPhoto | None:
    """None if `photo`, which was read from `path`, has no edits. An unreadable recipe is an error.

    `within` are the photos whose edits take from this one.
    """
    found = place_of_edits(finder, path)
    if not found:
        return None
    project, place = found
    work = project.load(place, size_of(photo.pixels))
    recipe = with_present_classes(work.recipe or Recipe(), project)
    if not any(edit.is_active for edit in recipe.edits):
        return None
    renderer = Renderer(photo, work.labels, project.classes, project.kinds, EditedReader(*within, path))
    erased = np.zeros(work.shape, np.bool_)
    for index, edit in enumerate(recipe.edits):
        if edit.enabled and edit.effect == "erase":
            erased |= renderer.matte(recipe, index) > 0
    return EditedPhoto(
        renderer.render(recipe), recipe, project.classes, renderer.labels_after(recipe), erased
    )
