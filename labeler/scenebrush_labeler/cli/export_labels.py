"""`scenebrush export`."""

from pathlib import Path
from typing import Annotated

import typer

import scenebrush
from scenebrush_labeler.cli.import_labels import FormatName
from scenebrush_labeler.cli.options import load_model
from scenebrush_labeler.cli.progress import exit_if_any, progress_bars


def export_labels(
    dataset: Annotated[Path, typer.Argument(help="A dataset or project.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The folder to write to.")],
    format: Annotated[FormatName, typer.Option()],
    validation: Annotated[
        float, typer.Option(metavar="SHARE", help="Set this share of the photos aside, such as 0.2.")
    ] = 0.0,
    seed: Annotated[int, typer.Option(help="Chooses the validation photos.")] = 0,
    finished_only: Annotated[
        bool, typer.Option("--finished-only", help="Leave out photos with unaccepted corrections.")
    ] = False,
    predict: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Fill what unfinished photos lack with predictions.")
    ] = None,
    per_class: Annotated[
        bool, typer.Option("--per-class", help="COCO and labelme: a shape for each class, not each region.")
    ] = False,
    keep_metadata: Annotated[
        bool, typer.Option("--keep-metadata", help="Keep GPS, the camera's owner and serial numbers.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files of the same names.")] = False,
) -> None:
    """Export photos and labels for a training framework or another tool."""
    from scenebrush.projects import predictor

    project = scenebrush.Project.open(dataset)
    with progress_bars() as progress:
        report = scenebrush.export_labels(
            project.dataset,
            output,
            format,
            unaccepted=project.unaccepted(),
            finished_only=finished_only,
            predict=predictor(project, load_model(predict)) if predict else None,
            validation=validation,
            seed=seed,
            per_class=per_class,
            overwrite=overwrite,
            keep_metadata=keep_metadata,
            progress=progress,
        )
    typer.echo(report.summary(problems=False))
    exit_if_any(report.problems)
