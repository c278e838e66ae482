"""Renaming, recolouring, merging and deleting classes across a project, and taking that back."""

import secrets
import shutil
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from scenebrush.datasets import ClassList
from scenebrush.datasets.folders import content_digest
from scenebrush.datasets.mask_record import read_header
from scenebrush.datasets.mask_writing import suits
from scenebrush.datasets.masks import white_class
from scenebrush.datasets.stored_classes import StrayMasks
from scenebrush.progress import Progress, counted, silent
from scenebrush.projects.project import Project
from scenebrush.projects.records import ClassChange, Kind
from scenebrush.projects.rewriting import Rewriter


def change_classes(
    project: Project,
    classes: ClassList,
    *,
    merged: Mapping[int, int] | None = None,
    kinds: Mapping[str, Kind | None] | None = None,
    progress: Progress = silent,
) -> ClassChange:
    """Give a locked project these classes, which match its own by key. It happens wholly or not at all.

    Pixels of a class that is missing become unlabelled, unless `merged` gives another old id for them.
    `kinds` sets the kind of some classes, by key.
    """
    old = project.classes
    heirs = {old[source].key: old[target].key for source, target in (merged or {}).items()}
    return _apply(project, project.keyed(classes), {**project.kinds, **(kinds or {})}, heirs, None, progress)


def revert(project: Project, change: ClassChange, progress: Progress = silent) -> ClassChange:
    """Take back a change, and keep what was labelled since and what was done to other classes.

    Reverting the result makes it again.
    """
    now, after = ({each.key: each for each in classes} for classes in (project.classes, change.after))
    listed = {each.key for each in (*change.before, *change.after)}
    restored = [now.get(each.key) if after.get(each.key) == each else each for each in change.before]
    classes = ClassList(
        [*filter(None, restored), *(each for each in project.classes if each.key not in listed)]
    )
    altered = {key for key in listed if change.kinds_before.get(key) != change.kinds_after.get(key)}
    kinds = {**project.kinds, **{key: change.kinds_before.get(key) for key in altered}}
    return _apply(project, classes, kinds, change.heirs, change, progress)


def rewrite_all(project: Project, progress: Progress = silent) -> None:
    """Write every mask and work file of a locked project in today's ids."""
    _apply(project, project.classes, project.kinds, {}, None, progress, rewrites=True)


def lasting_changes(project: Project) -> list[ClassChange]:
    """The deletions and merges that can still be reverted, the latest last. They outlast the window."""
    return list(project.settings.class_changes)


def forget_changes(project: Project) -> None:
    """Free the space that reverting needs, except for the `lasting_changes`."""
    lasting = {change.originals for change in lasting_changes(project)}
    for folder in project.store.glob("undo/*"):
        if folder.name not in lasting:
            shutil.rmtree(folder, ignore_errors=True)


def rewrites_files(project: Project, classes: ClassList) -> bool:
    """Whether masks and work files must be written again for these classes."""
    old = project.classes
    # Masks hold the colours too: as their palette, or as their pixels if another tool wrote them.
    if [(each.key, each.colour) for each in classes[: len(old)]] != [(each.key, each.colour) for each in old]:
        return True
    # A mask that still has a class's old name would go to the class that now takes that name.
    names = {each.name: each.key for each in old} | project.settings.former_names
    if any(names.get(each.name, each.key) != each.key for each in classes):
        return True
    loses_white = white_class(classes) != white_class(old) or not suits("binary", classes)
    return loses_white and suits("binary", old) and project.dataset.style == "binary"


def _apply(
    project: Project,
    classes: ClassList,
    kinds: Mapping[str, Kind | None],
    heirs: dict[str, str],
    reverted: ClassChange | None,
    progress: Progress,
    rewrites: bool = False,
) -> ClassChange:
    keys = {each.key for each in classes}
    change = ClassChange(
        before=tuple(project.classes),
        after=tuple(classes),
        kinds_before=project.kinds,
        kinds_after={key: kind for key, kind in kinds.items() if kind and key in keys},
        heirs=heirs,
        originals=secrets.token_hex(4),
        restores=bool(reverted and reverted.loses_a_class),
    )
    rewrites = rewrites or rewrites_files(project, classes) or change.restores
    renamed = {each.name: each.key for each in project.classes if each.name not in classes.names}
    lasting = [each for each in lasting_changes(project) if each != reverted]
    if change.loses_a_class and (not reverted or reverted.restores):  # and not by undoing an addition
        lasting.append(change)
    with project.changing_classes(
        classes,
        change.kinds_after,
        rewrites,
        merged={key: heir for key, heir in (project.merged | heirs).items() if key not in keys},
        former_names={} if rewrites else project.settings.former_names | renamed,
        class_changes=lasting,
        stray_masks=_stray_masks(project, heirs) if rewrites else project.settings.stray_masks,
    ) as draft:
        jobs = list(Rewriter(project, change, reverted, draft).jobs()) if rewrites else []
        for job in counted(jobs, "Rewriting labels", len(jobs), progress):
            job()
    return change


def _stray_masks(project: Project, heirs: dict[str, str]) -> tuple[StrayMasks, ...]:
    """What the masks that are not rewritten will mean if their photos come back."""
    dataset, known = project.dataset, project.settings.stray_masks
    foreign = (path for path in dataset.stray_masks() if read_header(path).owner is None)
    digests = frozenset(map(content_digest, foreign))
    new = digests.difference(*(each.digests for each in known))
    groups = [*known, StrayMasks(classes=tuple(dataset.older_ids.classes or project.classes), digests=new)]
    return tuple(
        StrayMasks(
            classes=tuple(replace(each, key=heirs.get(each.key, each.key)) for each in group.classes),
            digests=group.digests & digests,
        )
        for group in groups
        if group.digests & digests
    )


def edited(classes: ClassList, label: int, **fields: Any) -> ClassList:
    """The list with another `name` or `colour` for one class."""
    return ClassList(replace(each, **fields) if id_ == label else each for id_, each in enumerate(classes))


def without(classes: ClassList, label: int) -> ClassList:
    return ClassList(each for id_, each in enumerate(classes) if id_ != label)
