"""`scenebrush import`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from scenebrush_labeler.cli.progress import exit_if_any, progress_bars

FormatName = Literal["voc", "cvat", "coco", "labelme", "yolo", "masks"]


def import_labels(
    source: Annotated[Path, typer.Argument(help="A folder, a zip, a COCO or labelme file, or data.yaml.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DATASET", help="The dataset to make, or to merge into.")
    ],
    format: Annotated[FormatName | None, typer.Option(help="Recognised if not given.")] = None,
    images: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The photos, if they are not with the labels.")
    ] = None,
    classes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The classes in the order of their ids.")
    ] = None,
    unlabelled: Annotated[
        str | None, typer.Option(metavar="void|CLASS", help="What pixels without a label become.")
    ] = None,
    prefer_theirs: Annotated[
        bool, typer.Option("--prefer-theirs", help="In a conflict, replace the dataset's label.")
    ] = False,
) -> None:
    """Import labels from another tool, or merge a colleague's."""
    from scenebrush import formats

    with _locked(output), progress_bars() as progress:
        report = formats.import_labels(
            source,
            output,
            format=format,
            images=images,
            classes=classes,
            unlabelled=unlabelled,
            prefer_theirs=prefer_theirs,
            progress=progress,
        )
    typer.echo(report.summary(problems=False))
    exit_if_any(report.problems)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep windows from writing to a project meanwhile. A plain dataset has no lock."""
    from scenebrush.projects import Project

    project = Project.open(folder) if folder.is_dir() else None
    if project is None or not project.store.exists():
        yield
        return
    project.lock()
    try:
        yield
    finally:
        project.unlock()
