"""`scenebrush predict`."""

from pathlib import Path
from typing import Annotated

import typer

import scenebrush
from scenebrush_labeler.cli.options import Jobs, ModelPath, Scheduler, load_model
from scenebrush_labeler.cli.progress import exit_if_any, progress_bars


def predict(
    model: ModelPath,
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Photos, videos, or folders.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The folder for the masks.")],
    frames: Annotated[
        bool, typer.Option("--frames", help="The photos in each folder are the frames of one video.")
    ] = False,
    overlay: Annotated[
        bool, typer.Option("--overlay", help="Also write videos that show the labels.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace predictions for another video of the same name.")
    ] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Write a mask for each photo or frame, and classes.txt. Masks that are up to date are kept."""
    loaded = load_model(model)
    with progress_bars() as progress:
        done = scenebrush.predict(
            loaded,
            inputs,
            output,
            progress,
            scheduler=scheduler,
            frames=frames,
            overlay=overlay,
            replace=replace,
        )
    masks, problems = done
    if written := len(masks) - done.up_to_date:
        typer.echo(f"Wrote {written} mask{'s' * (written > 1)} to {output}")
    if done.up_to_date:
        were = "masks were" if done.up_to_date > 1 else "mask was"
        typer.echo(f"{done.up_to_date} {were} already up to date in {output}")
    for video in done.overlays:
        typer.echo(f"The overlay is {video}")
    for notice in done.notices:
        typer.echo(notice, err=True)
    exit_if_any(problems)
