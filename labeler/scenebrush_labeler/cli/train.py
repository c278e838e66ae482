"""`scenebrush train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import scenebrush
from scenebrush_labeler.cli.options import Jobs, Scheduler, check_output, open_dataset
from scenebrush_labeler.cli.progress import progress_bars


def train(
    datasets: Annotated[list[Path], typer.Argument(metavar="DATASET...", help="Datasets or projects.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="MODEL", help="The model file to write.")],
    preset: Literal["quick", "default", "paper"] = "default",
    features: Annotated[
        Literal["textons", "pretrained"],
        typer.Option(help="pretrained is far more accurate. It needs that extra, and downloads 88 MB once."),
    ] = "textons",
    separable: Annotated[
        bool, typer.Option("--separable", help="Boost on whole rows and columns: quicker and less accurate.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same model.")] = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Train a model on every labelled pixel."""
    check_output(output, b"scenebrush_model", "model")
    opened = [open_dataset(path) for path in datasets]
    with progress_bars() as progress:
        model = scenebrush.train(
            opened,
            preset,
            features=features,
            separable=separable,
            seed=seed,
            scheduler=scheduler,
            progress=progress,
        )
    model.save(output)
    unseen = [
        name for name, known in zip(model.classes.names, model.knows(model.classes), strict=True) if not known
    ]
    if unseen:
        typer.echo(f"Never painted, so never predicted: {', '.join(unseen)}.", err=True)
    typer.echo(f"Wrote {output}")
