"""`scenebrush train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import scenebrush
from scenebrush_labeler.cli.options import Jobs, check_output, open_dataset
from scenebrush_labeler.cli.progress import progress_bars


def train(
    datasets: Annotated[list[Path], typer.Argument(metavar="DATASET...", help="Datasets or projects.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="MODEL", help="The model file to write.")],
    preset: Literal["quick", "default", "paper"] = "default",
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same model.")] = 0,
    jobs: Jobs = None,
) -> None:
    """Train a model on every labelled pixel."""
    check_output(output, b"scenebrush_model", "model")
    opened = [open_dataset(path) for path in datasets]
    with progress_bars() as progress:
        model = scenebrush.train(opened, preset, seed=seed, progress=progress)
    model.save(output)
    unseen = [
        name for name, known in zip(model.classes.names, model.knows(model.classes), strict=True) if not known
    ]
    if unseen:
        typer.echo(f"Never painted, so never predicted: {', '.join(unseen)}.", err=True)
    typer.echo(f"Wrote {output}")
