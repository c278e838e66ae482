"""Renaming, recolouring, merging and deleting classes across a project, and taking that back."""

import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from scenebrush.arrays import UNLABELLED, Mask, put
from scenebrush.datasets import ClassList, read_mask, write_mask
from scenebrush.datasets.mask_file import values_in
from scenebrush.datasets.masks import looked_up, shared_coding
from scenebrush.evidence import Click
from scenebrush.progress import Progress, counted, silent
from scenebrush.projects.journal import STORE
from scenebrush.projects.project import Project
from scenebrush.projects.records import Kind
from scenebrush.projects.stamps import files_in
from scenebrush.projects.work import CLASS_LAYERS, Work, read_work, write_work

_IDS = np.arange(256, dtype=np.uint8)


@dataclass(frozen=True, eq=False)
class ClassChange:
    """A change that was made, with all that is needed to take it back."""

    before: ClassList
    kinds: dict[str, Kind]
    """As they were before."""
    after: ClassList
    forward: Mask
    backward: Mask
    """Tables of 256, from the ids before to those after, and back."""
    originals: Path
    """Copies of the files in which the change lost a distinction."""

    @property
    def lost(self) -> np.ndarray:
        """For each id before: whether it was merged or deleted."""
        return self.backward[self.forward] != _IDS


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
    classes = project.keyed(classes)
    forward, backward = classes.ids_of(project.classes), project.classes.ids_of(classes)
    for source, target in (merged or {}).items():
        forward[source] = forward[target]
    every = {**project.kinds, **(kinds or {})}
    chosen = {each.key: kind for each in classes if (kind := every.get(each.key))}
    return _apply(project, classes, chosen, forward, backward, None, progress)


def revert(project: Project, change: ClassChange, progress: Progress = silent) -> ClassChange:
    """Take back the latest change, and keep what was labelled since, and the classes added since.

    Reverting the result makes it again.
    """
    added = project.classes[len(change.after) :]
    now, then = (len(classes) + np.arange(len(added)) for classes in (change.after, change.before))
    classes = ClassList([*change.before, *added])
    forward, backward = change.backward.copy(), change.forward.copy()
    forward[now], backward[then] = then, now
    return _apply(project, classes, change.kinds, forward, backward, change, progress)


def forget_changes(project: Project) -> None:
    """Free the space that reverting needs."""
    shutil.rmtree(project.store / "undo", ignore_errors=True)


def _apply(
    project: Project,
    classes: ClassList,
    kinds: dict[str, Kind],
    forward: Mask,
    backward: Mask,
    reverted: ClassChange | None,
    progress: Progress,
) -> ClassChange:
    old = project.classes
    # Masks hold the colours too: as their palette, or as their pixels if another tool wrote them.
    same = [each.colour for each in classes[: len(old)]] == [each.colour for each in old]
    same = same and np.array_equal(forward[: len(old)], _IDS[: len(old)])
    rewrites = not same or bool(reverted and reverted.originals.exists())
    originals = project.store / "undo" / secrets.token_hex(4)
    change = ClassChange(old, dict(project.kinds), classes, forward, backward, originals)
    with project.changing_classes(classes, kinds, _merges(project, classes, forward)) as draft:
        jobs = list(_Rewriter(project, classes, change, reverted, draft).jobs()) if rewrites else []
        for job in counted(jobs, "Rewriting labels", len(jobs), progress):
            job()
    return change


def _merges(project: Project, classes: ClassList, forward: Mask) -> dict[str, str]:
    """`Project.merged` after the change."""
    merged = project.merged | {
        each.key: classes[heir].key
        for each, heir in zip(project.classes, forward, strict=False)
        if heir != UNLABELLED
    }
    keys = {each.key for each in classes}
    return {key: heir for key, heir in merged.items() if key not in keys}


