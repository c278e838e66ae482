"""Exporting: the part that every format shares."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from scenebrush.arrays import UNLABELLED, Mask
from scenebrush.atomic import scratch_folder
from scenebrush.datasets import Dataset, Truth
from scenebrush.datasets.folders import distinct_stems
from scenebrush.datasets.mask_record import read_header
from scenebrush.datasets.sidecars import LONGEST_NAME
from scenebrush.errors import ScenebrushError
from scenebrush.formats.recognising import format_named
from scenebrush.formats.report import Report, counted, listed
from scenebrush.formats.target import Sample, Target, portable
from scenebrush.progress import Progress, silent


def export_labels(
    dataset: Dataset,
    destination: Path | str,
    format: str,
    *,
    unaccepted: Collection[Path] = (),
    finished_only: bool = False,
    predict: Callable[[Path], Mask] | None = None,
    validation: float = 0.0,
    seed: int = 0,
    per_class: bool = False,
    overwrite: bool = False,
    keep_metadata: bool = False,
    progress: Progress = silent,
) -> Report:
    """Write the dataset's photos and labels to the folder `destination`. A failed export writes nothing.

    A photo is finished if it has a mask and is not among the `unaccepted`, which `Project.unaccepted`
    lists. `predict` gives a photo's labels in the dataset's ids, to fill what the other photos lack.
    `validation` is the share of photos set aside, chosen by `seed`. `per_class` makes one COCO or labelme
    shape of each class in a photo, not of each connected region. The photos lose their position, their
    camera's owner and serial numbers, unless `keep_metadata`.
    """
    chosen, folder, report = format_named(format), Path(destination), Report()
    if not 0 <= validation < 1:
        raise ScenebrushError(f"The share for validation is at least 0 and below 1, unlike {validation}.")
    _check_free(dataset, folder, chosen.writes, overwrite)
    matches = dataset.matches()
    labelled = set(matches.files).intersection(dataset.photos)
    changed = [photo for photo in dataset.photos if photo in matches.changed]
    unfinished = (photo for photo in labelled if not read_header(matches.files[photo]).record.finished)
    unaccepted = sorted({*unaccepted, *unfinished})
    final = labelled.difference(unaccepted)
    wanted = final if finished_only else set(dataset.photos).difference(changed) if predict else labelled
    if changed:
        text = f"{counted(len(changed), 'photo')} turned or replaced since being labelled, left out"
        report.note(text, *map(dataset.name_of, changed))
    photos = [photo for photo in dataset.photos if photo in wanted]
    if unaccepted:
        fate = "left out" if finished_only else "completed by the model" if predict else "exported as painted"
        text = f"{counted(len(unaccepted), 'photo')} with corrections that were never accepted, {fate}"
        report.note(text, *map(dataset.name_of, unaccepted))
    if bare := len(set(dataset.photos).difference(labelled, wanted, changed)):
        report.note(f"{counted(bare, 'photo')} without labels, left out")
    names = [dataset.name_of(photo) for photo in photos]
    splits = _splits(names, validation, seed)

    def samples() -> Iterator[Sample]:
        for done, (photo, name, stem) in enumerate(zip(photos, names, distinct_stems(names), strict=True)):
            progress("Exporting", done, len(photos))
            sample = None
            with report.attempt():
                _check_length(photo, stem + (".json" if format == "labelme" else ".png"))
                if truth := _labels(dataset, photo, None if photo in final else predict, report):
                    copy = portable(photo, format == "voc")
                    sample = Sample(photo, name, stem, splits[name], truth, *copy, keep_metadata)
            if sample:
                if sample.pixels is not None:
                    report.note("Photos were saved anew, upright and in 8-bit sRGB", name)
                report.photos += 1
                yield sample
        progress("Exporting", len(photos), len(photos))

    with _staged(folder, report) as draft:
        chosen.write(Target(draft, dataset.classes, samples(), report, any(splits.values()), per_class))
        if not report.photos:
            raise report.failure(
                f"{dataset.root} has no {'finished' if finished_only else 'labelled'} photo to export."
            )
    report.headline = f"Exported {counted(report.photos, 'photo')} as {chosen.title} to {destination}."
    if held_out := [name for name, split in splits.items() if split == "val"]:
        report.note(f"{counted(len(held_out), 'photo')} chosen for validation", *held_out)
    return report


def _labels(
    dataset: Dataset, photo: Path, predict: Callable[[Path], Mask] | None, report: Report
) -> Truth | None:
    truth = dataset.read_truth(photo)
    if predict and not (truth and truth.finished and truth.absent):
        predicted = predict(photo)
        mask = np.where(truth.mask == UNLABELLED, predicted, truth.mask) if truth else predicted.copy()
        if not (truth and np.array_equal(mask, truth.mask)):
            truth = Truth(mask)
            report.note("Predictions fill the pixels that have no label", dataset.name_of(photo))
    if truth is None or (truth.mask.min() == UNLABELLED and not truth.absent):
        report.note("Photos with empty masks were left out", dataset.name_of(photo))
        return None
    return truth


def _check_length(photo: Path, name: str) -> None:
    if len(os.fsencode(name.rpartition("/")[2])) > LONGEST_NAME:
        raise ScenebrushError(f"The name of {photo} is too long for a file of labels beside it. Shorten it.")


def _splits(names: list[str], validation: float, seed: int) -> dict[str, str]:
    """Photos are ranked by a hash of their names, so adding some moves few others across the split."""
    if not validation or len(names) < 2:
        return dict.fromkeys(names, "")
    ranked = sorted(names, key=lambda name: hashlib.sha256(os.fsencode(f"{seed}/{name}")).digest())
    held_out = min(max(round(validation * len(names)), 1), len(names) - 1)
    return {name: "val" if rank < held_out else "train" for rank, name in enumerate(ranked)}


def _check_free(dataset: Dataset, folder: Path, entries: tuple[str, ...], overwrite: bool) -> None:
    paths = [folder / name for name in (*entries, "classes.txt")]
    own = (dataset.photos_folder.resolve(), dataset.masks_folder.resolve())
    for path in map(Path.resolve, paths):
        if (
            any(path.is_relative_to(each) or each.is_relative_to(path) for each in own)
            or path.parent == dataset.root.resolve()
        ):
            raise ScenebrushError(
                f"{folder} would mix the export with the dataset. Choose a folder outside it."
            )
    if not overwrite and (taken := [path.name for path in paths if path.exists()]):
        raise ScenebrushError(
            f"{folder} already has {listed(taken)}. Choose another folder, or choose to overwrite."
        )


@contextmanager
def _staged(folder: Path, report: Report) -> Iterator[Path]:
    """Yield a hidden folder whose files move to `folder` if the block succeeds."""
    is_new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with scratch_folder(folder) as draft:
            yield draft
            _move(draft, folder, report, top=True)
    except OSError as error:
        raise ScenebrushError(f"Cannot write to {folder}: {error.strerror or error}.") from error
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def _move(draft: Path, folder: Path, report: Report, top: bool = False) -> None:
    written = {entry.name for entry in draft.iterdir()}
    if not top and (stale := [path for path in folder.glob("[!.]*") if path.name not in written]):
        report.note("Files from before are still among the new ones, and a trainer may read them", *stale)
    for name in written:
        if (draft / name).is_dir() and (folder / name).is_dir():
            _move(draft / name, folder / name, report)
        else:
            (draft / name).replace(folder / name)
