"""Bringing a project's files in line with what was done to its folder meanwhile.

Scenebrush reads the files rightly without this. Other programs go by names and ids alone, and need it.
"""

import os
import shutil
from pathlib import Path

import numpy as np

from scenebrush.arrays import UNLABELLED
from scenebrush.atomic import remove_abandoned
from scenebrush.datasets.mask_record import read_header
from scenebrush.datasets.renumbering import keeps_ids
from scenebrush.images import image_size
from scenebrush.images.fingerprint import fingerprint_of
from scenebrush.projects.class_changes import change_classes, rewrite_all
from scenebrush.projects.homes import away_home, is_of, photo_homes
from scenebrush.projects.merging import merge, translate
from scenebrush.projects.project import Project
from scenebrush.projects.recipes import with_present_classes
from scenebrush.projects.work_file import read_summary
from scenebrush.stamps import stamp


def is_behind(project: Project) -> bool:
    """Whether `catch_up` has something to do."""
    masks, work = project.dataset.mask_files, project.work_files
    for files in (masks, work):
        if (matches := files.survey()).resaved or files.misplaced(matches):
            return True
    return _has_old_ids(project) or bool(edited_alone(project))


def catch_up(project: Project) -> None:
    """For a locked project: rename and renumber its files, and take in the work on its single photos."""
    for folder in (project.dataset.masks_folder, project.store):
        remove_abandoned(folder)
    for photo in {*project.work_files.survey().resaved, *project.dataset.mask_files.survey().resaved}:
        bind(project, photo)  # First, as only a file's name leads to a photo that was saved again.
    for files in (project.dataset.mask_files, project.work_files):
        files.tidy()
    for photo, home in edited_alone(project).items():
        _take_in(project, photo, home)
    if _has_old_ids(project):
        rewrite_all(project)


def unbound(project: Project) -> list[Path]:
    """The photos whose work, or whose mask if we wrote it, records no fingerprint."""
    masks, work = (files.survey().files for files in (project.dataset.mask_files, project.work_files))
    headers = {photo: read_header(path) for photo, path in masks.items()}
    photos = {photo for photo, each in headers.items() if each.owner and not each.record.photo}
    return sorted(photos.union(photo for photo, path in work.items() if not read_summary(path).photo))


def bind(project: Project, photo: Path) -> None:
    """Write the photo's files again with its present fingerprint, if we may. The mask keeps its date."""
    if not project.is_locked:
        return
    dataset, fingerprint = project.dataset, fingerprint_of(photo)
    path = dataset.mask_files.find(photo)
    dated = path and stamp(path)
    if project.work_files.find(photo):
        project.save(photo, project.load(photo, image_size(photo)))
    if path and dated and stamp(path):
        if read_header(path).owner and read_header(path).record.photo != fingerprint:
            dataset.write_to(path, photo, fingerprint, dataset.truth_in(path, image_size(photo)))
        os.utime(path, ns=(dated[0], dated[0]))
        project.changed_elsewhere(photo, image_size(photo))  # so that it is not taken for another's change


def edited_alone(project: Project) -> dict[Path, Path]:
    """The folder's photos that have work from being opened by themselves, each with the home of that.

    Edits stay apart from a photo that has other labels here, as they would no longer cover what they did.
    """
    homes = {} if project.source.is_file() else photo_homes()
    records = {home: record for home, record in homes.items() if record}
    sizes = {record.fingerprint.file_size for record in records.values()}
    names = {home.name.rpartition("-")[0] for home in homes}
    found = {}
    for photo in project.dataset.photos if homes else ():
        if photo.name[:40] in names or (sizes and (stamp(photo) or (0, -1))[1] in sizes):
            unrecorded = [home] if (home := away_home(photo)) in homes and home not in records else []
            for home in [home for home, record in records.items() if is_of(record, photo)] + unrecorded:
                has_edits = any(read_summary(path).has_recipe for path in home.rglob("*.work"))
                if not (has_edits and (project.has_work(photo) or project.dataset.find_mask(photo))):
                    found[photo] = home
    return found


def _has_old_ids(project: Project) -> bool:
    recorded = {
        id(each): each for path in project.dataset.mask_files.all() if (each := read_header(path).classes)
    }
    in_order = all(keeps_ids(classes, project.classes) for classes in recorded.values())
    return project.dataset.older_ids.classes is not None or not in_order


def _take_in(project: Project, photo: Path, home: Path) -> None:
    single, shape = Project.open(photo), image_size(photo)
    if single.home != home:
        return
    single.lock()
    try:
        theirs = single.load(photo, shape)
        theirs.recipe = theirs.recipe and with_present_classes(theirs.recipe, single)
        targets = [edit.target for edit in theirs.recipe.edits] if theirs.recipe else []
        used = sorted(theirs.used_ids().union(*(target.ids(single.classes) for target in targets)))
        classes = project.classes
        for id_ in np.compress(classes.ids_of(single.classes)[used] == UNLABELLED, used):
            classes = classes.added(single.classes[id_].name, key=single.classes[id_].key)
        change_classes(project, classes, kinds=single.kinds | project.kinds)
        translate(theirs, single.classes, project.classes, project.classes.ids_of(single.classes))
        ours = project.load(photo, shape)
        merge(ours, theirs)
        project.save(photo, ours)
    finally:
        single.unlock()
    shutil.move(home, project.store / "replaced" / home.name)
