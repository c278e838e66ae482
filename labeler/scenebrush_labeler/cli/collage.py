"""`scenebrush collage`."""

import re
from pathlib import Path
from typing import Annotated

import typer

import scenebrush
from scenebrush.errors import ScenebrushError
from scenebrush_labeler.cli.options import Jobs, load_model, window_starter
from scenebrush_labeler.cli.progress import exit_if_any, progress_bars


def collage(
    inputs: Annotated[list[Path], typer.Argument(metavar="PHOTO...", help="Photos, or folders of them.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="The picture to write.")],
    model: Annotated[Path | None, typer.Option("--model", metavar="MODEL", help="Label with this.")] = None,
    size: Annotated[str, typer.Option(metavar="WIDTHxHEIGHT", help="In pixels.")] = "1800x1200",
    count: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Photos to show. Default: all named, 12 from folders."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Another gives another arrangement.")] = 0,
    jobs: Jobs = None,
) -> None:
    """Blend photos into one picture. Labels come from --model, else the project, else the starter."""
    from scenebrush.compose.collaging import USUAL_COUNT, listed
    from scenebrush.compose.composite import checked_format
    from scenebrush.edits.copies import is_export
    from scenebrush.edits.labelling import by_model

    sides = re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7]\s*(\d{1,9})\s*", size)
    if not sides:
        raise ScenebrushError(f'--size is a width and a height in pixels, like 1800x1200, not "{size}".')
    named = [path for path in inputs if not path.is_dir()]
    photos = listed(inputs)
    if is_export(output) and output not in named:  # An earlier collage in one of the folders
        photos = [photo for photo in photos if photo.resolve() != output.resolve()]
    checked_format(output, photos)
    loaded = load_model(model) if model else window_starter()
    with progress_bars() as progress:
        made = scenebrush.collage(
            photos,
            loaded,
            size=(int(sides[2]), int(sides[1])),
            count=count or max(len(named), USUAL_COUNT),
            seed=seed,
            labeller=by_model(loaded) if model else None,
            progress=progress,
        )
    made.save(output)
    typer.echo(f"Wrote {output} from {len(made.photos)} of {len(photos)} photos")
    exit_if_any(made.problems)
