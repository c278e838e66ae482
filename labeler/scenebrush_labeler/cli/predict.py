"""`scenebrush predict`."""

from pathlib import Path
from typing import Annotated

import typer

import scenebrush
from scenebrush_labeler.cli.options import Jobs, ModelPath, load_model
from scenebrush_labeler.cli.progress import exit_if_any, progress_bars


def predict(
    model: ModelPath,
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Photos, or folders of them.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The folder for the masks.")],
    jobs: Jobs = None,
) -> None:
    """Write a mask for each photo, and classes.txt."""
    loaded = load_model(model)
    with progress_bars() as progress:
        written, problems = scenebrush.predict(loaded, inputs, output, progress)
    if written:
        typer.echo(f"Wrote {len(written)} mask{'s' * (len(written) > 1)} to {output}")
    exit_if_any(problems)
