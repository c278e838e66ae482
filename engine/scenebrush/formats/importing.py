"""Importing: the part that every format shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import gettempdir

import numpy as np

from scenebrush.arrays import UNLABELLED
from scenebrush.atomic import scratch_folder
from scenebrush.datasets.classes import is_background
from scenebrush.datasets.masks import looked_up
from scenebrush.datasets.truth import Truth, renumbered_ids
from scenebrush.errors import ScenebrushError
from scenebrush.formats.legend import read_legend
from scenebrush.formats.merging import Destination
from scenebrush.formats.pairing import pair, upright_labels
from scenebrush.formats.recognising import FORMATS, format_named, opened, recognise
from scenebrush.formats.report import Report, counted
from scenebrush.formats.source import Contents, Source
from scenebrush.progress import Progress, silent
from scenebrush.projects.merging import translate

VOID = "void"


def import_labels(
    source: Path | str,
    destination: Path | str,
    *,
    format: str | None = None,
    images: Path | str | None = None,
    classes: Path | str | None = None,
    unlabelled: str | None = None,
    prefer_theirs: bool = False,
    progress: Progress = silent,
) -> Report:
    """Copy labelled photos from a folder, file or zip into the dataset folder `destination`.

    `images` is the folder of the photos and `classes` a legend, if they are not with the labels.
    `unlabelled` is the class, or "void", for pixels without one. An existing dataset gains the labels of
    pixels it has none for; where the two disagree it keeps its own, unless `prefer_theirs`.
    Each photo is done whole or not at all, so an import that was cut short can be run again.
    """
    report = Report()
    target = Destination(Path(destination).resolve(), report, prefer_theirs)
    with _scratch_folder() as scratch:
        request = Source(
            opened(Path(source), scratch),
            scratch=scratch,
            images=Path(images).resolve() if images else None,
            legend=read_legend(Path(classes)) if classes else None,
            unlabelled=unlabelled,
            destination=target.root,
            destination_classes=target.classes,
            destination_photos=target.photos,
            report=report,
            progress=progress,
        )
        name = format or recognise(request)
        if name is None:
            raise ScenebrushError(
                f"Found no labels in {source} in any of the formats {', '.join(FORMATS)}. "
                "If it holds only masks, give the folder of their photos."
            )
        chosen = format_named(name)
        _copy(request, chosen.read(request), target)
    if not report.photos:
        raise report.failure(f"Nothing could be imported from {source} as {chosen.title}.")
    report.headline = (
        f"Imported {counted(report.photos, 'photo')} from {chosen.title} into {destination}, "
        f"which has {counted(len(target.classes), 'class')}."
    )
    return report


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    try:
        with scratch_folder(Path(gettempdir())) as scratch:
            yield scratch
    except OSError as error:
        raise ScenebrushError(f"The import stopped: {error}.") from error


def _copy(source: Source, contents: Contents, target: Destination) -> None:
    report = source.report
    if source.legend:
        target.declare(source.legend)
    table = target.declare(contents.classes, contents.project)
    background = next(filter(is_background, (source.legend or contents.classes).names), "background")
    uncovered = source.unlabelled or (VOID if contents.has_void else background)
    photos, photo_root = contents.photos, source.images or source.root
    if not photos and target.photos:  # A colleague sent only the labels.
        photos, photo_root = list(target.photos), target.photos_folder
    paired = pair(contents.items, photos, photo_root, report)
    for done, (photo, item) in enumerate(paired.items()):
        source.progress("Importing", done, len(paired))
        with report.attempt():
            mask, ignored, absent, finished, work = upright_labels(item, photo, report)
            looked_up(mask, table)
            if uncovered != VOID and finished and not work:
                gaps = mask == UNLABELLED if ignored is None else (mask == UNLABELLED) & ~ignored
                if gaps.any():
                    np.copyto(mask, id_ := target.id_for(uncovered), where=gaps)
                    report.note(f'Pixels without a label became "{target.classes[id_].name}"')
            absent = renumbered_ids(absent if source.unlabelled is None else frozenset(), table)
            if work:
                translate(work, contents.classes, target.classes, table)
            root = source.embedded_folder if item.embedded else photo_root
            ours = target.add(photo, root, work or Truth(mask, finished, absent, ignored))
            if contents.project:
                target.add_marks(ours, contents.project, photo)
            report.photos += 1
    target.finish()
    source.progress("Importing", len(paired), len(paired))
    left_out = [photo.name for photo in contents.photos if photo not in paired]
    if left_out and source.path.is_dir() and target.root != source.root:
        report.note("Photos without labels were not copied", *left_out)
