"""Writing a project's masks and work files again for a change of classes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from scenebrush.arrays import UNLABELLED, Mask, put
from scenebrush.datasets import ClassList, Truth
from scenebrush.datasets.mask_file import values_in
from scenebrush.datasets.mask_record import read_header
from scenebrush.datasets.mask_writing import suits, write_truth
from scenebrush.datasets.masks import looked_up, read_mask, white_class
from scenebrush.datasets.stored_classes import OlderIds
from scenebrush.evidence import Click
from scenebrush.images.fingerprint import Fingerprint, fingerprint_of
from scenebrush.projects.project import Project
from scenebrush.projects.records import ClassChange
from scenebrush.projects.work import CLASS_LAYERS, Work
from scenebrush.projects.work_file import read_summary, read_work, write_work

_IDS = np.arange(256, dtype=np.uint8)


class Rewriter:
    """Writes to `draft`. Names are relative to the project's home."""

    def __init__(
        self, project: Project, change: ClassChange, reverted: ClassChange | None, draft: Path
    ) -> None:
        self._project, self._reverted, self._draft = project, reverted, draft
        self._before, self._after = ClassList(change.before), ClassList(change.after)
        self._forward = _table(self._before, self._after, change.heirs)
        self._backward = _table(self._after, self._before, change.heirs)
        self._lost = self._backward[self._forward] != _IDS
        """For each id before: whether it is merged or deleted."""
        self._originals = project.store / "undo" / change.originals

    def jobs(self) -> Iterator[Callable[[], None]]:
        """Our files whose photo has gone are done too, as it may come back. Any other stray is left alone."""
        project, dataset = self._project, self._project.dataset
        masks = dataset.matches()
        owners = {path: photo for photo, path in masks.files.items()}
        ours = [path for path in dataset.mask_files.all() if read_header(path).owner is not None]
        for path in sorted({*owners, *ours}):
            yield partial(self._mask, path, owners.get(path))
        for path in sorted({*project.work_files.all(), *project.work_matches().files.values()}):
            yield partial(self._work, path)

    def _mask(self, path: Path, photo: Path | None) -> None:
        dataset, header, name = self._project.dataset, read_header(path), self._name_of(path)
        truth = dataset.truth_in(path)
        is_brought = header.owner is None
        same_ids = dataset.older_ids == OlderIds() and (self._forward == _IDS)[: len(self._before)].all()
        is_colourless = dataset.style in ("grey", "binary") and suits(dataset.style, self._after)
        if (
            is_brought
            and same_ids
            and is_colourless
            and white_class(self._before) == white_class(self._after)
        ):
            return
        recorded = header.record.photo
        if photo and recorded and not recorded.is_file(photo):
            recorded = fingerprint_of(photo)
        if photo and not header.classes and (work := self._project.find_work(photo)):
            truth = replace(truth, finished=self._project.work_in(work).evidence.finished)
        write = partial(write_truth, photo_name=photo.name if photo else "", photo=recorded)
        if self._lost[values_in(truth.mask)].any():
            write(self._originals / name, truth, self._before)
        original = self._original(name, recorded)
        mask = self._moved(
            truth.mask, read_mask(original, self._after, truth.mask.shape) if original else None
        )
        if path.is_relative_to(dataset.masks_folder):
            dataset.keep_original(path)
        moved = Truth(mask, truth.finished, self._moved_absent(truth.absent), truth.ignored)
        write(self._draft / name, moved, self._after, style=dataset.style)

    def _work(self, path: Path) -> None:
        work, name, photo_name = (
            self._project.work_in(path),
            self._name_of(path),
            read_summary(path).photo_name,
        )
        if self._lost[list(work.used_ids())].any():
            write_work(self._originals / name, work, self._before, photo_name)
        original = self._original(name, work.photo)
        earlier = read_work(original, work.shape, self._after) if original else None
        for each in CLASS_LAYERS:
            work.layers[each][:] = self._moved(work.layers[each], earlier.layers[each] if earlier else None)
        work.evidence.clicks, work.absent = self._moved_clicks(work, earlier), self._moved_absent(work.absent)
        write_work(self._draft / name, work, self._after, photo_name)

    def _name_of(self, path: Path) -> Path:
        """A read-only folder's own file is written to the same place in the home."""
        home = self._project.home
        return path.relative_to(home if path.is_relative_to(home) else self._project.source)

    def _original(self, name: Path, photo: Fingerprint | None) -> Path | None:
        """The file as it was before the reverted change. Its photo may have been renamed since."""
        if not self._reverted:
            return None
        path = self._project.store / "undo" / self._reverted.originals / name
        recorded = self._recorded.get(path)
        if path in self._recorded and (not (recorded and photo) or recorded.digest == photo.digest):
            return path
        found = self._by_digest.get((name.suffix, photo.digest)) if photo else None
        return found or (path if recorded and photo and recorded.resembles(photo) else None)

    @cached_property
    def _recorded(self) -> dict[Path, Fingerprint | None]:
        assert self._reverted
        folder = self._project.store / "undo" / self._reverted.originals
        masks = {path: read_header(path).record.photo for path in folder.rglob("*.png")}
        return masks | {path: read_summary(path).photo for path in folder.rglob("*.work")}

    @cached_property
    def _by_digest(self) -> dict[tuple[str, str], Path]:
        return {(path.suffix, each.digest): path for path, each in self._recorded.items() if each}

    def _moved(self, layer: Mask, earlier: Mask | None) -> Mask:
        """Pixels that are still as the reverted change left them get their earlier class back."""
        moved = looked_up(layer.copy(), self._forward)
        if earlier is not None:
            restored = looked_up(earlier.copy(), (self._forward[self._backward] != _IDS).view(np.uint8))
            put(
                moved, earlier, restored.view(np.bool_) & (looked_up(earlier.copy(), self._backward) == layer)
            )
        return moved

    def _moved_absent(self, absent: frozenset[int]) -> frozenset[int]:
        if self._reverted and absent and len(absent) == len(self._before):
            return frozenset(range(len(self._after)))
        return frozenset(int(self._forward[id_]) for id_ in absent if not self._lost[id_])

    def _moved_clicks(self, work: Work, earlier: Work | None) -> list[Click]:
        forward, backward = self._forward, self._backward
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


def _table(source: ClassList, target: ClassList, heirs: dict[str, str]) -> Mask:
    """From the ids of `source` to those of `target`, where a class that is missing goes to its heir."""
    table, ids = target.ids_of(source), {each.key: id_ for id_, each in enumerate(target)}
    for id_, each in enumerate(source):
        if each.key not in ids and each.key in heirs:
            table[id_] = ids.get(heirs[each.key], UNLABELLED)
    return table