@dataclass
class _Rewriter:
    """Writes every mask and work file to `draft` in the new ids. Names are relative to the project's home."""

    project: Project
    classes: ClassList
    change: ClassChange
    reverted: ClassChange | None
    draft: Path

    def jobs(self) -> Iterator[Callable[[], None]]:
        """Files whose photo has gone are done too, as it may come back."""
        project, dataset = self.project, self.project.dataset
        masks = files_in(dataset.masks_folder, ".png")
        owners = {project.own_mask(photo): photo for photo in dataset.labelled()}
        coding = cache(partial(shared_coding, masks, dataset.classes))
        for path in sorted({*masks, *owners}):
            name = path.relative_to(project.home)
            if photo := owners.get(path):
                yield partial(self._mask, name, partial(dataset.read_mask, photo), photo.name)
            else:
                yield partial(self._mask, name, partial(read_mask, path, dataset.classes, None, coding), "")
        works = {
            path.relative_to(root): path
            for root in (project.source, project.home)
            for path in files_in(root / STORE / "photos", ".work")
        }
        for name, path in works.items():
            yield partial(self._work, name, path)

    def _mask(self, name: Path, read: Callable[[], Mask | None], photo_name: str) -> None:
        mask = read()
        if mask is None:
            return
        if self.change.lost[values_in(mask)].any():
            write_mask(self.change.originals / name, mask, self.change.before)
        path = self._original(name)
        earlier = read_mask(path, self.classes, mask.shape) if path else None
        write_mask(self.draft / name, self._moved(mask, earlier), self.classes, photo_name=photo_name)

    def _work(self, name: Path, path: Path) -> None:
        work, lost = read_work(path, None, len(self.change.before)), self.change.lost
        layers, clicks = work.layers, work.evidence.clicks
        used = [each.label for each in clicks] + [
            id_ for each in CLASS_LAYERS for id_ in values_in(layers[each])
        ]
        if lost[used].any():
            write_work(self.change.originals / name, work)
        original = self._original(name)
        earlier = read_work(original, work.shape, len(self.classes)) if original else None
        for each in CLASS_LAYERS:
            layers[each][:] = self._moved(layers[each], earlier.layers[each] if earlier else None)
        work.evidence.clicks = self._moved_clicks(work, earlier)
        write_work(self.draft / name, work)

    def _original(self, name: Path) -> Path | None:
        path = self.reverted and self.reverted.originals / name
        return path if path and path.exists() else None

    def _moved(self, layer: Mask, earlier: Mask | None) -> Mask:
        """Pixels that are still as the reverted change left them get their earlier class back."""
        moved = looked_up(layer.copy(), self.change.forward)
        if self.reverted and earlier is not None:
            put(moved, earlier, looked_up(earlier.copy(), self.reverted.forward) == layer)
        return moved

    def _moved_clicks(self, work: Work, earlier: Work | None) -> list[Click]:
        forward, backward = self.change.forward, self.change.backward
        old = earlier.evidence.clicks if earlier else []
        was = {click._replace(label=int(backward[click.label])): click for click in old}
        taken = {click[:2] for click in work.evidence.clicks}
        clicks = [
            click
            for now, click in was.items()
            if now not in work.evidence.clicks
            and (click.rejected or (now.label == UNLABELLED and now[:2] not in taken))
        ]
        clicks += [
            was.get(click, click._replace(label=int(forward[click.label]))) for click in work.evidence.clicks
        ]
        # A merge can make a rejection forbid the very class that took over from it.
        return [
            click
            for click in clicks
            if click.label != UNLABELLED and click.allows(work.labels[click.y, click.x])
        ]


def edited(classes: ClassList, label: int, **fields: Any) -> ClassList:
    """The list with another `name` or `colour` for one class."""
    return ClassList(replace(each, **fields) if id_ == label else each for id_, each in enumerate(classes))


def without(classes: ClassList, label: int) -> ClassList:
    return ClassList(each for id_, each in enumerate(classes) if id_ != label)
